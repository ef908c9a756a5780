// The jump of a transition, for a number or a batch. Both paths of an instant end up here.
#pragma once

#include "models/hybrid/state/state.hpp"

namespace carom::hybrid {

template <class Number>
void kick(const MaskOf<Number>& lanes, State<Number>& state, std::size_t variable,
          const Number& change) {
  const Number after = state.x[variable] + change;
  assign(lanes, state.error[variable],
         error_after_jump(state.x[variable], after, state.error[variable]));
  assign(lanes, state.x[variable], after);
}

/// Returns the lanes in which the impact pushes and gains no energy. It leaves the others alone.
template <class Number, class Values>
MaskOf<Number> apply_impact(const Transition& transition, const Values& values,
                            const Number& restitution, MaskOf<Number> lanes, State<Number>& state) {
  const Transition::Impact& impact = *transition.impact;
  const auto value = [&](Slot slot) { return values(slot).value; };
  const Mobility<Number> mobility{value(impact.mobility.normal), value(impact.mobility.cross),
                                  value(impact.mobility.tangent)};
  const AtContact<Number> velocity{value(impact.speed.normal), value(impact.speed.tangent)};
  const Number friction = value(impact.friction);
  const AtContact<Number> impulse = rough_impulse(mobility, velocity, restitution, friction);
  lanes = lanes && restitution >= 0.0 && restitution <= 1.0 && friction >= 0.0 &&
          impulse.normal > 0.0 && is_finite(impulse.normal) &&
          !gains_energy(mobility, velocity, impulse);
  for (const auto& [variable, slot] : impact.response.normal)
    kick<Number>(lanes, state, variable, impulse.normal * value(slot));
  for (const auto& [variable, slot] : impact.response.tangent)
    kick<Number>(lanes, state, variable, impulse.tangent * value(slot));
  assign(lanes, state.histories[transition.event].approach, Number(-velocity.normal));
  assign(lanes, state.histories[transition.event].restitution, restitution);
  return lanes;
}

/// `values` gives each slot as a Noisy. Returns the lanes in which the jump is sound, and leaves
/// the others alone. An impact may be given a `restitution` other than its own.
template <class Number, class Values>
MaskOf<Number> apply(const Transition& transition, const Values& values, MaskOf<Number> lanes,
                     State<Number>& state, const Number* restitution = nullptr) {
  if (transition.impact) {
    lanes = apply_impact<Number>(
        transition, values,
        restitution != nullptr ? *restitution : values(transition.impact->restitution).value, lanes,
        state);
  }
  for (const auto& [variable, slot, is_speed] : transition.assignments)
    lanes = lanes && (is_finite(values(slot).value) || !is_finite(state.x[variable]));
  for (const auto& [variable, slot, is_speed] : transition.assignments) {
    const Noisy<Number> result = values(slot);
    const Number kept = error_after_jump(state.x[variable], result.value, state.error[variable]);
    // A speed keeps its error, so that a cascade of impacts ends when it has fallen that far.
    assign(lanes, state.error[variable], is_speed ? kept : smaller(result.error, kept));
    assign(lanes, state.x[variable], result.value);
  }
  if (transition.sets_speed || transition.sets_guard)
    assign(lanes, state.histories[transition.event].offset,
           transition.sets_guard ? Number(0.0) : values(transition.guard).value);
  return lanes;
}

}  // namespace carom::hybrid
