// Polynomials on [0, 1], as their coefficients from the constant up.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "kernel/numeric/lanes.hpp"

namespace carom {

/// The sum of term(k) x^k for k below `size`, by Horner's rule in two strands that overlap.
template <class Real, class Term>
Real power_sum(std::size_t size, const Real& x, const Term& term) {
  const Real square = x * x;
  Real even = size % 2 == 1 ? Real(term(size - 1)) : Real(0.0);
  Real odd(0.0);
  for (std::size_t k = size / 2; k-- > 0;) {
    odd = multiply_add(odd, square, term(2 * k + 1));
    even = multiply_add(even, square, term(2 * k));
  }
  return multiply_add(odd, x, even);
}

template <class Real>
Real whole_power(Real x, std::size_t exponent) {
  Real result(1.0);
  for (; exponent > 1; exponent /= 2, x = x * x) {
    if (exponent % 2 == 1) result = result * x;
  }
  return exponent == 1 ? Real(result * x) : result;
}

/// What p gains from 0 to x, over x.
template <class Real>
Real value_over_x(std::span<const Real> p, const Real& x) {
  return power_sum(p.size() - 1, x, [&](std::size_t k) { return p[k + 1]; });
}

/// The same, with the slope of p.
template <class Real>
Real value_over_x(std::span<const Real> p, const Real& x, Real& slope) {
  const Real square = x * x;
  Real even = p.size() % 2 == 0 ? p.back() : Real(0.0);
  Real odd(0.0);
  Real even_slope(0.0);
  Real odd_slope(0.0);
  const auto add = [&](Real& sum, Real& by_square, const Real& term) {
    by_square = multiply_add(by_square, square, sum);
    sum = multiply_add(sum, square, term);
  };
  // A wide batch has registers for one strand at a time.
  constexpr bool together = lanes_in<Real> <= 8;
  for (std::size_t k = (p.size() - 1) / 2; k-- > 0;) {
    add(odd, odd_slope, p[2 * k + 2]);
    if (together) add(even, even_slope, p[2 * k + 1]);
  }
  for (std::size_t k = (p.size() - 1) / 2; !together && k-- > 0;)
    add(even, even_slope, p[2 * k + 1]);
  Real value = multiply_add(odd, x, even);
  slope = multiply_add(Real(square + square), multiply_add(odd_slope, x, even_slope),
                       multiply_add(odd, x, value));
  return value;
}

template <class Real>
Real value_at(std::span<const Real> p, const Real& x) {
  // The constant is added last, so that a large value takes a small change with one rounding.
  return multiply_add(x, value_over_x(p, x), p[0]);
}

/// The sum of the terms' sizes, which sets the rounding error of the value.
template <class Real>
Real size_at(std::span<const Real> p, const Real& x) {
  return power_sum(p.size(), x, [&](std::size_t k) { return Real(abs(p[k])); });
}

template <class Real>
Real slope_at(std::span<const Real> p, const Real& x) {
  return power_sum(p.size() - 1, x,
                   [&](std::size_t k) { return Real(p[k + 1] * static_cast<double>(k + 1)); });
}

/// Multiplies each coefficient but the constant by `factor`, and makes `part` the new unit of x.
template <class Real>
void scale_polynomial(std::span<Real> p, const Real& part, const Real& factor) {
  const Real square = part * part;
  Real odd = factor * part;
  Real even = factor * square;
  for (std::size_t k = 1; k < p.size(); k += 2, odd = odd * square, even = even * square) {
    p[k] = p[k] * odd;
    if (k + 1 < p.size()) p[k + 1] = p[k + 1] * even;
  }
}

/// A root between `low` and `high`, across which p changes sign, by bracketed Newton steps.
template <class Real>
Real polish_root(std::span<const Real> p, Real low, Real high, bool falling) {
  // The chord is a good first try, unless the ends differ so much that it lands on one.
  const Real at_low = value_at(p, low);
  Real x = low + (high - low) * (at_low / (at_low - value_at(p, high)));
  if (!(low <= x && x < high)) x = low;
  Real last_move = 4 * (high - low);
  for (int iteration = 0; iteration < 5000; ++iteration) {
    const Real value = value_at(p, x);
    const Real slope = slope_at(p, x);
    if (value == 0) return x;
    ((value > 0) == falling ? low : high) = x;
    Real next = x - value / slope;
    if (abs(next - x) <= epsilon<Real>() * x) return larger(low, smaller(next, high));
    if (!(low < next && next < high) || 2 * abs(next - x) > last_move) next = (low + high) / 2;
    if (next == low || next == high) return next;
    last_move = abs(next - x);
    x = next;
  }
  return x;
}

/// Gives the coefficients in Bernstein's basis. They lie near the values at k / degree.
template <class Number>
class Bernstein {
 public:
  void convert(std::span<const Number> p, std::vector<Number>& b) {
    const std::size_t degree = p.size() - 1;
    if (weights_.size() != p.size()) {
      weights_.assign(1, ScalarOf<Number>(1.0));
      for (std::size_t k = 1; k <= degree; ++k)
        weights_.push_back(weights_.back() * static_cast<double>(k) /
                           static_cast<double>(degree + 1 - k));
    }
    b.resize(p.size());
    Number* const out = b.data();
    for (std::size_t k = 0; k <= degree; ++k) out[k] = p[k] * weights_[k];
    // Pascal's rule, four rows in each sweep.
    std::size_t row = 1;
    for (; row + 3 <= degree; row += 4) {
      std::array<Number, 4> before{out[row - 1]};
      for (std::size_t i = 1; i < 4; ++i) {
        Number value = out[row + i - 1];
        for (std::size_t j = 0; j < i; ++j) value = value + std::exchange(before[j], value);
        out[row + i - 1] = before[i] = value;
      }
      for (std::size_t k = row + 3; k <= degree; ++k) {
        Number value = out[k];
        for (std::size_t j = 0; j < 4; ++j) value = value + std::exchange(before[j], value);
        out[k] = value;
      }
    }
    for (; row <= degree; ++row) {
      for (std::size_t k = degree; k >= row; --k) out[k] = out[k] + out[k - 1];
    }
  }

