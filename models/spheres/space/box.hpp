#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string_view>

namespace carom::spheres {

/// In two dimensions its last element is zero.
using Vector = std::array<double, 3>;

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

enum class Boundary { periodic, walls, open };

/// Adding this rounds a value below 2^51 to a whole number, with no call into the library.
inline constexpr double rounder = 0x1.8p52;

inline double rounded(double value) { return (value + rounder) - rounder; }

inline double ball_volume(std::size_t dim, double radius) {
  return std::numbers::pi * radius * radius * (dim == 3 ? 4 * radius / 3 : 1);
}

/// It spans [0, side) on each axis that is not open.
struct Box {
  [[nodiscard]] bool is_periodic(std::size_t axis) const {
    return axis < dim && boundary[axis] == Boundary::periodic;
  }
  [[nodiscard]] bool has_walls(std::size_t axis) const {
    return axis < dim && boundary[axis] == Boundary::walls;
  }
  [[nodiscard]] std::size_t count(Boundary kind) const {
    return static_cast<std::size_t>(std::count(boundary.begin(), boundary.begin() + dim, kind));
  }
  [[nodiscard]] double volume() const { return side[0] * side[1] * (dim == 3 ? side[2] : 1); }

  std::size_t dim = 3;
  Vector side{};
  std::array<Boundary, 3> boundary{};
};

/// The periods of a box and their inverses, which are 0 on an axis that has none.
struct Periods {
  explicit Periods(const Box& box) {
    for (std::size_t k = 0; k < box.dim; ++k) {
      if (!box.is_periodic(k)) continue;
      length[k] = box.side[k];
      inverse[k] = 1 / box.side[k];
    }
  }

  /// The offset to the nearest image.
  [[nodiscard]] double nearest(std::size_t axis, double offset) const {
    return offset - length[axis] * rounded(offset * inverse[axis]);
  }
  [[nodiscard]] Vector between(const Vector& from, const Vector& to) const {
    return {nearest(0, to[0] - from[0]), nearest(1, to[1] - from[1]), nearest(2, to[2] - from[2])};
  }

  /// Moves x into the box, and returns by how many periods it had left it.
  double wrap(std::size_t axis, double& x) const {
    if ((x >= 0 && x < length[axis]) || length[axis] == 0) return 0;
    const double turns = std::floor(x * inverse[axis]);
    x = std::clamp(x - turns * length[axis], 0.0, std::nextafter(length[axis], 0.0));
    return turns;
  }

  Vector length{};
  Vector inverse{};
};

}  // namespace carom::spheres
