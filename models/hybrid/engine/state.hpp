#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "kernel/predict/taylor.hpp"
#include "kernel/schedule/time.hpp"
#include "models/hybrid/compile/regime.hpp"

namespace carom::hybrid {

/// All that changes in one part during a run, with the interpreters that read it.
template <class Real>
class State {
 public:
  using Jets = Taylor<Real, Noisy<Real>>;

  State(const PartCode& compiled, std::size_t series_order, const Control& control)
      : code(compiled), part(compiled.part), order(series_order), control_(control) {}

  void start(const std::vector<Real>& constants, const Real& time) {
    x.assign(part.variables(), Real(0.0));
    std::ranges::copy(constants,
                      x.begin() + static_cast<std::ptrdiff_t>(part.constant_variable(0)));
    for (std::size_t i = 0; i < part.initial.size(); ++i) x[i + 1] = constants[part.initial[i]];
    error.clear();
    for (const Real& value : x) error.push_back(abs(value) * epsilon<Real>());
    start_time = time;
    set_clock(Time<Real>(time));
    offsets.assign(part.events.size(), Real(0.0));
    work_ = nullptr;
    enter({part.initial_mode
               ? static_cast<std::size_t>(static_cast<double>(constants[*part.initial_mode]))
               : 0});
  }

  void set_clock(const Time<Real>& time) {
    clock = time;
    x[0] = time.value();
    error[0] = abs(time.remainder()) + abs(x[0]) * epsilon<Real>() / 2;
  }
  [[nodiscard]] Real elapsed() const { return clock - Time<Real>(start_time); }

  /// Switches that the two regimes share keep their levels.
  void enter(const RegimeKey& next) {
    auto found = workspaces_.find(next);
    if (found == workspaces_.end())
      found = workspaces_.try_emplace(next, code.regime(next), order).first;
    std::vector<Real> kept;
    for (const Node node : found->second.regime.tape.latches)
      kept.push_back(work_ != nullptr ? level_of(node) : Real(0.0));
    levels = std::move(kept);
    key = next;
    work_ = &found->second;
    sides.assign(regime().guards.size(), 1);
    known_roots.assign(regime().guards.size(), 0);
    dead_zones.clear();
    touch_steady();
  }

  [[nodiscard]] const Regime& regime() const { return work_->regime; }
  /// The event must be live.
  [[nodiscard]] const EventForm& form_of(std::size_t event) const {
    return *part.modes[regime().event_modes[event]].events[event];
  }
  /// Call after a change to a level, or to a state without an equation.
  void touch_steady() { series_ready_ = jets_ready_ = false; }

  /// With the values of the present state, or of `at`.
  Taylor<Real>& values(const std::vector<Real>& at) {
    const auto input = [&](std::size_t i) -> const Real& { return at[i]; };
    if (!std::exchange(series_ready_, true))
      work_->series.set_steady(input, [&](std::size_t i) { return levels[i]; });
    work_->series.set_moving(input);
    return work_->series;
  }
  /// As the last call of values() and its expansion left them.
  [[nodiscard]] Taylor<Real>& series() const { return work_->series; }

  Jets& noisy_values() {
    const auto input = [&](std::size_t i) { return Noisy<Real>(x[i], error[i]); };
    if (!std::exchange(jets_ready_, true))
      work_->jets.set_steady(input, [&](std::size_t i) { return levels[i]; });
    work_->jets.set_moving(input);
    return work_->jets;
  }

  /// The definitions, and what the outputs need.
  void read_shown(const std::vector<Real>& at, std::vector<Real>& shown) const {
    const auto input = [&](std::size_t i) -> const Real& { return at[i]; };
    work_->shown.set_steady(
        input, [&](std::size_t i) { return level_of(regime().shown_tape.latches[i]); });
    work_->shown.set_moving(input);
    shown.clear();
    for (const auto& slot : regime().shown)
      shown.push_back(slot ? work_->shown[*slot] : Real(missing));
  }

