// The multiprecision number behind --digits.
#pragma once

#include <boost/multiprecision/mpfr.hpp>

#include "kernel/numeric/scalar.hpp"

namespace carom {

using Big = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<0>,
                                          boost::multiprecision::et_off>;

/// Sets the precision of every Big made from now on: `digits`, and ten more against rounding.
/// Call it on each thread that computes. One precision can be in use at a time.
inline void use_digits(unsigned digits) { Big::default_precision(digits + 10); }

template <>
inline Big epsilon<Big>() {
  const Big one(1);
  return ldexp(one, 1 - static_cast<int>(mpfr_get_prec(one.backend().data())));
}

inline Big product_error(const Big& a, const Big& b) { return fma(a, b, -(a * b)); }

inline Big fifth_root(const Big& value) {
  Big root(value);
  mpfr_rootn_ui(root.backend().data(), value.backend().data(), 5, MPFR_RNDN);
  return root;
}

}  // namespace carom

// Templates that were read before this header find these by argument-dependent lookup.
namespace boost::multiprecision {
using carom::fifth_root;
using carom::product_error;
}  // namespace boost::multiprecision
