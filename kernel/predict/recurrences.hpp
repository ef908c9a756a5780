// Coefficient k of a product, a quotient or a function of Taylor series, from those before it.
//
// Orders go in pairs. An odd one also sums all that it can of the next, and leaves that in the
// next one's place. So each coefficient is loaded once for two products, and even orders have no
// loop.
#pragma once

#include <array>
#include <cstddef>

#include "kernel/numeric/noisy.hpp"

namespace carom {

/// What is particular to an order: the first two have no pair.
enum class Beat { first, second, odd, even };

/// For each of `b`, the sum of a[j] b[k - j] over 0 < j < k. `next` is where it keeps a part of
/// that for k + 1, at that index.
template <Beat beat, std::size_t N, class Number>
std::array<Number, N> inner_sums(const Number* a, const std::array<const Number*, N>& b,
                                 const std::array<Number*, N>& next, std::size_t k) {
  std::array<Number, N> sums;
  if constexpr (beat == Beat::odd) {
    std::array<Number, N> ahead;
    std::array<Number, N> last;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < N; ++i) {
      last[i] = b[i][k - 2];
      sums[i] = multiply_add(a[2], last[i], Number(a[1] * b[i][k - 1]));
      ahead[i] = a[2] * b[i][k - 1];
    }
    for (std::size_t j = 3; j < k; j += 2) {
      const Number first = a[j];
      const Number second = a[j + 1];
#pragma GCC unroll 2
      for (std::size_t i = 0; i < N; ++i) {
        const Number middle = b[i][k - j];
        ahead[i] = multiply_add(second, middle, multiply_add(first, last[i], ahead[i]));
        last[i] = b[i][k - j - 1];
        sums[i] = multiply_add(second, last[i], multiply_add(first, middle, sums[i]));
      }
    }
#pragma GCC unroll 2
    for (std::size_t i = 0; i < N; ++i) next[i][k + 1] = ahead[i];
  } else {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < N; ++i) {
      if constexpr (beat == Beat::first) sums[i] = Number(0.0);
      if constexpr (beat == Beat::second) sums[i] = a[1] * b[i][1];
      if constexpr (beat == Beat::even)
        sums[i] = multiply_add(a[k - 1], b[i][1], multiply_add(a[1], b[i][k - 1], next[i][k]));
    }
  }
  return sums;
}

/// `a_is_linear` says that a has no coefficient after a[1].
template <Beat beat, class Number>
Number inner_sum(const Number* a, const Number* b, Number* next, std::size_t k,
                 bool a_is_linear = false) {
  if (beat != Beat::first && a_is_linear) return a[1] * b[k - 1];
  return inner_sums<beat, 1, Number>(a, {b}, {next}, k)[0];
}

template <Beat beat, class Number>
void extend_product(Number* out, const Number* a, const Number* b, std::size_t k,
                    bool a_is_linear) {
  out[k] = multiply_add(a[k], b[0],
                        multiply_add(a[0], b[k], inner_sum<beat>(a, b, out, k, a_is_linear)));
}

template <Beat beat, class Number>
void extend_square(Number* out, const Number* a, std::size_t k) {
  Number half(0.0);
  if constexpr (beat == Beat::odd) {
    Number last = a[k - 1];
    Number ahead(0.0);
    half = a[1] * last;
    for (std::size_t j = 2; 2 * j < k; ++j) {
      ahead = multiply_add(a[j], last, ahead);
      last = a[k - j];
      half = multiply_add(a[j], last, half);
    }
    out[k + 1] = ahead;
  }
  if constexpr (beat == Beat::even) half = multiply_add(a[1], a[k - 1], out[k]);
  half = multiply_add(a[0], a[k], half);
  out[k] = beat == Beat::second || beat == Beat::even
               ? multiply_add(a[k / 2], a[k / 2], Number(half + half))
               : Number(half + half);
}

/// `own` is a row that the recurrence has to itself.
template <Beat beat, class Number>
void extend_quotient(Number* out, const Number* a, const Number* b, Number* own, std::size_t k) {
  if constexpr (beat == Beat::first) own[0] = Number(1.0) / b[0];
  const Number known = multiply_add(b[k], out[0], inner_sum<beat>(b, out, out, k));
  const Number result = (a[k] - known) * own[0];
  // A denominator that overflows leaves nothing of the quotient.
  const auto vanishes = abs(value_of(own[0])) < 1e-200 && abs(value_of(out[0])) < 1e-200;
  out[k] = select(vanishes, Number(0.0), result);
}

/// k, and its reciprocal.
template <class Number>
struct Order {
  Number whole, inverse;
};

template <Beat beat, class Number>
void extend_power(Number* out, const Number* a, const Number& exponent, Number* own, std::size_t k,
                  const Order<Number>& order, bool a_is_linear) {
  if constexpr (beat == Beat::first) own[0] = Number(1.0) / a[0];
  std::array<Number, 2> sums;
  if (beat != Beat::first && a_is_linear) {
    sums[0] = sums[1] = a[1] * out[k - 1];
  } else {
    sums = inner_sums<beat, 2, Number>(out, {own, a}, {own, out}, k);
  }
  own[k] = order.whole * a[k];
  const Number weighted = multiply_add(own[k], out[0], sums[0]);
  const Number plain = multiply_add(a[k], out[0], sums[1]);
  const Number result = ((exponent + Number(1.0)) * order.inverse * weighted - plain) * own[0];
  // A power of zero has a series only while its operand stays zero.
  const auto is_flat = value_of(out[0]) == 0.0;
  out[k] = result;
  if (!any(is_flat)) return;
  const Number flat =
      select(is_nothing(a[k]), out[k - 1], Number(std::numeric_limits<double>::quiet_NaN()));
  out[k] = select(is_flat, flat, result);
}

template <Beat beat, class Number>
void extend_turn(Number* sine, Number* cosine, const Number* a, Number* own, std::size_t k,
                 const Order<Number>& order, bool a_is_linear) {
  if (a_is_linear) {
    const Number rate = a[1] * order.inverse;
    const Number last = sine[k - 1];
    sine[k] = rate * cosine[k - 1];
    cosine[k] = -rate * last;
    return;
  }
  const auto sums = inner_sums<beat, 2, Number>(own, {cosine, sine}, {sine, cosine}, k);
  const Number newest = order.whole * a[k];
  own[k] = newest;
  sine[k] = multiply_add(newest, cosine[0], sums[0]) * order.inverse;
  cosine[k] = multiply_add(newest, sine[0], sums[1]) * -order.inverse;
}

/// Of a function whose derivative is `slope` a'.
template <Beat beat, class Number>
Number chain_term(const Number* a, const Number* slope, Number* own, std::size_t k,
                  const Order<Number>& order, bool a_is_linear) {
  if (a_is_linear) return a[1] * order.inverse * slope[k - 1];
  const Number sum = inner_sum<beat>(own, slope, own, k);
  own[k] = order.whole * a[k];
  return multiply_add(own[k], slope[0], sum) * order.inverse;
}

}  // namespace carom
