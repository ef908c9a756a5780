// What an event's assignments do: once, to a slow approach, and in the limit of infinitely many.
#pragma once

#include <optional>
#include <vector>

#include <fmt/format.h>

#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

template <class Real>
void apply_reset(Context<Real>& context, std::size_t event) {
  const EventRule& rule = context.part.events[event];
  if (rule.assigned.empty()) return;
  const auto [program, values] = context.evaluate(event, context.x);
  if (!rule.is_timed() && (program.sets_speed || program.sets_guard))
    context.histories[event].offset = program.sets_guard ? Real(0.0) : values[program.guard].value;
  for (std::size_t i = 0; i < rule.assigned.size(); ++i) {
    const std::size_t variable = rule.assigned[i];
    const Noisy<Real>& result = values[program.values[i]];
    if (!is_finite(result.value) && is_finite(context.x[variable])) {
      context.fail(fmt::format("the event {} sets {} to {}", rule.name, context.name_of(variable),
                               static_cast<double>(result.value)));
    }
    const Real kept = error_after_jump(context.x[variable], result.value, context.error[variable]);
    // A speed keeps its error, so that a cascade of impacts ends when it has fallen that far.
    context.error[variable] =
        values[program.speed_slopes[i]].value != 0 ? kept : smaller(result.error, kept);
    context.x[variable] = result.value;
  }
  context.touch_steady();
}

/// How an event answers a slow approach to its surface.
struct SlowImpact {
  bool stops = false;    ///< It keeps the state from passing, with no kick of its own.
  bool bounces = false;  ///< And it gives some of the speed back.
  std::vector<int> branches{};
  std::vector<std::pair<Node, double>> condition_levels{};
  bool condition = false;
};

/// `side` is the sign of the guard before the approach.
template <class Real>
SlowImpact probe_rebound(Context<Real>& context, std::size_t event, int side) {
  const EventRule& rule = context.part.events[event];
  const auto [program, values] = context.evaluate(event, context.x);
  if (!program.sets_speed) return {};
  const Noisy<Real> speed = values[program.speed];
  const Real approach = larger<Real>((speed.error + abs(speed.value)) * 0x1p24, Real(1e-30));
  Real steepness(0.0);
  for (const Slot slope : program.speed_slopes)
    steepness += values[slope].value * values[slope].value;
  std::vector<Real> at = context.x;
  for (std::size_t i = 0; i < rule.assigned.size(); ++i) {
    at[rule.assigned[i]] -=
        (side * approach + speed.value) * values[program.speed_slopes[i]].value / steepness;
  }

  SlowImpact result;
  context.evaluate(event, at);
  result.condition = values[program.condition].value != 0;
  for (const Slot slot : program.branches)
    result.branches.push_back(static_cast<int>(static_cast<double>(values[slot].value)));
  for (const auto& [node, slot] : program.condition_switches) {
    result.condition_levels.emplace_back(node, static_cast<double>(values[slot].value));
  }
  for (std::size_t i = 0; i < rule.assigned.size(); ++i)
    at[rule.assigned[i]] = values[program.values[i]].value;
  context.evaluate(event, at);
  const Real restitution = side * values[program.speed].value / approach;
  result.stops = restitution > -1e-6 && restitution < 4;
  result.bounces = restitution > 1e-6;
  return result;
}

/// Where `steps` lead, if each is to the last as the second is to the first.
template <class Real>
Real limit_of(const Real& value, const Real& first_step, const Real& second_step) {
  if (second_step == 0) return value;
  const Real ratio = second_step / first_step;
  if (abs(ratio) < 1 - 1e-9) return sum_or_zero<Real>(value, second_step * ratio / (1 - ratio));
  return ratio > 0 ? Real(second_step * infinity) : Real(missing);
}

/// Takes each state that the reset drives, such as a counter, to its limit.
template <class Real>
void apply_reset_for_ever(Context<Real>& context, std::size_t event) {
  const std::vector<std::size_t>& assigned = context.part.events[event].assigned;
  std::vector<std::vector<Real>> history{context.x};
  for (int round = 0; round < 5; ++round) {
    const auto [program, values] = context.evaluate(event, history.back());
    std::vector<Real> next = history.back();
    for (std::size_t i = 0; i < assigned.size(); ++i) {
      if (values[program.speed_slopes[i]].value == 0)
        next[assigned[i]] = values[program.values[i]].value;
    }
    history.push_back(std::move(next));
  }
  for (const std::size_t i : assigned) {
    const Real step = history[5][i] - history[4][i];
    const bool still =
        !is_finite(step) ||
        abs(step) <= 0x1p20 * (context.error[i] + epsilon<Real>() * abs(context.x[i]));
    context.x[i] =
        still ? history[5][i] : limit_of<Real>(history[5][i], history[4][i] - history[3][i], step);
  }
  context.touch_steady();
}

}  // namespace carom::hybrid
