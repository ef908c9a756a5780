#pragma once

#include <span>

#include "models/spheres/space/grid.hpp"

namespace carom::spheres {

struct Ball {
  Vector centre;
  double radius;
};

/// A radius that suits a Grid: the largest of those that are not far above the median.
template <class Radius>
double usual_radius(std::size_t count, const Radius& radius_of) {
  std::vector<double> sample;
  for (std::size_t i = 0; i < count; i += 1 + count / 1024) sample.push_back(radius_of(i));
  std::ranges::sort(sample);
  return *std::prev(std::ranges::upper_bound(sample, 1.8 * sample[sample.size() / 2]));
}

/// Calls visit(i, j), with j < i, for each pair of balls that overlap, and for a few that nearly
/// do. The order is the same on every machine.
template <class BallOf, class Visit>
void for_each_close_pair(const Box& box, std::size_t count, Simd level, const BallOf& ball_of,
                         const Visit& visit) {
  const double usual = usual_radius(count, [&](std::size_t i) { return ball_of(i).radius; });
  Grid grid(box, usual, level);
  grid.reserve(grid.enclose({}, usual), count);
  for (BodyId i = 0; i < count; ++i) {
    const Ball ball = ball_of(i);
    const Envelope envelope = grid.enclose(ball.centre, ball.radius);
    for (const BodyId j : grid.overlapping(envelope)) visit(i, j);
    grid.add(i, envelope);
  }
}

}  // namespace carom::spheres