  /// An event's program, and its values for the state `at`. `face` sets the levels of a contact's
  /// first kinks.
  std::pair<const EventProgram&, Jets&> evaluate(std::size_t event, const std::vector<Real>& at,
                                                 std::span<const Real> face = {}) {
    const std::pair place{regime().event_modes[event], event};
    auto found = programs_.find(place);
    if (found == programs_.end())
      found = programs_.try_emplace(place, code.program(place.first, event)).first;
    const auto input = [&](std::size_t i) { return Noisy<Real>(at[i], error[i]); };
    auto& [program, values, chosen] = found->second;
    // A switch may depend on others, so each pass settles one more depth of them.
    for (bool changed = true; std::exchange(changed, false);) {
      values.set_steady(input, [&, &chosen = chosen](std::size_t i) { return chosen[i]; });
      values.set_moving(input);
      for (std::size_t i = 0, kink = 0; i < chosen.size(); ++i) {
        const Node node = program.tape.latches[i];
        const auto& [op, operand] = program.switches[i];
        const bool given = kink < face.size() && program.kinks[kink].node == node;
        const Real level = given ? face[kink++] : level_at(node, op, values[operand]);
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

  /// Takes away what rounding has moved the state off the surfaces that hold it.
  void project() {
    for (const Components& correction : regime().corrections) {
      const Taylor<Real>& now = values(x);
      for (const auto& [variable, excess] : correction) {
        if (!is_finite(now[excess])) continue;
        x[variable] -= now[excess];
        error[variable] = larger<Real>(error[variable], 2 * abs(now[excess]));
      }
    }
  }

  /// Drops a guard's offset once its `value` is well clear of it.
  void expire_offset(const Guard& guard, const Real& value) {
    if (guard.kind == Guard::event && abs(value) > 4 * abs(offsets[guard.owner])) {
      offsets[guard.owner] = Real(0.0);
    }
  }
  [[nodiscard]] Real offset_of(const Guard& guard) const {
    return guard.kind == Guard::event ? offsets[guard.owner] : Real(0.0);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw RunFailure(static_cast<double>(clock.value()), cause);
  }

  void remark(const std::string& line) const { control_.say(line); }

  /// For a message.
  [[nodiscard]] std::string name_of(std::size_t variable) const {
    return variable >= 1 && variable <= part.states.size() ? part.states[variable - 1]
                                                           : "an integral in the outputs";
  }

  const PartCode& code;
  const Part& part;
  const std::size_t order;
  Real start_time;
  Time<Real> clock;
  std::vector<Real> x;      ///< The variables.
  std::vector<Real> error;  ///< Of each, from the last step or reset.
  RegimeKey key;
  std::vector<Real> levels;  ///< Of the latches.
  /// By event: the guard's value at the last impact, which stands for zero while the body stays
  /// that near. So no bounce is too low to get back above the floor.
  std::vector<Real> offsets;
  /// By flow, while anything is held: a rate up to this is what rounding leaves of forces that
  /// cancel. Taken as it is, it would move a body at rest over a long step.
  std::vector<Real> dead_zones;
  // By guard: the side that it is on, and how many of its first coefficients are known to be zero.
  std::vector<int> sides;
  std::vector<std::size_t> known_roots;

 private:
  struct Workspace {
    Workspace(const Regime& compiled, std::size_t order)
        : regime(compiled),
          series(compiled.tape, order),
          jets(compiled.tape, order),
          shown(compiled.shown_tape, 0) {}
    const Regime& regime;
    Taylor<Real> series;
    Jets jets;
    Taylor<Real> shown;
  };

  struct Program {
    explicit Program(const EventProgram& compiled)
        : program(compiled),
          values(compiled.tape, 0),
          levels(compiled.switches.size(), Real(0.0)) {}
    const EventProgram& program;
    Jets values;
    std::vector<Real> levels;
  };

  // On a kink, the side that the motion has taken.
  [[nodiscard]] Real level_at(Node node, Op op, const Noisy<Real>& operand) const {
    using std::round;
    if (!is_finite(operand.value)) return Real(operand.value > 0 ? 1 : operand.value < 0 ? -1 : 0);
    const Real distance =
        op == Op::side ? operand.value : Real(operand.value - round(operand.value));
    const bool on_kink = abs(distance) <= 4 * operand.error && node < part.graph.size() &&
                         latch_of(node) != Regime::none;
    return on_kink ? level_of(node) : function_value<Real>(op, operand.value, Real(0.0));
  }

  [[nodiscard]] Real level_of(Node node) const {
    const std::size_t latch = latch_of(node);
    return latch != Regime::none ? levels[latch] : Real(0.0);
  }

  const Control& control_;
  std::map<RegimeKey, Workspace> workspaces_;
  std::map<std::pair<std::size_t, std::size_t>, Program> programs_;
  Workspace* work_ = nullptr;
  bool series_ready_ = false;
  bool jets_ready_ = false;
};

}  // namespace carom::hybrid
