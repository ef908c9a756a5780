#pragma once

#include <cstdint>
#include <memory>

#include "experiments/output/sink.hpp"

namespace carom::bench {

/// Equal elastic spheres in a periodic cube, as the textbooks simulate them: linked cells, a clock
/// for each sphere, and one binary heap whose stale events are passed over.
class CellList {
 public:
  /// `bodies` has the columns of --final, with a diameter of 1.
  CellList(const Collector& bodies, double side);
  CellList(const CellList&) = delete;
  CellList& operator=(const CellList&) = delete;
  ~CellList();

  void collide(std::uint64_t count);
  /// P V / (n kT) so far, at kT = 1.
  [[nodiscard]] double compressibility() const;

 private:
  struct Fluid;
  std::unique_ptr<Fluid> fluid_;
};

}  // namespace carom::bench
