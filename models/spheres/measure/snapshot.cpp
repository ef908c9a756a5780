#include "models/spheres/measure/snapshot.hpp"

#include "kernel/predict/spheres.hpp"
#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {

Snapshot::Snapshot(const State& state, double t) : state_(state), t_(t), periods_(state.box) {
  Body origin{state.epoch.offset, state.epoch.drift};
  origin.fly(state.box.dim, t, state.physics.g - state.felt_gravity());
  offset_ = origin.x;
  drift_ = origin.v;
}

Particle Snapshot::operator[](std::size_t i) const {
  const Body now = body(i);
  const BodyDetails& detail = state_.details[i];
  Particle particle{.radius = now.radius, .mass = detail.mass};
  for (std::size_t k = 0; k < state_.box.dim; ++k) {
    particle.x[k] = now.x[k] + offset_[k];
    particle.v[k] = now.v[k] + drift_[k];
    particle.image[k] = detail.image[k] + periods_.wrap(k, particle.x[k]);
  }
  return particle;
}

Vector Snapshot::unwrapped(const Particle& particle) const {
  Vector x = particle.x;
  for (std::size_t k = 0; k < 3; ++k) x[k] += particle.image[k] * periods_.length[k];
  return x;
}

Snapshot::Sums Snapshot::sums() const {
  Sums sums;
  for (std::size_t i = 0; i < size(); ++i) {
    const Vector v = body(i).v;
    sums.mass += state_.details[i].mass;
    for (std::size_t k = 0; k < 3; ++k) sums.momentum[k] += state_.details[i].mass * v[k];
    sums.highest_speed = std::max(sums.highest_speed, dot(v, v));
  }
  sums.highest_speed = std::sqrt(sums.highest_speed);
  for (std::size_t k = 0; k < 3; ++k)
    sums.bulk[k] = state_.box.has_walls(k) ? 0 : sums.momentum[k] / sums.mass;
  for (std::size_t i = 0; i < size(); ++i) {
    Vector v = body(i).v;
    for (std::size_t k = 0; k < 3; ++k) v[k] -= sums.bulk[k];
    sums.heat += state_.details[i].mass * dot(v, v) / 2;
  }
  return sums;
}

Snapshot::Measures Snapshot::measures() const {
  const Sums totals = sums();
  const std::size_t up = state_.last_axis();
  Measures result{.temperature = 2 * totals.heat / degrees_of_freedom(state_)};
  // In the coordinates of the epoch, where a common drift costs no digits.
  const auto displacement = [&](std::size_t i) {
    Vector x = body(i).x;
    for (std::size_t k = 0; k < 3; ++k)
      x[k] += state_.details[i].image[k] * periods_.length[k] - state_.origins[i][k];
    return x;
  };
  Vector centre{};
  for (std::size_t i = 0; i < size(); ++i) {
    const Particle particle = (*this)[i];
    const double share = particle.mass / totals.mass;
    result.energy += particle.mass * dot(particle.v, particle.v) / 2;
    result.height += share * unwrapped(particle)[up];
    const Vector moved = displacement(i);
    for (std::size_t k = 0; k < 3; ++k) centre[k] += state_.box.has_walls(k) ? 0 : share * moved[k];
  }
  result.energy += totals.mass * state_.physics.g * result.height;
  for (std::size_t i = 0; i < size(); ++i) {
    Vector moved = displacement(i);
    for (std::size_t k = 0; k < 3; ++k) moved[k] -= centre[k];
    result.msd += dot(moved, moved);
  }
  result.msd /= static_cast<double>(size());
  return result;
}

}  // namespace carom::spheres
