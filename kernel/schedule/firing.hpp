// When an event fires, from the side of zero that its guard is on or is heading for: -1, 0 or 1.
#pragma once

#include "kernel/numeric/lanes.hpp"

namespace carom {

/// Of a guard to zero, as the condition of an event.
enum class Relation { below, at_or_below, equal };

template <class Number>
MaskOf<Number> is_met(Relation relation, const Number& side) {
  if (relation == Relation::equal) return side == 0.0;
  return relation == Relation::below ? side < 0.0 : side <= 0.0;
}

/// For a guard that `was` on one side and `now` is on another, or on the same.
template <class Number>
MaskOf<Number> turns_true(Relation relation, const Number& was, const Number& now) {
  if (relation == Relation::equal) return was != 0.0 && now != was;
  return is_met(relation, now) && !is_met(relation, was);
}

/// For an event that has just become live. One that changes the mode fires if it is met, and any
/// other only if the motion takes its guard from zero to there.
template <class Number>
MaskOf<Number> fires_on_entry(Relation relation, bool changes_mode, const Number& now,
                              const MaskOf<Number>& at_zero) {
  if (relation == Relation::equal) return {};
  return changes_mode ? is_met(relation, now) : at_zero && now < 0.0;
}

/// Whether a guard's speed is too small to count: `pull`, which is half its acceleration, undoes it
/// within the time `flight`, or within a few times `height`.
template <class Real>
bool is_spent(const Real& speed, const Real& pull, const Real& flight, const Real& height) {
  return speed <= pull * flight || speed <= sqrt(pull) * sqrt(height);
}

}  // namespace carom
