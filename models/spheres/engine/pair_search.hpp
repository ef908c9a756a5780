// The first collision of a body with any of its neighbours.
#pragma once

#include <span>

#include "models/spheres/state.hpp"

namespace carom::spheres {

/// What all predictions of a run share.
struct Flight {
  Periods periods;
  double g = 0;
  /// In a narrow box, the other images to try, in periods from the nearest.
  std::vector<Vector> images{};
};

struct Forecast {
  double time = infinity;
  BodyId partner = 0;
};

/// The time depends on the two bodies alone, to the bit: not on which of them asks, nor on `now`,
/// which only picks the periodic images to try. A tie goes to the lowest id.
using PairSearch = Forecast (*)(const Flight& flight, const Body* bodies, const Body& body,
                                std::span<const BodyId> others, double now);

PairSearch pair_search(std::size_t dim, Simd level);

}  // namespace carom::spheres
