#pragma once

#include "models/spheres/start/particle_file.hpp"

namespace carom::spheres {

/// Throws InputError, naming the rows of `file`, if bodies of `state` overlap one another or a wall
/// by more than rounding. With `wrapped`, they must lie within the periods of the box too.
void check_bodies(const ParticleFile& file, const State& state, Simd level, bool wrapped);

}  // namespace carom::spheres
