#include "models/spheres/engine/epoch.hpp"

#include <utility>

#include "kernel/numeric/scalar.hpp"
#include "models/spheres/measure/snapshot.hpp"
#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {
namespace {

void restart_time(State& state) {
  Epoch& epoch = state.epoch;
  const double elapsed = epoch.now;
  const Periods periods(state.box);
  for (std::size_t i = 0; i < state.size(); ++i) {
    Body& body = state.bodies[i];
    BodyDetails& detail = state.details[i];
    body.fly(state.box.dim, elapsed, state.felt_gravity());
    wrap(periods, state.box.dim, body, detail);
    body.clock = 0;
    detail.last_collision -= elapsed;
  }
  const Snapshot frame(state, elapsed);
  epoch.offset = frame.offset();
  epoch.drift = frame.drift();
  epoch.floor_phase = state.floor().phase_at(elapsed);
  epoch.start = epoch.start + elapsed;
  epoch.now = epoch.events = state.tally.time = 0;
  state.thermostat.next_kick -= elapsed;
}

// Rounding leaves a drift, which a gas that cools would soon be slower than.
void follow_centre_of_mass(State& state, const Vector& velocity) {
  for (std::size_t k = 0; k < state.box.dim; ++k) {
    if (state.box.has_walls(k)) continue;
    for (Body& body : state.bodies) body.v[k] -= velocity[k];
    if (std::abs(velocity[k]) > 16 * epsilon<double>() * state.epoch.speed)
      state.epoch.drift[k] += velocity[k];
  }
}

void count_afresh(State& state) {
  const Snapshot::Sums sums = Snapshot(state, 0).sums();
  state.tally.heat = sums.heat;
  state.tally.momentum = sums.momentum;
  state.epoch.speed = sums.highest_speed;
  state.epoch.heat = sums.heat;
}

}  // namespace

void begin_epoch(State& state) {
  const double mass = total_mass(state);
  advance(state.tally, state.epoch.now, state.felt_gravity(), state.last_axis(), mass);
  state.tally.closed = std::exchange(state.tally.recent, {});
  state.tally.past = state.tally.past + state.tally.closed;
  restart_time(state);
  Vector velocity = Snapshot(state, 0).sums().momentum;
  for (double& component : velocity) component /= mass;
  follow_centre_of_mass(state, velocity);
  count_afresh(state);
}

void start_clock(State& state) {
  restart_time(state);
  state.epoch.start = {};
  state.epoch.floor_phase = 0;
  state.tally = {};
  count_afresh(state);
  const Snapshot start(state, 0);
  state.origins.resize(state.size());
  for (std::size_t i = 0; i < state.size(); ++i) state.origins[i] = start.unwrapped(start[i]);
}

}  // namespace carom::spheres
