#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/hybrid/state/interpreters.hpp"
#include "models/hybrid/state/part_state.hpp"

namespace carom::hybrid {

template <class Real>
std::size_t index_from(const Real& whole) {
  return static_cast<std::size_t>(static_cast<double>(whole));
}

/// Coefficient k of a guard's series.
template <class Jets>
auto term_of(const Jets& jets, const Guard& guard, std::size_t k) {
  return k == 0 ? jets[guard.slot] : jets[guard.factor] * jets.series(guard.series)[k];
}

/// What an event is evaluated on, beside the state.
template <class Real>
struct Variant {
  Surface surface{};
  std::span<const Real> face{};  ///< The levels of a contact's first kinks.
  bool at_jump = false;  ///< Whether a kink counts as itself, whichever side the motion takes.
};

/// The state of one part during a run, with the interpreters that read it.
template <class Real>
class Context : public PartState<Real> {
 public:
  using Jets = typename Interpreters<Real>::Jets;
  using State<Real>::x, State<Real>::error, State<Real>::levels, State<Real>::sides,
      PartState<Real>::key;

  Context(Interpreters<Real>& shared, const Control& control)
      : interpreters(shared), part(shared.code.part), control_(control) {}

  void start(const std::vector<Real>& constants, const Real& time, const Real& end_time) {
    x.assign(part.variables(), Real(0.0));
    std::ranges::copy(constants,
                      x.begin() + static_cast<std::ptrdiff_t>(part.constant_variable(0)));
    for (std::size_t i = 0; i < part.initial.size(); ++i) x[i + 1] = constants[part.initial[i]];
    error.resize(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) error[i] = abs(x[i]) * epsilon<Real>();
    this->largest.assign(part.moving.size(), Real(0.0));
    this->peaks.assign(part.modes.front().peaks.size(), Real(-infinity));
    this->histories.assign(part.events.size(), {});
    this->periodic.assign(part.periodic.size(), {});
    this->start_time = time;
    this->set_clock(this->last_instant = Time<Real>(time));
    this->limit = this->appointment = this->end = Time<Real>(end_time);
    this->span = end_time > time && is_finite(end_time) ? Real(end_time - time) : Real(1.0);
    this->next_unit = this->span / 16;
    this->stage = stage::acted;
    this->trigger = this->pinned = no_guard;
    static_cast<Counters&>(*this) = {};
    this->events.assign(part.events.size(), {});
    this->contacts.assign(part.contacts, {});
    this->cascade.clear();
    this->grips.clear();
    this->stopped_by.reset();
    this->longest_step = this->coarseness = 0.0;
    this->steps = this->evaluations = this->rows = this->steps_at_row = 0.0;
    now_ = nullptr;
    enter({part.initial_mode ? index_from(constants[*part.initial_mode]) : 0});
  }

  void restore(const PartState<Real>& copy) {
    static_cast<PartState<Real>&>(*this) = copy;
    now_ = interpreters.of(key);
    touch_steady();
  }

  /// Switches that the two regimes share keep their levels, and events their sides.
  void enter(const RegimeKey& next) {
    auto found = interpreters.of(next);
    const Regime& entered = *found->regime;
    for (std::size_t k = 0; now_ != nullptr && regime().is_event(k); ++k) {
      const std::size_t event = regime().guards[k].owner;
      if (entered.guard_of(event) != Regime::none) continue;
      this->events[event].live = this->events[event].just_fired = false;
      this->histories[event].offset = Real(0.0);
    }
    kept_.clear();
    for (const Node node : entered.tape.latches)
      kept_.push_back(now_ != nullptr ? level_of(node) : Real(0.0));
    levels.swap(kept_);
    kept_.clear();
    for (const Guard& guard : entered.guards) {
      const std::size_t old = now_ != nullptr && guard.kind == Guard::event
                                  ? regime().guard_of(guard.owner)
                                  : Regime::none;
      kept_.push_back(old != Regime::none ? sides[old]
                                          : Real(guard.kind == Guard::domain ? 1.0 : 0.0));
    }
    sides.swap(kept_);
    this->known_roots.assign(sides.size(), Real(0.0));
    this->dead_zones.assign(next.constraints.empty() ? 0 : entered.tape.flows.size(), Real(0.0));
    key = next;
    left_ = std::exchange(now_, std::move(found));
    touch_steady();
  }

  [[nodiscard]] const PartCode& code() const { return interpreters.code; }
  [[nodiscard]] const Regime& regime() const { return now_->work.regime; }
  [[nodiscard]] const std::shared_ptr<const Regime>& shared_regime() const { return now_->regime; }
  /// In which the event is live, or Regime::none.
  [[nodiscard]] std::size_t mode_of(std::size_t event) const { return key.mode_of(part, event); }
  /// The event must be live.
  [[nodiscard]] const EventForm& form_of(std::size_t event) const {
    return *part.modes[mode_of(event)].events[event];
  }

  /// Call after a change to a level or to a state without an equation, and after another run's
  /// turn.
  void touch_steady() { steady_ready_ = moving_ready_ = false; }
  /// After a simple instant has had its go, which keeps the values up to date if it succeeds.
  void note_fast_change() {
    steady_ready_ = moving_ready_ = this->stage == stage::settled || this->stage == stage::fired;
  }

