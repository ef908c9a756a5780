// A large part that falls apart runs as several, so that an event costs only what it touches.
#pragma once

#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

/// Numbers all that a part has formulas for. The mode is 0, and a variable keeps its number.
struct Members {
  explicit Members(const Part& part)
      : events(part.moving.size()),
        peaks(events + part.events.size()),
        shown(peaks + part.modes.front().peaks.size()),
        lagrangian(shown + part.modes.front().shown.size()) {}

  std::size_t events, peaks, shown, lagrangian;  ///< The first of each kind.
};

/// Adds the part to the system, whole or as its groups, and returns the place of each member. What
/// is shown of several groups goes into `joints`, and the index of its place is its node there.
std::vector<Place> add_in_groups(Part whole, CompiledModel& system, Graph& joints);

}  // namespace carom::hybrid
