// What an event's assignments do: once, to a slow approach, and in the limit of infinitely many.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/events/apply.hpp"
#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

/// An event that a jump has set off is not `on_surface`. If it acts `alone`, the next verdict shows
/// whether its reset has turned the motion back.
template <class Real>
void apply_reset(Context<Real>& context, std::size_t event, bool on_surface, bool alone) {
  if (context.part.events[event].assigned.empty()) return;
  const auto [program, values] = context.evaluate(event, context.x);
  const auto value = [&values = values](Slot slot) { return values[slot]; };
  const auto approaches = [&, &program = program] {
    const Noisy<Real> speed = value(program.speed);
    return context.events[event].approached_from * speed.value < -tolerance::zero * speed.error;
  };
  bool& passes = context.events[event].passes = program.transition.sets_speed && approaches();
  const bool is_sound = apply<Real>(program.transition, value, true, context);
  for (const auto& [variable, slot, is_speed] : program.transition.assignments) {
    if (is_sound || is_finite(value(slot).value) || !is_finite(context.x[variable])) continue;
    context.fail(fmt::format("the event {} sets {} to {}", context.part.events[event].name,
                             context.name_of(variable), static_cast<double>(value(slot).value)));
  }
  if (!on_surface) context.histories[event].offset = Real(0.0);
  context.touch_steady();
  if (!passes || alone) return;
  context.evaluate(event, context.x);
  passes = approaches();
}

/// How a reset answers a slow approach to its surface, or a slight depth in it.
struct Response {
  /// It keeps the state from passing, with no kick of its own.
  [[nodiscard]] bool stops() const {
    return restitution > -tolerance::no_restitution && restitution < tolerance::kick;
  }

  double restitution = missing;  ///< Of the speed or of the depth.
  bool condition = false;
  std::vector<int> branches{};
  std::vector<std::pair<Node, double>> condition_levels{};
};

/// How far to go into a surface, or how fast, for a reset to show its first term alone.
template <class Real>
Real slight(const Noisy<Real>& now) {
  return larger<Real>(now.error * tolerance::beyond_doubt + 16 * abs(now.value),
                      Real(tolerance::slightest));
}

/// Tries out the reset on which a rest or a clamp would be built: at `at`, or else where the states
/// that it assigns to give a slow approach, or a slight depth.
template <class Real>
Response probe(Context<Real>& context, const Constraint& constraint, std::vector<Real> at = {}) {
  const auto evaluate = [&](const std::vector<Real>& x) {
    return context.evaluate(constraint.owner, x, {.surface = constraint.surface});
  };
  const auto [program, values] = evaluate(context.x);
  const bool is_clamp = constraint.kind == Constraint::clamp;
  const Components& slopes = is_clamp ? program.guard_slopes : program.speed_slopes;
  const Slot measured = is_clamp ? program.transition.guard : program.speed;
  Real steepness(0.0);
  for (const auto& [variable, slope] : slopes)
    steepness += values[slope].value * values[slope].value;
  if (!(steepness > 0)) return {};
  if (at.empty()) {
    const Real change = constraint.side * slight(values[measured]) + values[measured].value;
    at = context.x;
    for (const auto& [variable, slope] : slopes)
      at[variable] -= change * values[slope].value / steepness;
  }

  Response result;
  evaluate(at);
  const Real approach = -constraint.side * values[measured].value;
  if (!(approach > 0)) return {};
  result.condition = values[program.transition.condition].value != 0;
  for (const Slot slot : program.branches)
    result.branches.push_back(static_cast<int>(static_cast<double>(values[slot].value)));
  for (const auto& [node, slot] : program.condition_switches)
    result.condition_levels.emplace_back(node, static_cast<double>(values[slot].value));
  for (const auto& [variable, slot, is_speed] : program.transition.assignments)
    at[variable] = values[slot].value;
  evaluate(at);
  // What is left of an approach that has been stopped dead may be rounding.
  const Noisy<Real>& after = values[measured];
  result.restitution =
      after.is_zero() ? 0 : static_cast<double>(constraint.side * after.value / approach);
  return result;
}

template <class Real>
bool is_unchanged(const Context<Real>& context, std::size_t variable, const Real& change) {
  return !is_finite(change) ||
         abs(change) <= tolerance::unchanged *
                            (context.error[variable] + epsilon<Real>() * abs(context.x[variable]));
}

/// Where `steps` lead, if each is to the last as the second is to the first.
template <class Real>
Real limit_of(const Real& value, const Real& first_step, const Real& second_step) {
  const Real ratio = second_step / first_step;
  if (abs(ratio) < 1 - tolerance::steady_ratio)
    return sum_or_zero<Real>(value, second_step * ratio / (1 - ratio));
  return ratio > 0 ? Real(second_step * infinity) : Real(missing);
}

/// Takes each state that the reset drives, such as a counter, to its limit. What is left of the
/// speed drives nothing.
template <class Real>
void apply_reset_for_ever(Context<Real>& context, std::size_t event) {
  const auto [program, values] = context.evaluate(event, context.x);
  std::vector<std::vector<Real>> history{context.x};
  for (const auto& [variable, slope] : program.speed_slopes) {
    if (values[slope].is_zero()) continue;
    history[0][variable] -= values[program.speed].value / values[slope].value;
    break;
  }
  for (int round = 0; round < 5; ++round) {
    context.evaluate(event, history.back());
    std::vector<Real>& next = history.emplace_back(history.back());
    for (const auto& [variable, slot, is_speed] : program.transition.assignments) {
      if (!is_speed) next[variable] = values[slot].value;
    }
  }
  for (const auto& [i, slot, is_speed] : program.transition.assignments) {
    const Real step = history[5][i] - history[4][i];
    if (is_speed) continue;
    context.x[i] = is_unchanged(context, i, step)
                       ? history[5][i]
                       : limit_of<Real>(history[5][i], history[4][i] - history[3][i], step);
  }
  context.touch_steady();
}

}  // namespace carom::hybrid
