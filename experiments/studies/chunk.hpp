#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "experiments/studies/pipeline.hpp"

namespace carom {

/// Neighbouring runs that one thread works through, and their results on the way to the sinks.
class Chunk final : public Recorder {
 public:
  /// Records of more cells than this cannot wait in memory.
  static constexpr std::size_t most_recorded_cells = 1U << 18U;

  /// What computing it took.
  struct Cost {
    double seconds = 0;
    std::size_t recorded_cells = 0;
    std::size_t row_bytes = 0;  ///< Of all its rows, as encoded.
  };

  /// `spill` returns once the records so far have been delivered or shipped, or throws Interrupted.
  Chunk(const Pipeline& pipeline, Control& control, std::function<void(Chunk&)> spill)
      : pipeline_(pipeline), control_(control), spill_(std::move(spill)) {}

  void assign(std::uint64_t first, std::size_t count) {
    first_ = first;
    count_ = count;
  }
  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const Cost& cost() const { return cost_; }

  /// Returns false if it was interrupted.
  bool compute();
  void deliver_records();
  void deliver_rows();

  /// The records so far and, if `finished`, the rest, for rank 0. It starts with first().
  std::string ship(bool finished);
  void unship(std::string_view bytes, bool finished);

  [[nodiscard]] Camera* camera() const override { return pipeline_.camera; }
  void record(Record kind, std::size_t run, const Table& rows) override;

 private:
  /// A block of rows on its way to some sinks.
  struct Parcel {
    void encode(std::span<Sink* const> sinks);
    void deliver(std::span<Sink* const> sinks) const;
    void pass(Archive& archive, bool with_cells);

    Table table;
    std::vector<std::string> bytes;
  };

  void encode_records();
  void clear_records();
  void pass(Archive& archive, bool finished);

  const Pipeline& pipeline_;
  Control& control_;
  std::function<void(Chunk&)> spill_;
  std::uint64_t first_ = 0;
  std::size_t count_ = 0;
  Cost cost_;
  std::size_t shipped_bytes_ = 0;  ///< Last time, and so about as many the next.
  Parcel rows_;
  std::array<Parcel, record_kinds> records_;
  std::vector<Failure> failures_;
};

}  // namespace carom
