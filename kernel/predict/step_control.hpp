#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "kernel/numeric/noisy.hpp"

namespace carom {

/// The order at which a Taylor step is cheapest for a relative error of 2^-bits.
inline std::size_t taylor_order(double bits) {
  return std::max<std::size_t>(8, static_cast<std::size_t>(bits * 0.3466 + 2.9));
}

/// Finds how far a set of series can be trusted, as a multiple of the step that scales them.
/// Each is measured against itself, so there is no absolute tolerance.
template <class Real>
class StepControl {
 public:
  static constexpr double most_growth = 16;

  // The first term left out is some 40 times smaller than the last two.
  explicit StepControl(const Real& tolerance) : tolerance_(tolerance * 16) {}

  /// Its last terms must stay below the tolerance times `slack`. Says whether it is the worst yet.
  bool bound_error(std::span<const Real> c, double slack = 1) {
    const std::size_t order = c.size() - 1;
    const Real tail = abs(c[order]) + abs(c[order - 1]);
    if (tail == 0) return false;
    finite_ = finite_ && is_finite(tail);
    Real head = abs(c[0]) + abs(c[1]) + abs(c[2]) + abs(c[3]);
    for (std::size_t k = 4; head == 0 && k + 2 <= order; ++k) head = abs(c[k]);
    if (head == 0) return false;
    const Real excess = tail / (head * slack + 0x1p-1010);  // Below this, rounding is absolute.
    order_ = order;
    if (!(excess > worst_)) return false;
    worst_ = excess;
    return true;
  }

  /// The operand of an exponential must not come much nearer to zero: from far away, the series of
  /// a pulse or a sharp step shows nothing of it.
  void bound_approach(std::span<const Real> c) {
    const Real distance = abs(c[0]);
    if (!(distance > 8)) return;
    for (; limit_ > 0; limit_ /= 2) {
      Real approach(0.0);
      for (std::size_t k = c.size(); k-- > 1;) {
        approach = (approach + larger<Real>(c[0] > 0 ? Real(-c[k]) : c[k], Real(0.0))) * limit_;
      }
      if (!(approach > larger<Real>(Real(4.0), distance / 4))) return;
    }
  }

  [[nodiscard]] bool finite() const { return finite_; }
  /// Whether every series ended before its last terms.
  [[nodiscard]] bool exact() const { return worst_ == 0; }

  [[nodiscard]] double reach() const {
    if (worst_ == 0) return limit_;
    // A shorter step shrinks the head too, by up to its third power.
    const double room =
        rough_log2(std::clamp(static_cast<double>(tolerance_ / worst_), 1e-300, 1e300));
    return std::min(limit_, rough_exp2(room / static_cast<double>(room < 0 ? order_ - 4 : order_)));
  }

 private:
  // Piecewise linear, and the same on every machine.
  static double rough_log2(double x) {
    return static_cast<double>(std::bit_cast<std::int64_t>(x)) * 0x1p-52 - 1023;
  }
  static double rough_exp2(double x) {
    return std::bit_cast<double>(static_cast<std::int64_t>((x + 1022.93) * 0x1p52));
  }

  Real tolerance_;
  Real worst_ = Real(0.0);
  double limit_ = most_growth;
  std::size_t order_ = 0;
  bool finite_ = true;
};

}  // namespace carom
