// Which chains cannot be run.
#pragma once

#include "models/chain/parameters.hpp"
#include "models/input/error.hpp"

namespace carom::chain {

/// Throws InputError if spheres overlap or have no room, or if the run is known never to end.
void check_start(const Parameters<double>& p, const Limits<double>& limits);

}  // namespace carom::chain
