#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace carom::chain {

/// What happened between the spheres `first` and `last`, where 0 and n + 1 are the walls.
template <class Real>
struct Happening {
  enum Kind { collision, wall, collapse, lift };
  Kind kind = collision;
  std::size_t first = 0;
  std::size_t last = 0;
  // If details are asked for: the two spheres' centres, and their velocities before and after.
  std::array<Real, 2> x{}, v_before{}, v{};
};

inline std::vector<std::string> happening_names() {
  return {"collision", "wall", "collapse", "lift"};
}

}  // namespace carom::chain
