// Places for the bodies of a state, without overlap. An open axis is filled as if it had walls.
#pragma once

#include "models/model.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

/// Without order, as in a fluid or a glass. Returns false if they jam. Throws Interrupted.
bool place_at_random(State& state, Simd level, const Control& control);

/// On a face-centred or triangular lattice, stretched to the box, with its spare sites empty.
/// Returns false if none has room for the largest of them at every site.
bool place_on_lattice(State& state);

}  // namespace carom::spheres
