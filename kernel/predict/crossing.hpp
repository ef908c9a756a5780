// When a guard that is positive turns negative, given as a polynomial over a step.
#pragma once

#include <optional>

#include "kernel/predict/polynomial.hpp"

namespace carom {

template <class Real>
struct Crossing {
  Real at;
  /// False where the polynomial is too coarse to tell. A new one from `at` will be finer.
  bool certain = true;
};

/// Settles the usual cases, for a polynomial in each lane: no crossing, or one that is steep.
template <class Number>
class SimpleCrossing {
 public:
  /// What find() gives where p stays positive, and where only a CrossingFinder can tell.
  static constexpr double none = 2;
  static constexpr double unsettled = -1;

  /// p must start above `noise` and end beyond it, on either side, and also beyond `blur` times its
  /// size.
  Number find(std::span<const Number> p, const Number& noise, const Number& blur) {
    using Mask = MaskOf<Number>;
    bernstein_.convert(p, b_);
    const Number* b = b_.data();
    // The first guess is where the polygon of the coefficients crosses.
    Number above = b[0];
    Number below = b[0];
    Number place(0.0);
    Number lowest = b[0];
    Mask positive = b[0] > noise;
    Mask doubtful = !positive;
    for (std::size_t k = 1; k < p.size(); ++k) {
      const Mask now = b[k] > 0.0;
      doubtful = doubtful || (now && !positive);
      below = select(positive, b[k], below);
      above = select(now, b[k], above);
      place = select(now, Number(static_cast<double>(k)), place);
      lowest = smaller(lowest, b[k]);
      positive = now;
    }
    const Number margin = noise + size_at(p, Number(1.0)) * (epsilon<Number>() * 64.0 + blur);
    Number result = select(lowest > margin, Number(none), Number(unsettled));
    const Mask crosses = !doubtful && b[p.size() - 1] < -margin;
    if (!any(crosses)) return result;

    Number x = (place + above / (above - below)) / static_cast<double>(p.size() - 1);
    // Near the start, where that may be many times too far, the first three terms tell more.
    const Number root = sqrt(Number(p[1] * p[1] - p[0] * p[2] * 4.0));
    const Number early =
        select(p[1] < 0.0, Number(p[0] * 2.0 / (root - p[1])), Number((p[1] + root) / p[2] * -0.5));
    x = select(place < 2.0 && early > 0.0 && early < 0.125, early, x);
    Number slope(0.0);
    Mask open = crosses;
    for (int round = 0; round < 8 && any(open); ++round) {
      slope = select(open, slope_at(p, x), slope);
      const Number move = value_at(p, x) / slope;
      x = select(open, Number(x - move), x);
      open = open && !(abs(move) <= sqrt(epsilon<Number>()) * 0x1p-7 * x);
    }
    const Mask steep = size_at(p, x) <= x * slope * -256.0;
    return select(crosses && !open && steep && x > 0.0 && x <= 1.0, x, result);
  }

 private:
  Bernstein<Number> bernstein_;
  std::vector<Number> b_;
};

/// A guard crosses when it gets further below zero than its error. A dip that stays within the
/// error is a touch, so a double root is no crossing and a triple root is one.
template <class Real>
class CrossingFinder {
 public:
  /// `noise` is the error of p(0). Known roots at the start must have been set to exactly zero. A
  /// step shorter than `shortest` is of no use. With `from_root`, p(0) is zero by definition, and
  /// no dip is too shallow.
  std::optional<Crossing<Real>> find(std::span<const Real> p, const Real& noise,
                                     const Real& shortest, bool from_root = false) {
    if (p[0] < 0) return Crossing<Real>{Real(0.0)};
    std::size_t known = 0;
    while (known < p.size() && p[known] == 0) ++known;
    if (known == p.size()) return std::nullopt;
    const std::span<const Real> rest = p.subspan(known);  // Divides the known roots out.
    const Real rounding = 16 * epsilon<Real>();
    lower_.clear();
    for (const Real& c : rest) lower_.push_back(c - abs(c) * rounding);
    if (known == 0 && p[0] > 2 * noise) lower_[0] -= noise;

    edges_.assign(rest[0] < 0 ? 1 : 0, Real(0.0));
    for (const Real& edge : isolator_.sign_changes(lower_)) edges_.push_back(edge);
    for (std::size_t i = 0; i < edges_.size(); i += 2) {
      const Real& enters = edges_[i];
      const Real leaves = i + 1 < edges_.size() ? edges_[i + 1] : Real(1.0);
      const bool can_refine = enters > shortest && value_at(p, Real(enters / 2)) > 64 * noise;
      for (const double part : {0.5, 1.0, 0.25, 0.75, 0.0625}) {
        const Real x = enters + (leaves - enters) * part;
        if (value_at(p, x) >= -((from_root ? Real(0.0) : noise) + rounding * size_at(p, x)))
          continue;
        const Real root = value_at(rest, enters) <= 0 ? enters : polish_root(rest, enters, x, true);
        const bool steep = size_at(rest, root) <= 256 * root * abs(slope_at(rest, root));
        return steep || !can_refine ? Crossing<Real>{root} : Crossing<Real>{enters, false};
      }
      if (can_refine) return Crossing<Real>{enters, false};
    }
    return std::nullopt;
  }

 private:
  RootIsolator<Real> isolator_;
  std::vector<Real> lower_, edges_;
};

}  // namespace carom
