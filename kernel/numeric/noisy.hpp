#pragma once

#include <type_traits>

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// A number with a first-order bound on the rounding error that it has gathered. It tells a value
/// that is small from one that is zero, at any scale.
template <class Real>
struct Noisy {
  Noisy() : value(0.0), error(0.0) {}
  template <class Exact>
  explicit Noisy(const Exact& exact) : value(exact), error(0.0) {}
  Noisy(const Real& number, const Real& bound) : value(number), error(bound) {}

  /// The result of one operation, whose operands' errors amount to `inherited`.
  static Noisy rounded(const Real& number, const Real& inherited) {
    return {number, inherited + abs(number) * epsilon<Real>()};
  }

  [[nodiscard]] auto is_zero() const { return abs(value) <= error; }

  friend Noisy operator-(const Noisy& a) { return {-a.value, a.error}; }
  friend Noisy operator+(const Noisy& a, const Noisy& b) {
    return rounded(a.value + b.value, a.error + b.error);
  }
  friend Noisy operator-(const Noisy& a, const Noisy& b) { return a + -b; }
  friend Noisy operator*(const Noisy& a, const Noisy& b) {
    return rounded(a.value * b.value, abs(a.value) * b.error + a.error * (abs(b.value) + b.error));
  }
  friend Noisy operator/(const Noisy& a, const Noisy& b) {
    const Real quotient = a.value / b.value;
    return rounded(quotient, (a.error + abs(quotient) * b.error) / abs(b.value));
  }

  Real value;
  Real error;
};

template <class Mask, class Real>
requires(!std::is_same_v<Mask, bool>) Noisy<Real> select(const Mask& condition,
                                                         const Noisy<Real>& a,
                                                         const Noisy<Real>& b) {
  return {select(condition, a.value, b.value), select(condition, a.error, b.error)};
}

/// The error of a state that jumps. A bound that was passed on through a long cascade would outgrow
/// the true error, and one that shrank with the state would never let the cascade end.
template <class Real>
Real error_after_jump(const Real& before, const Real& after, const Real& error) {
  return larger(error, Real(epsilon<Real>() * 4.0 * larger(Real(abs(before)), Real(abs(after)))));
}

template <class Real>
bool is_identical(const Real& a, const Real& b) {
  using std::signbit;
  return a == b && signbit(a) == signbit(b);
}
template <class Real>
bool is_identical(const Noisy<Real>& a, const Noisy<Real>& b) {
  return is_identical(a.value, b.value) && a.error == b.error;
}

/// Zero, or within its error of it.
template <class Real>
auto is_nothing(const Real& number) {
  return number == 0.0;
}
template <class Real>
auto is_nothing(const Noisy<Real>& number) {
  return number.is_zero();
}

template <class Real>
const Real& value_of(const Real& number) {
  return number;
}
template <class Real>
const Real& value_of(const Noisy<Real>& number) {
  return number.value;
}

template <class Real>
auto is_finite(const Real& number) {
  return abs(number) < std::numeric_limits<double>::infinity();
}

}  // namespace carom
