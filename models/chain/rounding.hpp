// How far rounding may have moved a run. docs/counts.md explains.
//
// Beside each gap and rate goes its error: the first-order change that a small disturbance of the
// start and of the restitution makes in it. The disturbance is thousands of times larger than
// rounding, so a decision that it cannot turn is that of exact arithmetic. Errors are compared
// collision by collision, not at equal times, since a shift of the clock changes no order.
#pragma once

#include <cstdint>

#include "kernel/numeric/scalar.hpp"

namespace carom::chain {

/// The size of the disturbance, in roundings.
inline constexpr double disturbance_in_roundings = 0x1p12;
/// The same as a part of a double.
inline constexpr double double_disturbance = disturbance_in_roundings * 0x1p-52;

/// From 1/2 to 1 in size. No simple sum of these cancels, so they break every tie.
constexpr double disturbance_weight(std::uint64_t number) {
  std::uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 31U)) * 0xbf58476d1ce4e5b9U;
  const double size = 0.5 + static_cast<double>(bits >> 12U) * 0x1p-53;
  return (bits & 2048U) == 0 ? size : -size;
}

/// Whether the sign of a value is in doubt. A zero with no error is certain.
template <class Number>
auto is_unclear(const Number& value, const Number& error) {
  return abs(value) < abs(error);
}

/// Whether it is in doubt if a gap closes that `pull` is opening.
template <class Number>
auto may_graze_wall(const Number& gap, const Number& rate, const Number& gap_error,
                    const Number& rate_error, const Number& pull, const Number& discriminant,
                    const Number& disturbance) {
  const Number error = abs(rate * rate_error - pull * gap_error) + pull * gap * disturbance;
  return rate < Number(0.0) && is_unclear(discriminant, error + error);
}

/// What an impact does to the rates, or to their errors. The struck gap's becomes `rebound`, and
/// its two neighbours share `change`.
template <class Number>
struct Blow {
  Number rebound;
  Number change;

  static Blow of(const Number& rate, const Number& e) {
    return {-(e * rate), (Number(1.0) + e) * rate};
  }

  /// `softening` is the power of the speed in the law of restitution. The disturbance of e acts the
  /// same way at every impact, so less of it does; and e = 0 and e = 1 have no rounding of their
  /// own.
  static Blow error_of(const Number& rate, const Number& rate_error, const Number& e,
                       const Number& disturbance, double softening) {
    const Number loss = Number(1.0) - e;
    const Number size = smaller(e, (e + Number(0.0625)) * Number(0.125)) * (loss + Number(0x1p-7));
    Number rebound = -(e * rate_error + size * disturbance * rate);
    if (softening != 0) rebound = rebound + Number(softening) * loss * e * rate_error;
    return {rebound, rate_error - rebound};
  }
};

}  // namespace carom::chain
