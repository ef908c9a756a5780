// The value of each operation of a graph, and its rounding error, in each number type.
#pragma once

#include "kernel/numeric/noisy.hpp"
#include "kernel/symbolic/graph.hpp"

namespace carom {

inline void sine_and_cosine(double angle, double& sine, double& cosine) {
  std::tie(sine, cosine) = portable::sincos(angle);
}

template <class Real>
void sine_and_cosine(const Real& angle, Real& sine, Real& cosine) {
  sine = sin(angle);
  cosine = cos(angle);
}

/// Of any function but the sine and the cosine, which come together.
template <class Real>
Real function_value(Op op, const Real& a, const Real& b) {
  // Other number types have their own, in their namespaces.
  using namespace portable;  // NOLINT(google-build-using-namespace)
  using std::floor;
  // clang-format off
  switch (op) {
    case Op::pi: return acos(Real(-1.0));
    case Op::sqrt: return sqrt(a);
    case Op::exp: return exp(a);
    case Op::log: return log(a);
    case Op::tan: return tan(a);
    case Op::asin: return asin(a);
    case Op::acos: return acos(a);
    case Op::atan: return atan(a);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::pow: return pow(a, b);
    case Op::floor: return floor(a);
    case Op::side: return select(a > 0.0, Real(1.0), select(a < 0.0, Real(-1.0), a));
    case Op::positive: return select(a > 0.0, Real(1.0), Real(0.0));
    case Op::equal: return select(a == b, Real(1.0), Real(0.0));
    default: break;
  }
  // clang-format on
  const Real angle = atan2(a, b);
  const auto beyond_cut = a <= 0.0 && b < 0.0 && angle < 0.0;
  return any(beyond_cut) ? select(beyond_cut, Real(angle + 2.0 * acos(Real(-1.0))), angle) : angle;
}

template <class Real>
auto is_root_of_zero(Op op, const Noisy<Real>& a, const Noisy<Real>& b) {
  return a.is_zero() && (op == Op::sqrt ? Real(1.0) : op == Op::pow ? b.value : Real(0.0)) > 0.0;
}

/// The error of a function's `value`.
template <class Real>
Real function_error(Op op, const Noisy<Real>& a, const Noisy<Real>& b, const Real& value) {
  const Real size = abs(value);
  Real slope(1.0);
  // clang-format off
  switch (op) {
    case Op::side: case Op::floor: case Op::positive: case Op::equal: return Real(0.0);
    case Op::sqrt: slope = 0.5 / size; break;
    case Op::pow: slope = abs(b.value * value / a.value); break;
    case Op::exp: slope = size; break;
    case Op::sinh: case Op::cosh: slope = 1.0 + size; break;
    case Op::log: slope = 1.0 / abs(a.value); break;
    case Op::tan: slope = 1.0 + value * value; break;
    case Op::atan: case Op::tanh: slope = 1.0 / (1.0 + larger(Real(a.value * a.value - 2.0 * abs(a.value) * a.error), Real(0.0))); break;
    case Op::asin: case Op::acos: slope = 1.0 / sqrt(larger(Real(1.0 - a.value * a.value), a.error)); break;
    case Op::angle: slope = 1.0 / (abs(a.value) + abs(b.value)); break;
    default: break;
  }
  // clang-format on
  const Real inherited = op == Op::angle ? a.error + b.error : a.error;
  const Real error =
      Noisy<Real>::rounded(value, select(inherited == 0.0, inherited, Real(slope * inherited)))
          .error;
  return op == Op::sqrt || op == Op::pow ? select(is_root_of_zero(op, a, b), Real(0.0), error)
                                         : error;
}

template <class Real>
Noisy<Real> function_value(Op op, const Noisy<Real>& a, const Noisy<Real>& b) {
  if (is_root_of_zero(op, a, b)) return {};
  const Real value = function_value<Real>(op, a.value, b.value);
  return {value, function_error(op, a, b, value)};
}

template <class Real>
void sine_and_cosine(const Noisy<Real>& angle, Noisy<Real>& sine, Noisy<Real>& cosine) {
  sine_and_cosine(angle.value, sine.value, cosine.value);
  for (Noisy<Real>* result : {&sine, &cosine})
    result->error = function_error(Op::sin, angle, angle, result->value);
}

/// `function` gives the value of any operation that is not arithmetic.
template <class Number, class Function>
Number operation_value(Op op, const Number& a, const Number& b, const Number& c,
                       const Function& function) {
  // clang-format off
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::magnitude: { Number product = a * b; return select(value_of(product) < 0.0, Number(-product), product); }
    case Op::div: return a / b;
    case Op::neg: return -a;
    case Op::select: return select(value_of(a) != 0.0, b, c);
    default: return function();
  }
  // clang-format on
}

}  // namespace carom