  /// With the values of the present state, or of `at`.
  Taylor<Real>& values(const std::vector<Real>& at) {
    if (!std::exchange(steady_ready_, true)) work().load_steady(at, levels);
    work().load_moving(at);
    moving_ready_ = false;
    return series();
  }
  /// Once the state has followed a segment, whose check has left the values at its end.
  void note_checked_step() { moving_ready_ = steady_ready_ && key.constraints.empty(); }
  /// The same for the present state, unless a step or a simple instant has just left them.
  void evaluate_for_step() {
    if (!std::exchange(moving_ready_, false)) values(x);
  }
  /// As the last evaluation and its expansion left them.
  [[nodiscard]] Workspace<Real>& work() const { return now_->work; }
  [[nodiscard]] Taylor<Real>& series() const { return now_->work.series; }

  Jets& noisy_values() {
    Jets& jets = now_->jets ? *now_->jets : now_->jets.emplace(regime().tape, interpreters.order);
    const auto input = [&](std::size_t i) { return Noisy<Real>(x[i], error[i]); };
    jets.update_steady(input, [&](std::size_t i) { return levels[i]; });
    jets.set_moving(input);
    return jets;
  }

  /// That of a flow with this rate, or zero if the rate is more than rounding.
  static Real dead_zone_of(const Noisy<Real>& rate) {
    const Real noise = tolerance::zero * rate.error;
    return abs(rate.value) <= noise && is_finite(noise) ? noise : Real(0.0);
  }

  /// The definitions, and what the outputs need.
  void read_shown(const std::vector<Real>& at, std::vector<Real>& shown) const {
    const auto input = [&](std::size_t i) -> const Real& { return at[i]; };
    now_->shown.update_steady(
        input, [&](std::size_t i) { return level_of(regime().shown_tape.latches[i]); });
    now_->shown.set_moving(input);
    shown.clear();
    for (const auto& slot : regime().shown)
      shown.push_back(slot ? now_->shown[*slot] : Real(missing));
  }

  /// A live event's program, and its values for the state `at`.
  std::pair<const EventProgram&, Jets&> evaluate(std::size_t event, const std::vector<Real>& at,
                                                 const Variant<Real>& variant = {}) {
    const std::span<const Real> face = variant.face;
    const auto input = [&](std::size_t i) { return Noisy<Real>(at[i], error[i]); };
    auto& [program, values, chosen] = interpreters.of({mode_of(event), event, variant.surface});
    // A switch may depend on others, so each pass settles one more depth of them.
    for (bool changed = true; std::exchange(changed, false);) {
      values.update_steady(input, [&, &chosen = chosen](std::size_t i) { return chosen[i]; });
      values.set_moving(input);
      for (std::size_t i = 0, kink = 0; i < chosen.size(); ++i) {
        const Node node = program.tape.latches[i];

        const bool given = kink < face.size() && program.kinks[kink].node == node;
        const Real level =
            given ? face[kink++] : level_at(node, program.switches[i], values, variant.at_jump);
        changed = std::exchange(chosen[i], level) != level || changed;
      }
    }
    return {program, values};
  }

  [[nodiscard]] std::size_t latch_of(Node node) const {
    const std::vector<Node>& latches = regime().tape.latches;
    const auto found = std::ranges::lower_bound(latches, node);
    return found != latches.end() && *found == node
               ? static_cast<std::size_t>(found - latches.begin())
               : Regime::none;
  }

  void expire_offset(const Guard& guard, const Real& value) {
    if (guard.kind == Guard::event)
      this->histories[guard.owner].offset = this->offset_near(guard, value);
  }

  /// As in Workspace.
  void project() {
    if (key.constraints.empty()) return;
    if (!std::exchange(steady_ready_, true)) work().load_steady(x, levels);
    work().project(*this, true);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw RunFailure(static_cast<double>(this->clock.value()), cause);
  }

  /// Throws Interrupted.
  void check_for_interrupt() const { control_.check(); }

  void remark(const std::string& line) const { control_.say(line); }

  /// For a message.
  [[nodiscard]] std::string name_of(std::size_t variable) const {
    return variable >= 1 && variable <= part.states.size() ? part.states[variable - 1]
                                                           : "an integral in the outputs";
  }

  Interpreters<Real>& interpreters;
  const Part& part;

 private:
  // Within rounding of a kink: the side that the motion has taken, if the equations have that kink
  // too or an assignment jumps there, and else the kink itself.
  [[nodiscard]] Real level_at(Node node, const EventProgram::Switch& kink, const Jets& values,
                              bool at_jump) const {
    using std::round;
    const Op op = kink.op;
    const Noisy<Real>& operand = values[kink.operand];
    if (!is_finite(operand.value)) return Real(operand.value > 0 ? 1 : operand.value < 0 ? -1 : 0);
    const Real distance =
        op == Op::side ? operand.value : Real(operand.value - round(operand.value));
    if (abs(distance) > (at_jump ? tolerance::at_jump : tolerance::on_kink) * operand.error)
      return function_value<Real>(op, operand.value, Real(0.0));
    if (!at_jump && node < part.graph.size() && latch_of(node) != Regime::none)
      return level_of(node);
    const bool drifts = !at_jump && kink.drift && !values[*kink.drift].is_zero();
    const double side = !drifts ? 0 : values[*kink.drift].value > 0 ? 1 : -1;
    return op == Op::side ? Real(side) : Real(round(operand.value) + std::min(side, 0.0));
  }

  [[nodiscard]] Real level_of(Node node) const {
    const std::size_t latch = latch_of(node);
    return latch != Regime::none ? levels[latch] : Real(0.0);
  }

  const Control& control_;
  // The one that was left stays, since the cache may drop it while a caller still reads it.
  typename Interpreters<Real>::Shared now_, left_;
  std::vector<Real> kept_;
  bool steady_ready_ = false;
  bool moving_ready_ = false;
};

}  // namespace carom::hybrid
