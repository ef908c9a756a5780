#include "models/spheres/engine/gas.hpp"

#include "models/spheres/engine/epoch.hpp"
#include "models/spheres/engine/impacts.hpp"
#include "models/spheres/engine/planner.hpp"
#include "models/spheres/engine/watchdog.hpp"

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
    while (!planner_.calendar.empty()) {
      const Event<>& event = planner_.calendar.top();
      const double t = event.time.value();
      const BodyId id = event.id;
      if (t > limit) break;
      if (++looks_ % looks_between_watches == 0) watch(t, limit);
      if (id == thermostat_id_) return Next{Next::kick, t};
      if (planner_.looks_ahead()) planner_.look_ahead();
      const BodyId partner = state_.details[id].partner;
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
    // The heat is kept as a running sum, and must be counted afresh before its digits are gone.
    if (state_.epoch.events >= epoch_events_ || state_.tally.heat < 1e-6 * state_.epoch.heat)
      renew_epoch();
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

  [[gnu::noinline]] void watch(double t, double limit) {
    control_.check();
    watchdog_.check_progress(looks_between_watches, t, limit < infinity);
  }

  [[gnu::noinline]] void renew_epoch() {
    const Epoch ended = state_.epoch;
    begin_epoch(state_);
    watchdog_.check_epoch(ended);
    plan_all();
  }

  static constexpr std::uint32_t looks_between_watches = 2048;

  State& state_;
  const Control& control_;
  Planner<D> planner_;
  Impacts<D> impacts_;
  EventId thermostat_id_;
  double epoch_events_;
  std::uint32_t looks_ = 0;
  Watchdog watchdog_{state_};
};

}  // namespace

std::unique_ptr<Gas> make_gas(State& state, Simd level, const Control& control) {
  if (state.box.dim == 2) return std::make_unique<GasIn<2>>(state, level, control);
  return std::make_unique<GasIn<3>>(state, level, control);
}

}  // namespace carom::spheres
