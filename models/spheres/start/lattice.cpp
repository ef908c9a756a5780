// The sites are those of a rectangular grid whose indices have an even sum.
#include "models/random.hpp"
#include "models/spheres/start/placement.hpp"

namespace carom::spheres {
namespace {

using Counts = std::array<std::size_t, 3>;

class Lattices {
 public:
  Lattices(const Box& box, double diameter) : box_(box), diameter_(diameter) {}

  /// A period must hold an even number of planes, or one.
  [[nodiscard]] bool allows(std::size_t axis, std::size_t planes) const {
    return planes == 1 || planes % 2 == 0 || !box_.is_periodic(axis);
  }

  [[nodiscard]] double spacing(std::size_t axis, std::size_t planes) const {
    if (planes == 1) return infinity;
    const auto count = static_cast<double>(planes);
    return box_.is_periodic(axis) ? box_.side[axis] / count
                                  : (box_.side[axis] - diameter_) / (count - 1);
  }

  [[nodiscard]] double coordinate(std::size_t axis, std::size_t planes, std::size_t index) const {
    if (planes == 1) return box_.side[axis] / 2;
    const double step = spacing(axis, planes);
    return (box_.is_periodic(axis) ? step : diameter_) / 2 + step * static_cast<double>(index);
  }

  [[nodiscard]] double nearest_distance(const Counts& planes) const {
    double nearest = infinity;
    for (std::size_t k = 0; k < box_.dim; ++k) {
      const double step = spacing(k, planes[k]);
      if (planes[k] > 2) nearest = std::min(nearest, 2 * step);
      for (std::size_t m = 0; m < k; ++m) {
        const double other = spacing(m, planes[m]);
        nearest = std::min(nearest, std::sqrt(step * step + other * other));
      }
    }
    return nearest;
  }

  /// The one with `sites` or more whose neighbours are furthest apart.
  [[nodiscard]] Counts roomiest(std::size_t sites) const {
    const std::size_t last = box_.dim - 1;
    const auto most_planes = [&](std::size_t axis) {
      if (axis >= last) return std::size_t{1};
      const double step = portable::pow(box_.volume() / static_cast<double>(2 * sites),
                                        1 / static_cast<double>(box_.dim));
      return static_cast<std::size_t>(
          std::min(3 + 3 * box_.side[axis] / step, static_cast<double>(2 * sites)));
    };
    Counts best{};
    double best_distance = -1;
    for (std::size_t x = most_planes(0); x > 0; --x) {
      for (std::size_t y = std::min(most_planes(1), 2 * sites / x + 2); y > 0; --y) {
        Counts planes{x, y, 1};
        planes[last] = (2 * sites - 1 + x * y - 1) / (x * y);
        if (!allows(last, planes[last])) ++planes[last];
        if (!allows(0, planes[0]) || !allows(1, planes[1]) ||
            nearest_distance(planes) <= best_distance)
          continue;
        best = planes;
        best_distance = nearest_distance(planes);
      }
    }
    return best;
  }

 private:
  const Box& box_;
  double diameter_;
};

}  // namespace

bool place_on_lattice(State& state) {
  const double diameter = 2 * std::ranges::max(state.bodies, {}, &Body::radius).radius;
  const Lattices lattices(state.box, diameter);
  const Counts planes = lattices.roomiest(state.size());
  if (lattices.nearest_distance(planes) < diameter * (1 + 1e-9)) return false;
  Random random(state, Random::positions);
  const std::size_t points = planes[0] * planes[1] * planes[2];
  std::size_t sites_left = (points + 1) / 2;
  std::size_t placed = 0;
  for (std::size_t point = 0; point < points; ++point) {
    const Counts index{point % planes[0], point / planes[0] % planes[1],
                       point / (planes[0] * planes[1])};
    if ((index[0] + index[1] + index[2]) % 2 == 1) continue;
    if (random.below(sites_left--) >= state.size() - placed) continue;
    for (std::size_t k = 0; k < state.box.dim; ++k)
      state.bodies[placed].x[k] = lattices.coordinate(k, planes[k], index[k]);
    ++placed;
  }
  return true;
}

}  // namespace carom::spheres
