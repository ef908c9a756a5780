#pragma once

#include <array>
#include <cstdint>

#include "kernel/numeric/wide.hpp"
#include "kernel/schedule/time.hpp"
#include "models/chain/engine/short_start.hpp"

namespace carom::chain {

/// A run as the lanes hand it over.
struct Midway {
  Time<double> clock;
  double elapsed = 0;
  std::uint64_t collisions = 0;
  bool watching = false;                           ///< Whether time has come to stand still.
  std::array<Wide, most_short_spheres> gap, rate;  ///< From the first gap that there is.
};

}  // namespace carom::chain
