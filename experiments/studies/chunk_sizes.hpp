#pragma once

#include <cstddef>
#include <cstdint>

#include "experiments/studies/chunk.hpp"

namespace carom {

/// Chooses how many runs a chunk gets, from what the last one cost.
class ChunkSizes {
 public:
  /// For `runs` rows of `columns` cells, on `threads` threads over all ranks.
  ChunkSizes(std::uint64_t runs, std::size_t columns, std::size_t lanes, std::size_t threads);

  void learn(std::size_t runs, const Chunk::Cost& cost);
  /// `left` is how many runs no chunk has yet.
  [[nodiscard]] std::size_t next(std::uint64_t left) const;
  /// How many chunks a thread on another rank needs in hand, not to wait for its letters.
  [[nodiscard]] std::size_t ahead(std::uint64_t left) const;

 private:
  std::size_t lanes_, threads_;
  double least_, most_, wanted_;
  double seconds_per_run_ = infinity;
};

}  // namespace carom
