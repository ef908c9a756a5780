#pragma once

#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

/// A start is often the end of another run, and has that run's errors. If they can explain why an
/// event's guard is below zero, its value stands for zero, and this returns true.
template <class Real>
bool forgive_start(Context<Real>& context, std::size_t event) {
  auto& jets = context.noisy_values();
  jets.expand(Noisy<Real>(context.span), 1, 2);
  const std::vector<Real> errors = context.error;
  const Regime& regime = context.regime();
  // A state is as uncertain as its speed makes it, over the time in which that speed changes.
  Real shortest(1.0);
  for (std::size_t i = regime.flow_variables.size(); i-- > 0;) {
    const auto c = jets.series(regime.tape.flows[i].state);
    const Real speed = abs(c[1].value);
    const Real bend = abs(c[2].value);
    const Real part = i == 0 ? shortest : bend > speed ? Real(speed / bend) : Real(1.0);
    if (part > 0) shortest = smaller(shortest, part);
    const Real error = speed * part * tolerance::start_time + bend * epsilon<Real>();
    if (is_finite(error)) context.error[regime.flow_variables[i]] += error;
  }
  const auto [program, values] = context.evaluate(event, context.x);
  const Real error = values[program.transition.guard].error;
  context.error = errors;
  context.evaluate(event, context.x);
  const Real& value = values[program.transition.guard].value;
  if (!(value >= -tolerance::zero * error)) return false;
  context.histories[event].offset = value;
  return true;
}

}  // namespace carom::hybrid
