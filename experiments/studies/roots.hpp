#pragma once

#include <functional>
#include <string>

#include "experiments/output/sink.hpp"
#include "experiments/studies/target.hpp"

namespace carom {

struct RootSearch {
  const Simulation& simulation;
  const Target& target;
  const Collector& scan;  ///< Rows of the varied parameter and Target::wanted.
  unsigned digits = 0;
  Control& control;
  std::function<void(const std::string&)> note;  ///< For what is found that is not a root.
};

struct Roots {
  Cells values;  ///< In the order of the scan.
  Table sides;   ///< The scan: the parameter, and the two sides of the target.
};

/// Refines each crossing and each near miss of the scan by running the model. Throws Interrupted.
Roots find_roots(const RootSearch& search);

}  // namespace carom
