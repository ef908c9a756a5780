// Coefficient k of a product, a quotient or a function of Taylor series, from those before it.
//
// Loads set the pace, so orders go in pairs. An odd one also sums all that it can of the next, and
// leaves that in a `carry`. Each coefficient is then loaded once for two products, and even orders
// have no loop. The newest coefficients come last in each sum, so that the rest need not wait.
#pragma once

#include <array>
#include <cstddef>

#include "kernel/numeric/noisy.hpp"

namespace carom {

/// What is particular to an order: the first two have no pair.
enum class Beat { first, second, odd, even };

#define CAROM_EACH_SUM _Pragma("GCC unroll 2") for (std::size_t i = 0; i < N; ++i)

/// For each of `b`, the sum of a[j] b[k - j] over 0 < j < k. Each has a carry.
template <Beat beat, std::size_t N, class Number>
std::array<Number, N> inner_sums(const Number* a, const std::array<const Number*, N>& b,
                                 Number* carry, std::size_t k) {
  std::array<Number, N> sums;
  CAROM_EACH_SUM {
    if constexpr (beat == Beat::first || beat == Beat::odd) sums[i] = Number(0.0);
    if constexpr (beat == Beat::second) sums[i] = a[1] * b[i][1];
    if constexpr (beat == Beat::even) sums[i] = carry[i];
  }
  if constexpr (beat == Beat::odd) {
    std::array<Number, N> ahead = sums;
    if (k > 3) {
      std::array<Number, N> last;
      CAROM_EACH_SUM {
        last[i] = b[i][k - 2];
        sums[i] = a[2] * last[i];
      }
      for (std::size_t j = 3; j + 2 < k; j += 2) {
        const Number first = a[j];
        const Number second = a[j + 1];
        CAROM_EACH_SUM {
          const Number middle = b[i][k - j];
          ahead[i] = multiply_add(second, middle, multiply_add(first, last[i], ahead[i]));
          last[i] = b[i][k - j - 1];
          sums[i] = multiply_add(second, last[i], multiply_add(first, middle, sums[i]));
        }
      }
      CAROM_EACH_SUM {
        sums[i] = multiply_add(a[k - 2], b[i][2], sums[i]);
        ahead[i] = multiply_add(a[k - 1], b[i][2], multiply_add(a[k - 2], last[i], ahead[i]));
      }
    }
    CAROM_EACH_SUM ahead[i] = multiply_add(a[2], b[i][k - 1], ahead[i]);
    CAROM_EACH_SUM sums[i] =
        multiply_add(a[k - 1], b[i][1], multiply_add(a[1], b[i][k - 1], sums[i]));
    CAROM_EACH_SUM carry[i] = ahead[i];
  }
  if constexpr (beat == Beat::even) {
    CAROM_EACH_SUM sums[i] =
        multiply_add(a[k - 1], b[i][1], multiply_add(a[1], b[i][k - 1], sums[i]));
  }
  return sums;
}

#undef CAROM_EACH_SUM

/// `a_is_linear` says that a has no coefficient after a[1].
template <Beat beat, class Number>
Number inner_sum(const Number* a, const Number* b, Number* carry, std::size_t k,
                 bool a_is_linear = false) {
  if (beat != Beat::first && a_is_linear) return a[1] * b[k - 1];
  return inner_sums<beat, 1, Number>(a, {b}, carry, k)[0];
}

template <Beat beat, class Number>
Number product_term(const Number* a, const Number* b, Number* carry, std::size_t k,
                    bool a_is_linear) {
  return multiply_add(a[k], b[0],
                      multiply_add(a[0], b[k], inner_sum<beat>(a, b, carry, k, a_is_linear)));
}

template <Beat beat, class Number>
Number square_term(const Number* a, Number* carry, std::size_t k) {
  Number half(0.0);
  if constexpr (beat == Beat::odd) {
    Number last = a[(k + 1) / 2];
    Number ahead(0.0);
    for (std::size_t j = k / 2; j > 1; --j) {
      half = multiply_add(a[j], last, half);
      last = a[k + 1 - j];
      ahead = multiply_add(a[j], last, ahead);
    }
    half = multiply_add(a[1], last, half);
    *carry = ahead;
  }
  if constexpr (beat == Beat::even) half = multiply_add(a[1], a[k - 1], *carry);
  half = multiply_add(a[0], a[k], half);
  if constexpr (beat == Beat::first || beat == Beat::odd) return half + half;
  return multiply_add(a[k / 2], a[k / 2], Number(half + half));
}

/// `own` is three numbers that the recurrence has to itself.
template <Beat beat, class Number>
Number quotient_term(const Number* out, const Number& numerator, const Number* b, Number* own,
                     std::size_t k) {
  if constexpr (beat == Beat::first) {
    // A denominator that overflows leaves nothing of the quotient.
    const auto vanishes = abs(value_of(b[0])) > 1e200 && abs(value_of(out[0])) < 1e-200;
    own[1] = select(vanishes, Number(0.0), Number(Number(1.0) / b[0]));
  }
  const Number known = multiply_add(b[k], out[0], inner_sum<beat>(b, out, own, k));
  return select(value_of(own[1]) == 0.0, own[1], Number((numerator - known) * own[1]));
}

/// k, and its reciprocal.
template <class Number>
struct Order {
  Number whole, inverse;
};

/// In this and the following, `weighted` is a row for k a[k].
template <Beat beat, class Number>
Number power_term(const Number* out, const Number* a, const Number& exponent, Number* weighted,
                  Number* own, std::size_t k, const Order<Number>& order, bool a_is_linear) {
  if constexpr (beat == Beat::first) own[2] = Number(1.0) / a[0];
  std::array<Number, 2> sums;
  if (beat != Beat::first && a_is_linear) {
    sums[0] = sums[1] = a[1] * out[k - 1];
  } else {
    sums = inner_sums<beat, 2, Number>(out, {weighted, a}, own, k);
  }
  const Number newest = weighted[k] = order.whole * a[k];
  const Number plain = multiply_add(a[k], out[0], sums[1]);
  const Number result = multiply_add(Number((exponent + Number(1.0)) * order.inverse),
                                     multiply_add(newest, out[0], sums[0]), Number(-plain)) *
                        own[2];
  // A power of zero has a series only while its operand stays zero.
  const auto is_flat = value_of(out[0]) == 0.0;
  if (!any(is_flat)) return result;
  return select(
      is_flat,
      select(is_nothing(a[k]), out[k - 1], Number(std::numeric_limits<double>::quiet_NaN())),
      result);
}

template <Beat beat, class Number>
void extend_turn(Number* sine, Number* cosine, const Number* a, Number* weighted, Number* carry,
                 std::size_t k, const Order<Number>& order, bool a_is_linear) {
  if (a_is_linear) {
    const Number rate = a[1] * order.inverse;
    const Number last = sine[k - 1];
    sine[k] = rate * cosine[k - 1];
    cosine[k] = -rate * last;
    return;
  }
  const auto sums = inner_sums<beat, 2, Number>(weighted, {cosine, sine}, carry, k);
  const Number newest = weighted[k] = order.whole * a[k];
  const Number up = multiply_add(newest, cosine[0], sums[0]) * order.inverse;
  cosine[k] = multiply_add(newest, sine[0], sums[1]) * -order.inverse;
  sine[k] = up;
}

/// Coefficient k + 1 of the sine and cosine of an angle that turns at `rate`. `scale` is the step
/// over k + 1.
template <Beat beat, class Number>
void extend_spin(Number* sine, Number* cosine, const Number* rate, Number* carry, std::size_t k,
                 const Number& scale) {
  const auto sums = inner_sums<beat, 2, Number>(rate, {cosine, sine}, carry, k);
  const Number up =
      multiply_add(rate[k], cosine[0], multiply_add(rate[0], cosine[k], sums[0])) * scale;
  cosine[k + 1] = multiply_add(rate[k], sine[0], multiply_add(rate[0], sine[k], sums[1])) * -scale;
  sine[k + 1] = up;
}

/// Of a function whose derivative is `slope` a'.
template <Beat beat, class Number>
Number chain_term(const Number* a, const Number* slope, Number* weighted, Number* carry,
                  std::size_t k, const Order<Number>& order, bool a_is_linear) {
  if (a_is_linear) return a[1] * order.inverse * slope[k - 1];
  const Number sum = inner_sum<beat>(weighted, slope, carry, k);
  const Number newest = weighted[k] = order.whole * a[k];
  return multiply_add(newest, slope[0], sum) * order.inverse;
}

}  // namespace carom
