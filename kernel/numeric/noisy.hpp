#pragma once

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// A number with a first-order bound on the rounding error that it has gathered. It tells a value
/// that is small from one that is zero, at any scale.
template <class Real>
struct Noisy {
  Noisy() : value(0.0), error(0.0) {}
  explicit Noisy(const Real& exact) : value(exact), error(0.0) {}
  Noisy(const Real& number, const Real& bound) : value(number), error(bound) {}

  /// The result of one operation, whose operands' errors amount to `inherited`.
  static Noisy rounded(const Real& number, const Real& inherited) {
    return {number, inherited + abs(number) * epsilon<Real>()};
  }

  [[nodiscard]] bool is_zero() const { return abs(value) <= error; }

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

template <class Real>
const Real& value_of(const Real& number) {
  return number;
}
template <class Real>
const Real& value_of(const Noisy<Real>& number) {
  return number.value;
}

template <class Real>
bool is_finite(const Real& number) {
  return abs(number) < std::numeric_limits<double>::infinity();
}

}  // namespace carom
