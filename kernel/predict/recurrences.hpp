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
class InnerSums {
 public:
  InnerSums(const Number* a, const std::array<const Number*, N>& b, Number* carry, std::size_t k)
      : carry_(carry) {
    CAROM_EACH_SUM {
      if constexpr (beat == Beat::first) sums_[i] = Number(0.0);
      if constexpr (beat == Beat::second) sums_[i] = a[1] * b[i][1];
      if constexpr (beat == Beat::even) sums_[i] = carry[i];
    }
    if constexpr (beat == Beat::odd) {
      if (k > 3) [[likely]] {
        add_older_terms(a, b, k);
      } else {
        CAROM_EACH_SUM sums_[i] = ahead_[i] = Number(0.0);
      }
      a_first_ = a[1];
      CAROM_EACH_SUM {
        b_first_[i] = b[i][1];
        ahead_[i] = multiply_add(a[2], b[i][k - 1], ahead_[i]);
        sums_[i] =
            multiply_add(a[k - 1], b_first_[i], multiply_add(a_first_, b[i][k - 1], sums_[i]));
      }
    }
  }

  const Number& operator[](std::size_t i) const { return sums_[i]; }

  /// Call with a[k] and each b[k], once they are known.
  void carry_on(const Number& a_newest, const std::array<Number, N>& b_newest) const {
    if constexpr (beat == Beat::odd) {
      CAROM_EACH_SUM carry_[i] =
          multiply_add(a_newest, b_first_[i], multiply_add(a_first_, b_newest[i], ahead_[i]));
    }
  }

 private:
  void add_older_terms(const Number* a, const std::array<const Number*, N>& b, std::size_t k) {
    std::array<Number, N> last;
    CAROM_EACH_SUM {
      last[i] = b[i][k - 2];
      sums_[i] = a[2] * last[i];
      ahead_[i] = a[k - 1] * b[i][2];
    }
    for (std::size_t j = 3; j + 2 < k; j += 2) {
      const Number first = a[j];
      const Number second = a[j + 1];
      CAROM_EACH_SUM {
        const Number middle = b[i][k - j];
        ahead_[i] = multiply_add(second, middle, multiply_add(first, last[i], ahead_[i]));
        last[i] = b[i][k - j - 1];
        sums_[i] = multiply_add(second, last[i], multiply_add(first, middle, sums_[i]));
      }
    }
    CAROM_EACH_SUM {
      sums_[i] = multiply_add(a[k - 2], b[i][2], sums_[i]);
      ahead_[i] = multiply_add(a[k - 2], last[i], ahead_[i]);
    }
  }

  Number* carry_;
  std::array<Number, N> sums_, ahead_, b_first_;
  Number a_first_;
};

#undef CAROM_EACH_SUM

/// `a_is_linear` says that a has no coefficient after a[1].
template <Beat beat, class Number>
Number product_term(const Number* a, const Number* b, Number* carry, std::size_t k,
                    bool a_is_linear) {
  if (beat != Beat::first && a_is_linear) [[unlikely]]
    return multiply_add(a[0], b[k], Number(a[1] * b[k - 1]));
  const InnerSums<beat, 1, Number> inner(a, {b}, carry, k);
  Number result = multiply_add(a[k], b[0], multiply_add(a[0], b[k], inner[0]));
  inner.carry_on(a[k], {b[k]});
  return result;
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
    const Number newest = a[k];
    *carry = multiply_add(a[1], newest, ahead);
    half = multiply_add(a[0], newest, half);
    return half + half;
  }
  if constexpr (beat == Beat::even) half = *carry;
  half = multiply_add(a[0], a[k], half);
  if constexpr (beat == Beat::first) return half + half;
  return multiply_add(a[k / 2], a[k / 2], Number(half + half));
}

/// `own` is three numbers that the recurrence has to itself.
template <Beat beat, class Number>
Number quotient_term(const Number* out, const Number& numerator, const Number* b, Number* own,
                     std::size_t k) {
  if constexpr (beat == Beat::first) own[1] = Number(1.0) / b[0];
  const InnerSums<beat, 1, Number> inner(b, {out}, own, k);
  const Number known = multiply_add(b[k], out[0], inner[0]);
  Number result = (numerator - known) * own[1];
  // A denominator that overflows leaves nothing of the quotient.
  const auto overflows = !is_finite(value_of(result));
  if (any(overflows)) [[unlikely]]
    result = select(overflows && abs(value_of(own[1])) < 1e-200, Number(0.0), result);
  inner.carry_on(b[k], {result});
  return result;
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
  const Number newest = order.whole * a[k];
  const auto complete = [&](const Number& weighted_sum, const Number& plain_sum) {
    const Number weight = (exponent + Number(1.0)) * order.inverse;
    return Number(multiply_add(weight, multiply_add(newest, out[0], weighted_sum),
                               Number(-multiply_add(a[k], out[0], plain_sum))) *
                  own[2]);
  };
  Number result;
  if (beat != Beat::first && a_is_linear) {
    result = complete(a[1] * out[k - 1], a[1] * out[k - 1]);
  } else {
    const InnerSums<beat, 2, Number> inner(out, {weighted, a}, own, k);
    result = complete(inner[0], inner[1]);
    inner.carry_on(result, {newest, a[k]});
    weighted[k] = newest;
  }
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
  const InnerSums<beat, 2, Number> inner(weighted, {cosine, sine}, carry, k);
  const Number newest = order.whole * a[k];
  const Number up = multiply_add(newest, cosine[0], inner[0]) * order.inverse;
  const Number down = multiply_add(newest, sine[0], inner[1]) * -order.inverse;
  inner.carry_on(newest, {down, up});
  weighted[k] = newest;
  sine[k] = up;
  cosine[k] = down;
}

/// Coefficient k + 1 of the sine and cosine of an angle that turns at `rate`. `scale` is the step
/// over k + 1.
template <Beat beat, class Number>
void extend_spin(Number* sine, Number* cosine, const Number* rate, Number* carry, std::size_t k,
                 const Number& scale) {
  const InnerSums<beat, 2, Number> inner(rate, {cosine, sine}, carry, k);
  const Number up =
      multiply_add(rate[k], cosine[0], multiply_add(rate[0], cosine[k], inner[0])) * scale;
  const Number down =
      multiply_add(rate[k], sine[0], multiply_add(rate[0], sine[k], inner[1])) * -scale;
  inner.carry_on(rate[k], {cosine[k], sine[k]});
  cosine[k + 1] = down;
  sine[k + 1] = up;
}

/// Of a function whose derivative is `slope` a'.
template <Beat beat, class Number>
Number chain_term(const Number* a, const Number* slope, Number* weighted, Number* carry,
                  std::size_t k, const Order<Number>& order, bool a_is_linear) {
  if (a_is_linear) return a[1] * order.inverse * slope[k - 1];
  const InnerSums<beat, 1, Number> inner(weighted, {slope}, carry, k);
  const Number newest = order.whole * a[k];
  // The slope's coefficient k comes after this one, so the carry lacks its term.
  const Number sum =
      beat == Beat::even ? multiply_add(weighted[1], slope[k - 1], inner[0]) : inner[0];
  inner.carry_on(newest, {Number(0.0)});
  weighted[k] = newest;
  return multiply_add(newest, slope[0], sum) * order.inverse;
}

}  // namespace carom
