// Keeping the sums of a Tally, and the averages that follow from them.
#pragma once

#include "models/spheres/state.hpp"

namespace carom::spheres {

/// Brings the sums up to t. Gravity acts along `axis` on bodies of the total `mass`.
inline void advance(Tally& tally, double t, double g, std::size_t axis, double mass) {
  const double flown = t - tally.time;
  tally.time = t;
  tally.recent.heat += tally.heat * flown;
  if (g == 0) return;
  const double gain = g * flown;
  double& momentum = tally.momentum[axis];
  tally.recent.heat += (mass * gain / 6 - momentum / 2) * gain * flown;
  tally.heat += (mass * gain / 2 - momentum) * gain;
  momentum -= mass * gain;
}

/// Ends a block. When there are too many, neighbours merge, so the blocks suit a run of any length.
void close_block(Tally& tally);

double total_mass(const State& state);

/// Those of the velocities, less one for each axis on which momentum is conserved.
double degrees_of_freedom(const State& state);

/// The tally at the time t of the epoch, if no event comes before it.
Tally tally_at(const State& state, double t);

/// Each is `missing` where it does not apply.
struct Averages {
  double pressure = missing;
  double z = missing;
  double z_error = missing;
  double collision_rate = missing;
};

/// Over a `duration` with these integrals and collisions of pairs. The error is that of the whole
/// run.
Averages averages(const State& state, const Integrals& integrals, double pairs, double duration);

}  // namespace carom::spheres
