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

/// Whether a bound alone shows that p stays above zero, clear of its rounding.
template <class Real>
bool stays_positive(std::span<const Real> p) {
  Real fall(0.0);
  for (std::size_t k = 1; k < p.size(); ++k) fall += smaller(p[k], Real(0.0));
  return p[0] + fall * 1.0001 > 0;
}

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
