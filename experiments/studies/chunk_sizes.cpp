#include "experiments/studies/chunk_sizes.hpp"

#include <algorithm>
#include <cmath>

namespace carom {
namespace {

constexpr double seconds_per_chunk = 0.02;
constexpr double least_seconds = 0.001;  // Below this, to share out the last runs gains nothing.
constexpr double cells_per_chunk = 1U << 16U;  // Keeps a chunk in the processor's cache.
constexpr double bytes_per_chunk = 1U << 18U;
constexpr double most_growth = 8;

// Lanes idle at the end of a chunk, so it is worth a longer one to fill them many times.
constexpr double fillings = 16;
constexpr double most_seconds_for_lanes = 1;

constexpr double seconds_in_post = 0.008;

}  // namespace

ChunkSizes::ChunkSizes(std::uint64_t runs, std::size_t columns, std::size_t lanes,
                       std::size_t threads)
    : lanes_(lanes),
      threads_(threads),
      // A small study leaves lanes idle rather than threads.
      least_(
          static_cast<double>(std::clamp<std::uint64_t>((runs + threads - 1) / threads, 1, lanes))),
      most_(std::clamp(cells_per_chunk / static_cast<double>(std::max<std::size_t>(1, columns)),
                       1024.0, 16384.0)),
      wanted_(least_) {}

void ChunkSizes::learn(std::size_t runs, const Chunk::Cost& cost) {
  const auto count = static_cast<double>(runs);
  seconds_per_run_ = std::max(cost.seconds, 1e-9) / count;
  wanted_ = seconds_per_chunk / seconds_per_run_;
  if (lanes_ > 1) {
    wanted_ = std::max(wanted_, std::min(fillings * static_cast<double>(lanes_),
                                         most_seconds_for_lanes / seconds_per_run_));
  }
  // A chunk whose records outgrow memory has to wait for its turn.
  const double fitting =
      count * Chunk::most_recorded_cells / (2 * static_cast<double>(cost.recorded_cells + 1));
  const double cached = count * bytes_per_chunk / static_cast<double>(cost.row_bytes + 1);
  wanted_ = std::min({wanted_, most_growth * count, most_, fitting, cached});
}

std::size_t ChunkSizes::next(std::uint64_t left) const {
  double runs = wanted_;
  if (threads_ > 1) {
    // Chunks shrink towards the end, so that the threads finish together.
    const double share = static_cast<double>(left) / static_cast<double>(2 * threads_);
    runs = std::min(runs, std::max(share, least_seconds / seconds_per_run_));
  }
  auto chosen = static_cast<std::size_t>(std::max(runs, least_));
  const std::size_t set = lanes_ > 1 ? lanes_ : 64;  // Whole sets of SIMD lanes.
  if (chosen > set) chosen -= chosen % set;
  return std::min<std::uint64_t>(chosen, left);
}

std::size_t ChunkSizes::ahead(std::uint64_t left) const {
  const double seconds =
      seconds_per_run_ * static_cast<double>(std::max<std::size_t>(1, next(left)));
  // A long chunk in hand might be one that an idle thread could have had.
  if (seconds > 30 * seconds_in_post) return 1;
  return static_cast<std::size_t>(std::min(12.0, 1 + std::ceil(seconds_in_post / seconds)));
}

}  // namespace carom
