#pragma once

#include <functional>
#include <optional>
#include <string>

#include "experiments/output/sink.hpp"
#include "experiments/studies/target.hpp"

namespace carom {

/// The search along one scan of a solve.
struct RootSearch {
  const Simulation& simulation;
  const Target& target;
  const Collector& scans;  ///< Rows of the varied parameters and Target::wanted.
  std::size_t first = 0;   ///< The rows of this scan.
  std::size_t count = 0;
  std::size_t scanned = 0;  ///< The column that it varies.
  unsigned digits = 0;
  std::optional<double> within;  ///< How closely to locate an edge or a jump.
  Control& control;
  std::function<void(const std::string&)> note;  ///< For what is found that is not a root.
};

/// Refines each edge, crossing and near miss of the scan by running the model, and returns their
/// places in its order. Fills the scan's rows of `sides`, a column for each side of the target.
/// Throws Interrupted.
Cells find_roots(const RootSearch& search, std::span<Cells> sides);

}  // namespace carom
