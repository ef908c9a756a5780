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

/// A gap and a steady rate.
template <class Real>
struct LinearGap {
  Real gap;
  Real rate;
};

template <class Real>
Real discriminant_of(const Real& gap, const Real& rate, const Real& acceleration) {
  return difference_of_products(rate, rate, acceleration, Real(gap + gap));
}

/// A linear gap that closes when gap + rate t + acceleration t^2 / 2 first turns negative, and
/// never if that does not. No step subtracts nearly equal rounded numbers, and none branches.
template <class Real>
LinearGap<Real> closing_like(const Real& gap, const Real& rate, const Real& acceleration) {
  const Real zero(0.0);
  const Real discriminant = discriminant_of(gap, rate, acceleration);
  const Real speed = sqrt(larger(discriminant, zero));
  const auto closing = rate < zero;
  const auto crosses = discriminant > zero || acceleration < zero;
  return {select(closing, Real(gap + gap), Real(speed + rate)),
          select(closing, select(crosses, Real(rate - speed), zero), acceleration)};
}

/// The first t >= 0 after which gap + rate t + acceleration t^2 / 2 is negative, if there is one.
/// A touch that does not cross is no collision.
template <class Real>
std::optional<Real> quadratic_collision_time(const Real& gap, const Real& rate,
                                             const Real& acceleration) {
  const Real zero(0.0);
  if (acceleration == zero) return linear_collision_time(gap, rate);
  if (rate >= zero && acceleration > zero) return std::nullopt;
  const LinearGap<Real> linear = closing_like(gap, rate, acceleration);
  return linear_collision_time(linear.gap, linear.rate);
}

/// The gap after it has changed by `change`. What is left within rounding of zero is zero, so no
/// gap turns negative, and gaps that close together stay tied.
template <class Real>
Real moved_gap(const Real& gap, const Real& change) {
  const Real moved = gap + change;
  return select(add_scaled(gap, moved, 0.25) > gap, moved, Real(0.0));
}

/// Whether the first gap closes before the second by more than a few hundred roundings of a double.
template <class Real>
auto closes_clearly_sooner(const Real& gap, const Real& rate, const Real& other_gap,
                           const Real& other_rate) {
  return gap * other_rate > other_gap * (rate * Real(1 - 0x1p-44));
}

/// Finds the linear gap that closes first, with no division. A tie within rounding goes to the
/// first one offered.
template <class Real, class Index = Real>
struct FirstToClose {
  explicit FirstToClose(const Index& none) : index(none) {}

  /// Says whether this one is now the first.
  auto offer(const Real& other_gap, const Real& other_rate, const Index& other_index) {
    const auto sooner = closes_clearly_sooner(other_gap, other_rate, gap, rate);
    gap = select(sooner, other_gap, gap);
    rate = select(sooner, other_rate, rate);
    index = select(sooner, other_index, index);
    return sooner;
  }

  [[nodiscard]] auto found() const { return rate < Real(0.0); }
  [[nodiscard]] Real time() const { return closing_time(gap, rate); }

  Real gap = Real(1.0);
  Real rate = Real(0.0);
  Index index;
};

}  // namespace carom
