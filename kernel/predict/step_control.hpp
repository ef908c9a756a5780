#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "kernel/numeric/lanes.hpp"
#include "kernel/numeric/noisy.hpp"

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

  // The first term left out is some 40 times smaller than the last two.
  StepControl(const Number& tolerance, std::size_t order)
      : tolerance_(tolerance * 16.0), order_(order) {}

  /// The last terms of c must stay below the tolerance, times `slack`, of its first. `first` stands
  /// in for the size of c[0]. Says where it is the worst yet, of the lanes in which it `counts`.
  Mask bound_error(const Number* c, const Number& first, const Mask& counts, double slack = 1,
                   std::size_t missing_terms = 0) {
    const std::size_t last = order_ - missing_terms;
    const Number tail = abs(c[last]) + abs(c[last - 1]);
    Number head = (first + abs(c[1])) + (abs(c[2]) + abs(c[3]));
    for (std::size_t k = 4; k + 2 <= last && any(head == 0.0 && tail != 0.0); ++k)
      head = select(head == 0.0, Number(abs(c[k])), head);
    broken_ = broken_ || (counts && !is_finite(tail));
    const Number excess = tail / (head * slack + 0x1p-1010);  // Below this, rounding is absolute.
    const Mask worst = counts && head != 0.0 && excess > worst_;
    worst_ = select(worst, excess, worst_);
    return worst;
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
  [[nodiscard]] Mask exact() const { return worst_ == 0.0; }

  [[nodiscard]] Number reach() const {
    // The logarithm and the power are piecewise linear, and the same on every machine.
    const Number ratio =
        smaller(larger(Number(tolerance_ / select(exact(), tolerance_, worst_)), Number(1e-300)),
                Number(1e300));
    const Number room = bits_of(ratio) * 0x1p-52 - 1023.0;
    // A shorter step shrinks the head too, by up to its third power.
    const auto order = static_cast<double>(order_);
    const Number exponent = room * select(room < 0.0, Number(1 / (order - 4)), Number(1 / order));
    return select(exact(), limit_,
                  smaller(limit_, with_bits(Number((exponent + 1022.93) * 0x1p52))));
  }

 private:
  Number tolerance_;
  Number worst_ = Number(0.0);
  Number limit_ = Number(most_growth);
  Mask broken_{};
  std::size_t order_;
};

}  // namespace carom
