#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "kernel/numeric/lanes.hpp"
#include "kernel/numeric/noisy.hpp"
#include "kernel/numeric/tolerances.hpp"

namespace carom {

/// The order at which a Taylor step is cheapest for a relative error of 2^-bits.
inline std::size_t taylor_order(double bits) {
  return std::max<std::size_t>(8, static_cast<std::size_t>(bits * 0.3466 + 2.9));
}

/// The bits of a double, read as a whole number.
template <class Real>
Real bits_of(const Real& number) {
  return Real(static_cast<double>(std::bit_cast<std::int64_t>(static_cast<double>(number))));
}

template <class Real>
Real with_bits(const Real& bits) {
  return Real(std::bit_cast<double>(static_cast<std::int64_t>(static_cast<double>(bits))));
}

/// Finds how far a set of series can be trusted, as a multiple of the step that scales them.
/// Each is measured against itself, so there is no absolute tolerance.
template <class Number>
class StepControl {
 public:
  using Mask = MaskOf<Number>;
  static constexpr double most_growth = 16;

  // The first term left out is some 40 times smaller than the last two, and so below rounding.
  // Followed to the end on their way through zero, `high_powers` would freeze the states.
  StepControl(const Number& tolerance, std::size_t order, bool high_powers = false)
      : tolerance_(tolerance * 6.0),
        order_(order),
        floor_(high_powers ? tolerance::smallest_checked : tolerance::smallest_exact) {}

  /// The last two terms of a state must stay below the tolerance of its first. Says where it is the
  /// worst yet, of the lanes in which it `counts`.
  Mask bound_error(const Number* c, const Mask& counts) {
    return weigh(tail_of(c, order_), head_of(c, abs(c[0]), Number(1.0)), counts, underflow);
  }

  /// The same for one that is known only to within `noise`.
  Mask bound_error(const Number* c, const Number& noise, const Mask& counts) {
    const Number first = abs(c[0]) + noise / (epsilon<Number>() * 8.0);
    return weigh(tail_of(c, order_), head_of(c, first, Number(1.0)), counts, underflow);
  }

  /// The same for a formula that starts with `value`, and goes on as `factor` times c.
  void bound_error(const Number& value, const Number& factor, const Number* c, const Mask& counts) {
    weigh(tail_of(c, order_) * abs(factor), head_of(c, abs(value), abs(factor)), counts, floor_);
  }

  /// The same for a part of a formula, which only warns of a singularity. It lacks the last order.
  void bound_warning(const Number* c, const Mask& counts) {
    weigh(tail_of(c, order_ - 1), head_of(c, abs(c[0]), Number(1.0)) * tolerance::warning_series,
          counts, floor_);
  }

  /// The operand of an exponential must not come much nearer to zero: from far away, the series of
  /// a pulse or a sharp step shows nothing of it.
  void bound_approach(const Number* c) {
    const Number distance = abs(c[0]);
    for (Mask open = distance > 8.0 && limit_ > 0.0; any(open);) {
      Number approach(0.0);
      for (std::size_t k = order_; k > 0; --k)
        approach =
            (approach + larger(select(c[0] > 0.0, Number(-c[k]), c[k]), Number(0.0))) * limit_;
      open = open && approach > larger(Number(4.0), Number(distance / 4.0));
      limit_ = select(open, Number(limit_ / 2.0), limit_);
    }
  }

  /// Where a series is not finite.
  [[nodiscard]] const Mask& broken() const { return broken_; }
  /// Whether every series ended before its last terms.
  [[nodiscard]] Mask exact() const { return !has_tail_; }

  [[nodiscard]] Number reach() const {
    const Mask is_free = worst_ == 0.0;
    // The logarithm and the power are piecewise linear, and the same on every machine.
    const Number ratio =
        smaller(larger(Number(tolerance_ / select(is_free, tolerance_, worst_)), Number(1e-300)),
                Number(1e300));
    const Number room = bits_of(ratio) * 0x1p-52 - 1023.0;
    // A shorter step shrinks the head too, by up to its third power.
    const auto order = static_cast<double>(order_);
    const Number exponent = room * select(room < 0.0, Number(1 / (order - 4)), Number(1 / order));
    return select(is_free, limit_,
                  smaller(limit_, with_bits(Number((exponent + 1022.93) * 0x1p52))));
  }

 private:
  // A multiprecision state keeps its digits however small it gets.
  static constexpr double underflow =
      std::is_same_v<ScalarOf<Number>, double> ? tolerance::smallest_exact : 0;

  static Number tail_of(const Number* c, std::size_t last) {
    return abs(c[last]) + abs(c[last - 1]);
  }

  static Number head_of(const Number* c, const Number& first, const Number& weight) {
    return multiply_add(weight, Number(abs(c[1]) + abs(c[2]) + abs(c[3])), first);
  }

  // A series with no head may be what rounding has left of terms that cancel. It sets no bound, so
  // the step must be checked.
  Mask weigh(const Number& tail, const Number& head, const Mask& counts, double floor) {
    has_tail_ = has_tail_ || (counts && tail != 0.0);
    broken_ = broken_ || (counts && !is_finite(tail));
    const Number allowed = head + floor;
    const Mask worst = counts && head != 0.0 && tail > worst_ * allowed;
    if (any(worst)) worst_ = select(worst, Number(tail / allowed), worst_);
    return worst;
  }

  Number tolerance_;
  Number worst_ = Number(0.0);
  Number limit_ = Number(most_growth);
  Mask broken_{}, has_tail_{};
  std::size_t order_;
  double floor_;  // Of formulas.
};

}  // namespace carom
