#include "models/spheres/engine/gas.hpp"

#include "models/spheres/engine/epoch.hpp"
#include "models/spheres/engine/impacts.hpp"
#include "models/spheres/engine/planner.hpp"

namespace carom::spheres {
namespace {

template <std::size_t D>
class GasIn final : public Gas {
 public:
  GasIn(State& state, Simd level, const Control& control)
      : state_(state),
        control_(control),
        planner_(state, level, control),
        impacts_(state, planner_.flight()),
        thermostat_id_(static_cast<EventId>(state.size())),
        epoch_events_(32 * static_cast<double>(state.size())) {
    if (state.physics.has_thermostat() && std::isnan(state.thermostat.next_kick)) {
      Random random = random_of_kick();
      draw_next_kick(random);
    }
    plan_all();
  }

  std::optional<Next> peek(double limit) override {
    for (double quiet = 0; !planner_.calendar.empty(); ++quiet) {
      const Event<>& event = planner_.calendar.top();
      const double t = event.time.value();
      const BodyId id = event.id;
      if (t > limit) break;
      if (++looks_ % 2048 == 0) watch(quiet, t, limit);
      if (id == thermostat_id_) return Next{Next::kick, t};
      if (planner_.looks_ahead()) planner_.look_ahead();
      const BodyId partner = state_.dossiers[id].partner;
      if (partner == Partner::renewal) {
        planner_.renew(id, t);
      } else if (partner >= Partner::first_wall) {
        return Next{Next::wall, t, id, partner - Partner::first_wall};
      } else if (planner_.holds(id, t)) {
        return Next{Next::collision, t, std::min(id, partner), std::max(id, partner)};
      } else {
        planner_.plan(id, t);
      }
    }
    return std::nullopt;
  }

  void fire(const Next& next) override {
    state_.epoch.now = next.time;
    if (next.kind == Next::collision) {
      impacts_.collide(next.first, next.second);
      planner_.plan(next.first, next.time);
      planner_.plan(next.second, next.time);
    } else if (next.kind == Next::wall) {
      impacts_.hit_wall(next.first, next.second);
      planner_.plan(next.first, next.time);
    } else {
      Random random = random_of_kick();
      planner_.plan(impacts_.kick(random), next.time);
      draw_next_kick(random);
      schedule_kick();
    }
    if (state_.epoch.events >= epoch_events_) renew_epoch();
  }

  bool run(double limit, double collisions) override {
    return fused<double>([&] { return run_fused(limit, collisions); });
  }

 private:
  bool run_fused(double limit, double collisions) {
    while (state_.tally.collisions < collisions) {
      const std::optional<Next> next = peek(limit);
      if (!next) return false;
      fire(*next);
      if (state_.epoch.events == 0) break;
    }
    return true;
  }

  [[gnu::noinline]] void plan_all() {
    planner_.plan_all(state_.epoch.now);
    if (state_.physics.has_thermostat()) schedule_kick();
  }

  Random random_of_kick() {
    return {state_, Random::kicks, static_cast<std::uint64_t>(state_.thermostat.kicks++)};
  }

  void draw_next_kick(Random& random) {
    const double rate = state_.physics.thermostat_rate * static_cast<double>(state_.size());
    state_.thermostat.next_kick = state_.epoch.now + random.exponential() / rate;
  }

  void schedule_kick() {
    planner_.calendar.schedule(thermostat_id_, Time<>(state_.thermostat.next_kick), INT64_MAX);
  }

  [[noreturn]] void fail(double t, const std::string& cause) const {
    throw RunFailure((state_.epoch.start + t).value(), cause);
  }

  /// `quiet` is how many looks at the calendar have found no event to act on.
  [[gnu::noinline]] void watch(double quiet, double t, double limit) {
    control_.check();
    if (quiet < 2048) return;
    if (t == std::exchange(watched_time_, t) && quiet > epoch_events_)
      fail(t, "the clock is too late to tell one flight from the next");
    if (limit == infinity && quiet > 2e7 + 100 * epoch_events_)
      fail(t, "the bodies fly on and on without meeting; give --until");
  }

  [[gnu::noinline]] void renew_epoch() {
    const double elapsed = state_.epoch.now;
    begin_epoch(state_);
    const double speed = state_.epoch.speed;
    const bool stands_still = elapsed * speed < 1e-9 * state_.bodies[0].radius;
    stalled_events_ =
        stands_still && !state_.physics.has_thermostat() ? stalled_events_ + epoch_events_ : 0;
    if (stalled_events_ > 5e6 + 30 * epoch_events_ || !(speed < 1e100))
      fail(0, "the bodies are jammed: they collide without end, and have no room to move");
    if (speed < 1e-130 && speed > 0)
      fail(0, "the gas has cooled to speeds of under 1e-130, where numbers end");
    plan_all();
  }

  State& state_;
  const Control& control_;
  Planner<D> planner_;
  Impacts<D> impacts_;
  EventId thermostat_id_;
  double epoch_events_;
  std::uint32_t looks_ = 0;
  double watched_time_ = missing;
  double stalled_events_ = 0;
};

}  // namespace

std::unique_ptr<Gas> make_gas(State& state, Simd level, const Control& control) {
  if (state.box.dim == 2) return std::make_unique<GasIn<2>>(state, level, control);
  return std::make_unique<GasIn<3>>(state, level, control);
}

}  // namespace carom::spheres
