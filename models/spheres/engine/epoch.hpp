#pragma once

#include "models/spheres/state.hpp"

namespace carom::spheres {

/// Brings every body to the present, and starts the next epoch there.
void begin_epoch(State& state);

/// Makes the present t = 0, and starts the counts and averages.
void start_clock(State& state);

}  // namespace carom::spheres
