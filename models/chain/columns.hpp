// The columns of a chain's tables.
#pragma once

#include <cstddef>

#include "models/model.hpp"

namespace carom::chain {

inline constexpr std::size_t most_spheres_in_columns = 64;

struct Output {
  enum Kind { status, t, collisions, collapse_time, x, v, energy, momentum };
  Kind kind = status;
  std::size_t sphere = 0;
};

/// `shown` is the number of spheres that have columns of their own: that of the longest chain of
/// the study, or 0 if that is too long.
Layout make_layout(std::size_t shown);

/// What stands at `index` of Layout::outputs.
Output output_at(std::size_t index, std::size_t shown);

}  // namespace carom::chain
