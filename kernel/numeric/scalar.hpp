// The vocabulary that lets one template serve a double, a SIMD batch and a multiprecision number.
// Each other number type overloads what it does differently.
#pragma once

#include <cmath>
#include <limits>

#include "kernel/numeric/portable.hpp"

namespace carom {

using std::abs;
using std::sqrt;

template <class Real>
Real select(bool condition, const Real& if_true, const Real& if_false) {
  return condition ? if_true : if_false;
}

inline bool any(bool condition) { return condition; }

template <class Real>
Real larger(const Real& a, const Real& b) {
  return select(a < b, b, a);
}

template <class Real>
Real smaller(const Real& a, const Real& b) {
  return select(b < a, b, a);
}

/// The spacing of the numbers just above 1.
template <class Real>
Real epsilon() {
  return Real(std::numeric_limits<double>::epsilon());
}

/// a * b + c, with one rounding in doubles and in batches.
template <class Real>
Real multiply_add(const Real& a, const Real& b, const Real& c) {
  return a * b + c;
}
inline double multiply_add(double a, double b, double c) { return std::fma(a, b, c); }

/// a + b * power_of_two. The product is exact, so a number type may fuse it.
template <class Real>
Real add_scaled(const Real& a, const Real& b, double power_of_two) {
  return a + b * Real(power_of_two);
}

/// Whether `value` is within 16 to 32 roundings of a number as large as `scale`.
template <class Real>
auto is_noise(const Real& value, const Real& scale) {
  return add_scaled(scale, value, 0x1p-5) == scale;
}

/// a + b, but exactly zero where all that is left of them is their rounding error.
template <class Real>
Real sum_or_zero(const Real& a, const Real& b) {
  const Real sum = a + b;
  return select(is_noise(sum, a), Real(0.0), sum);
}

/// What rounding removed from the product a * b.
inline double product_error(double a, double b) { return std::fma(a, b, -(a * b)); }

/// a * b - c * d, to a few roundings of the result however nearly the products cancel.
template <class Real>
Real difference_of_products(const Real& a, const Real& b, const Real& c, const Real& d) {
  return (a * b - c * d) + (product_error(a, b) - product_error(c, d));
}

inline double fifth_root(double value) { return portable::pow(value, 0.2); }

}  // namespace carom
