#include "models/spheres/start/overlap.hpp"

#include "kernel/predict/spheres.hpp"
#include "models/input/error.hpp"
#include "models/spheres/measure/snapshot.hpp"
#include "models/spheres/space/close_pairs.hpp"
#include "models/spheres/start/start.hpp"

namespace carom::spheres {
namespace {

/// A run that stops at a collision leaves two bodies this close to touching, and its state must be
/// able to start another.
double tolerance(double length, double coordinate) {
  return 1e-10 * length + 16 * epsilon<double>() * std::abs(coordinate);
}

void check_inside(const ParticleFile& file, const Snapshot& now, std::size_t i, bool wrapped) {
  const State& state = now.state();
  const Body body = now.body(i);
  for (std::size_t k = 0; k < state.box.dim; ++k) {
    const double side = state.box.side[k];
    const double margin = state.box.has_walls(k) ? body.radius : 0;
    const bool shakes = k == state.last_axis() && state.physics.floor_moves();
    const double low = margin + (shakes ? state.floor().at(now.epoch_time()).height : 0);
    const double slack = tolerance(body.radius, side);
    if (state.box.boundary[k] == Boundary::open || (state.box.is_periodic(k) && !wrapped)) continue;
    if (body.x[k] < low - slack || body.x[k] > side - margin + slack) {
      refuse("{}: the body is outside the box: its {} is {}, and must be from {} to {}{}",
             file.place(i), axis_names[k], body.x[k], low, side - margin,
             shakes && body.x[k] < low ? "; a floor that moves starts at 0" : "");
    }
  }
}

}  // namespace

void check_bodies(const ParticleFile& file, const State& state, Simd level, bool wrapped) {
  const auto [smallest, largest] = std::ranges::minmax(state.bodies, {}, &Body::radius);
  check_room(state, 2 * smallest.radius, 2 * largest.radius);
  const Snapshot now(state, state.epoch.now);
  const auto farthest = [](const Vector& x) {
    return std::max({std::abs(x[0]), std::abs(x[1]), std::abs(x[2])});
  };
  for (std::size_t i = 0; i < state.size(); ++i) {
    check_inside(file, now, i, wrapped);
    if (wrapped && farthest(now.body(i).x) > 1e12 * smallest.radius)
      refuse("{}: the body is so far from the origin that its size is lost in rounding",
             file.place(i));
  }
  const Periods periods(state.box);
  const auto ball_of = [&](std::size_t i) { return Ball{now.body(i).x, state.bodies[i].radius}; };
  for_each_close_pair(state.box, state.size(), level, ball_of, [&](BodyId i, BodyId j) {
    const Ball a = ball_of(i);
    const Ball b = ball_of(j);
    const Vector offset = periods.between(a.centre, b.centre);
    const double depth = a.radius + b.radius - std::sqrt(dot(offset, offset));
    if (depth >
        tolerance(a.radius + b.radius, std::max(farthest(a.centre), farthest(periods.length))))
      refuse("{}: the bodies overlap by {:.3g}", file.place(j, i), depth);
  });
}

}  // namespace carom::spheres
