// Finds which spheres overlap a given one, however their sizes differ and wherever they are.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernel/numeric/large_vector.hpp"
#include "kernel/numeric/simd.hpp"
#include "models/spheres/space/box.hpp"

namespace carom::spheres {

using BodyId = std::uint32_t;

/// A sphere in single precision and in the units of its Grid, enlarged to make up for both.
struct Envelope {
  std::array<float, 3> centre{};
  float reach = 0;
};

/// Up to eight envelopes of one cell.
struct Block {
  static constexpr std::uint32_t width = 8;

  std::array<std::array<float, width>, 3> centre{};
  std::array<float, width> reach{};
  std::array<BodyId, width> id{};
  std::uint32_t count = 0;
  std::uint32_t next = 0;  ///< The block that takes the overflow, or 0.
};

struct GridScan {
  const Block* blocks;
  std::span<const std::uint32_t> heads;
  const Envelope& envelope;
  const std::array<float, 3>& period;
  const std::array<float, 3>& inverse_period;
};

/// Writes the ids that overlap the envelope, and returns their end. It may write a block beyond.
using GridScanner = BodyId* (*)(const GridScan& scan, BodyId* found);
GridScanner grid_scanner(std::size_t dim, Simd level);

/// Envelopes within a factor of 2 in size share a level, whose cells are as wide as they may be.
/// A level that would be mostly empty, or has no end, keeps its cells in a hash table.
class Grid {
 public:
  /// It is fastest for envelopes whose radius is `usual_reach`, or up to a third less.
  Grid(const Box& box, double usual_reach, Simd level);

  /// The length of its unit, a power of two.
  [[nodiscard]] double unit() const { return unit_; }
  /// How far the centre of an envelope about `x` may be from x.
  [[nodiscard]] double blur(const Vector& x) const;
  /// Holds the sphere of radius `reach` about x, and the one about its own rounded centre.
  [[nodiscard]] Envelope enclose(Vector x, double reach) const;

  /// Makes room for `count` envelopes of this size.
  void reserve(const Envelope& like, std::size_t count);
  void add(BodyId id, const Envelope& envelope);
  void remove(BodyId id, const Envelope& envelope);

  /// Each id whose envelope overlaps this one, once. The order is the same on every machine.
  std::span<BodyId> overlapping(const Envelope& envelope);
  void prefetch(const Envelope& envelope);

 private:
  enum class Seen : std::uint8_t { no, yes };
  using Ids = BodyId[];  // NOLINT(modernize-avoid-c-arrays)

  struct Level {
    int rank = 0;
    std::size_t count = 0;
    std::size_t room = 0;  ///< For how many envelopes its table is made.
    float reach = 0;       ///< The largest that it has held.
    Vector cells_per_length{};
    std::array<std::int64_t, 3> cells{};  ///< 0 on an open axis.
    std::array<std::uint32_t, 3> stride{};
    std::uint32_t mask = 0;
    bool hashed = false;
    std::size_t heads = 0;
    LargeVector<Block> blocks{};  ///< A head for each cell, then the overflow.
    std::vector<std::uint32_t> spare{};
  };

  Level& level_of(const Envelope& envelope);
  void lay_out(Level& level, std::size_t room) const;
  [[nodiscard]] std::uint32_t head_of(const Level& level, const Envelope& envelope) const;
  void insert(Level& level, BodyId id, const Envelope& envelope) const;
  std::span<const std::uint32_t> heads_near(const Level& level, const Envelope& envelope);

  Box box_;
  Periods periods_;
  double unit_;
  double longest_period_;
  double usual_;  // In units.
  std::array<float, 3> period_{}, inverse_period_{};
  GridScanner scan_;
  std::vector<Level> levels_;
  std::size_t count_ = 0;
  std::vector<std::uint32_t> heads_;
  std::vector<Seen> seen_;
  std::unique_ptr<Ids> found_;  // Left unset, so that only the part in use takes memory.
  std::size_t found_room_ = 0;
};

}  // namespace carom::spheres
