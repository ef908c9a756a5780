// Runs a design on all threads and ranks, and hands its rows to the sinks in run order.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "experiments/output/sink.hpp"
#include "experiments/studies/design.hpp"

namespace carom {

class Workers;

/// What a progress display reads, and how it stops the work.
struct Progress {
  Control control;
  std::atomic<std::uint64_t> done = 0;
  std::atomic<std::uint64_t> total = 0;
};

struct Pipeline {
  const Simulation& simulation;
  const Design& design;
  std::span<const std::size_t> wanted;
  unsigned threads = 0;

  /// Open sinks. A row is the design's factors, then the wanted outputs.
  std::span<Sink* const> rows{};
  /// With `label_records`, each row of a record starts with the run's number and its factors.
  std::array<std::span<Sink* const>, record_kinds> records{};
  bool label_records = false;
  Camera* camera = nullptr;
  /// Called in run order, with the run's row.
  std::function<void(const Failure& failure, const Table& block, std::size_t row)> on_failure{};

  /// The runs before this one are in the sinks already.
  std::uint64_t first = 0;
  /// Called when the sinks hold exactly the first `done` runs: after each chunk, and at the end.
  std::function<void(std::uint64_t done, bool last)> on_boundary{};
  /// Other ranks, and the request from which they make the same simulation and design.
  Workers* workers = nullptr;
  const Request* request = nullptr;

  /// Returns how many runs were finished, which is all unless the control stopped it.
  std::uint64_t run(Progress& progress) const;
};

}  // namespace carom
