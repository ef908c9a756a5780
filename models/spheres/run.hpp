#pragma once

#include "models/record_writer.hpp"
#include "models/spheres/settings.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

struct RunContext {
  const Settings& settings;
  const RunOptions& options;
  Control& control;
  RecordWriter* records;  ///< Null if nothing is recorded.
  std::size_t record_dim;
};

/// Takes a start to the end of its run. Gives `status`, `t`, and then the outputs of the model.
/// Throws RunFailure and Interrupted.
std::vector<double> run_spheres(State& state, const RunContext& context);

}  // namespace carom::spheres
