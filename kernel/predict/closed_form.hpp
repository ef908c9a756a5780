// When a gap closes that is linear or quadratic in time. A gap is never negative, and its rate is
// negative while it closes.
#pragma once

#include <optional>

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// The time for a closing gap to reach zero.
template <class Real>
Real closing_time(const Real& gap, const Real& rate) {
  return gap / -rate;
}

/// The first t >= 0 after which gap + rate t is negative, if there is one.
template <class Real>
std::optional<Real> linear_collision_time(const Real& gap, const Real& rate) {
  if (rate < Real(0.0)) return closing_time(gap, rate);
  return std::nullopt;
}

/// The first t >= 0 after which gap + rate t + acceleration t^2 / 2 is negative, if there is one.
/// A touch that does not cross is no collision. No step subtracts nearly equal rounded numbers.
template <class Real>
std::optional<Real> quadratic_collision_time(const Real& gap, const Real& rate,
                                             const Real& acceleration) {
  const Real zero(0.0);
  if (acceleration == zero) return linear_collision_time(gap, rate);
  if (rate >= zero && acceleration > zero) return std::nullopt;
  const Real discriminant = difference_of_products(rate, rate, acceleration, gap + gap);
  if (discriminant <= zero && acceleration > zero) return std::nullopt;
  const Real speed = sqrt(discriminant);
  return rate < zero ? (gap + gap) / (speed - rate) : (speed + rate) / -acceleration;
}

/// The gap after it has changed by `change`. What is left within rounding of zero is zero, so no
/// gap turns negative, and gaps that close together stay tied.
template <class Real>
Real moved_gap(const Real& gap, const Real& change) {
  const Real moved = gap + change;
  return select(add_scaled(gap, moved, 0.25) > gap, moved, Real(0.0));
}

/// Finds the linear gap that closes first, with no division. A tie goes to the first one offered.
template <class Real, class Index = Real>
struct FirstToClose {
  explicit FirstToClose(const Index& none) : index(none) {}

  void offer(const Real& other_gap, const Real& other_rate, const Index& other_index) {
    const auto sooner = other_gap * rate > gap * other_rate;
    gap = select(sooner, other_gap, gap);
    rate = select(sooner, other_rate, rate);
    index = select(sooner, other_index, index);
  }

  [[nodiscard]] auto found() const { return rate < Real(0.0); }
  [[nodiscard]] Real time() const { return closing_time(gap, rate); }

  Real gap = Real(1.0);
  Real rate = Real(0.0);
  Index index;
};

}  // namespace carom
