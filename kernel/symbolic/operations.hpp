// The value of each operation of a graph, in each number type.
#pragma once

#include "kernel/numeric/noisy.hpp"
#include "kernel/symbolic/graph.hpp"

namespace carom {

template <class Real>
Real function_value(Op op, const Real& a, const Real& b) {
  using namespace portable;  // NOLINT(google-build-using-namespace): Big has its own, by its
                             // namespace.
  using std::floor;
  // clang-format off
  switch (op) {
    case Op::pi: return acos(Real(-1.0));
    case Op::sqrt: return sqrt(a);
    case Op::exp: return exp(a);
    case Op::log: return log(a);
    case Op::sin: return sin(a);
    case Op::cos: return cos(a);
    case Op::tan: return tan(a);
    case Op::asin: return asin(a);
    case Op::acos: return acos(a);
    case Op::atan: return atan(a);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::pow: return pow(a, b);
    case Op::floor: return floor(a);
    case Op::side: return a > 0 ? Real(1.0) : a < 0 ? Real(-1.0) : a;
    case Op::positive: return Real(a > 0 ? 1.0 : 0.0);
    default: break;
  }
  // clang-format on
  const Real angle = atan2(a, b);
  return a <= 0 && b < 0 && angle < 0 ? Real(angle + 2 * acos(Real(-1.0))) : angle;
}

template <class Real>
Noisy<Real> function_value(Op op, const Noisy<Real>& a, const Noisy<Real>& b) {
  const bool is_root = op == Op::sqrt || (op == Op::pow && b.value > 0);
  if (is_root && a.is_zero()) return {};
  const Real value = function_value<Real>(op, a.value, b.value);
  const Real size = abs(value);
  if (op == Op::side || op == Op::floor || op == Op::positive) return Noisy<Real>(value);
  if (a.error == 0 && b.error == 0) return Noisy<Real>::rounded(value, Real(0.0));
  Real slope(1.0);
  // clang-format off
  switch (op) {
    case Op::sqrt: slope = 0.5 / size; break;
    case Op::pow: slope = abs(b.value * value / a.value); break;
    case Op::exp: slope = size; break;
    case Op::sinh: case Op::cosh: slope = 1 + size; break;
    case Op::log: slope = 1 / abs(a.value); break;
    case Op::tan: slope = 1 + value * value; break;
    case Op::asin: case Op::acos: slope = 1 / sqrt(larger<Real>(1 - a.value * a.value, a.error)); break;
    case Op::angle: return Noisy<Real>::rounded(value, (a.error + b.error) / (abs(a.value) + abs(b.value)));
    default: break;
  }
  // clang-format on
  return Noisy<Real>::rounded(value, slope * a.error);
}

template <class Number>
Number operation_value(Op op, const Number& a, const Number& b, const Number& c) {
  // clang-format off
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return a / b;
    case Op::neg: return -a;
    case Op::select: return value_of(a) != 0 ? b : c;
    default: return function_value(op, a, b);
  }
  // clang-format on
}

}  // namespace carom