 private:
  std::vector<ScalarOf<Number>> weights_;
};

/// Isolates roots by the signs of Bernstein coefficients: an interval has no more roots than they
/// have changes of sign, and halving it brings the two numbers together.
template <class Real>
class RootIsolator {
 public:
  /// Each point of (0, 1] at which p changes sign, in order. p(0) must not be zero.
  const std::vector<Real>& sign_changes(std::span<const Real> p) {
    while (p.size() > 1 && p.back() == 0) p = p.first(p.size() - 1);
    roots_.clear();
    if (p.size() == 1) return roots_;
    // Only the terms that work against the slope can turn it.
    Real bend(0.0);
    for (std::size_t k = 2; k < p.size(); ++k)
      bend += larger<Real>(p[1] > 0 ? Real(-p[k]) : p[k], Real(0.0)) * static_cast<int>(k);
    if (bend < abs(p[1])) {
      if ((value_at(p, Real(1.0)) > 0) != (p[0] > 0)) add_root(p, Real(0.0), Real(1.0), p[0] > 0);
      return roots_;
    }
    bernstein_.convert(p, stack_);
    const std::size_t size = p.size();
    for (intervals_.emplace_back(Real(0.0), Real(1.0)); !intervals_.empty();) {
      const auto [low, high] = intervals_.back();
      const Real* b = &stack_[(intervals_.size() - 1) * size];
      std::size_t changes = 0;
      for (std::size_t k = 1; k < size; ++k) changes += (b[k] > 0) != (b[k - 1] > 0) ? 1 : 0;
      const Real middle = (low + high) / 2;
      if (changes > 1 && middle - low > epsilon<Real>() * high) {
        halve(size);
        intervals_.back() = {middle, high};
        intervals_.emplace_back(low, middle);
        continue;
      }
      if (changes % 2 == 1) add_root(p, low, high, b[0] > 0);
      intervals_.pop_back();
    }
    return roots_;
  }

 private:
  void add_root(std::span<const Real> p, const Real& low, const Real& high, bool falling) {
    roots_.push_back(polish_root(p, low, high, falling));
  }

  // De Casteljau's rule: the right half stays in place, and the left goes on top of it.
  void halve(std::size_t size) {
    stack_.resize((intervals_.size() + 1) * size);
    Real* right = &stack_[(intervals_.size() - 1) * size];
    for (std::size_t j = 0; j < size; ++j) {
      right[size + j] = right[0];
      for (std::size_t k = 0; k + j + 1 < size; ++k) right[k] = (right[k] + right[k + 1]) / 2;
    }
  }

  Bernstein<Real> bernstein_;
  std::vector<Real> stack_, roots_;
  std::vector<std::pair<Real, Real>> intervals_;
};

}  // namespace carom
