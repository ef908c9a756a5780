// A short, even chain needs no state but its gaps and their rates: the rest follows from its start.
// That is what lets it run on SIMD lanes, and a single run reads its result the same way.
#pragma once

#include <array>

#include "models/chain/engine/links.hpp"
#include "models/chain/parameters.hpp"

namespace carom::chain {

inline constexpr std::size_t most_short_spheres = 16;

/// Whether the shape of a chain suits the lanes. Its values must suit them too: ShortStart::even.
template <class Real, class Stored>
bool has_lane_shape(const Parameters<Real, Stored>& p) {
  // Between two walls the rates must sum to zero, which rounding would not keep.
  return p.n <= most_short_spheres && p.law == Law::newton && !(p.left && p.right);
}

/// Gap j lies after sphere j, counted from 1. Gaps 0 and n are those to the walls.
template <class Real>
class ShortStart {
 public:
  using PerSphere = std::array<Real, most_short_spheres>;

  template <class Stored>
  void set(const Parameters<Real, Stored>& p) {
    const Real zero(0.0);
    n = p.n;
    left = p.left.has_value();
    right = p.right.has_value();
    g_ = p.g;
    for_each_sphere(p, [&](std::size_t i, const Sphere<Real>& sphere) {
      x_[i] = sphere.x;
      v_[i] = sphere.v;
      mass[i] = sphere.mass;
      gap[i] = sphere.gap_before;
      rate[i] = i > 0 ? sphere.v - v_[i - 1] : sphere.v;
      if (i > 0) reach_[i] = p.reach(i - 1);
    });
    gap[0] = left ? *p.left : zero;
    gap[n] = right ? *p.right : zero;
    rate[n] = -v_[n - 1];
    Real beyond = zero;
    momentum_ = zero;
    for (std::size_t i = n; i-- > 0;) {
      mass_from_[i] = beyond = beyond + mass[i];
      momentum_ = momentum_ + mass[i] * v_[i];
    }
  }

  /// The rates hold a heavy sphere's velocity only to rounding of a light one's, which is too
  /// coarse when the masses differ widely.
  [[nodiscard]] auto even() const {
    Real lightest = mass[0];
    Real heaviest = mass[0];
    Real tightest = Real(0.0);
    for (std::size_t i = 1; i < n; ++i) {
      lightest = smaller(lightest, mass[i]);
      heaviest = larger(heaviest, mass[i]);
      tightest = smaller(tightest, gap[i]);
    }
    return heaviest <= lightest * Real(1024.0) && g_ == Real(0.0) && tightest == Real(0.0);
  }

  /// `rates(j)` is the rate of gap j now.
  template <class Rates>
  void velocities(const Rates& rates, PerSphere& v) const {
    Real velocity = left ? rates(0) : Real(0.0);
    if (right) {
      for (std::size_t j = n; j > 0; --j) velocity = sum_or_zero(velocity, -rates(j));
    } else if (!left) {
      Real relative(0.0);
      for (std::size_t j = 1; j < n; ++j) relative = relative + rates(j) * mass_from_[j];
      velocity = sum_or_zero(momentum_, -relative) / mass_from_[0];
    }
    v[0] = velocity = unless_unchanged(velocity, v_[0], velocity);
    for (std::size_t j = 1; j < n; ++j) {
      v[j] = velocity = unless_unchanged(velocity + rates(j), v_[j], rates(j));
    }
  }

  /// `gaps(j)` is gap j at the time t.
  template <class Gaps>
  void positions(const Gaps& gaps, const Real& t, PerSphere& x) const {
    Real shift = left ? gaps(0) - gap[0] : Real(0.0);
    if (right) {
      for (std::size_t j = n; j > 0; --j) shift = shift - (gaps(j) - gap[j]);
    } else if (!left) {
      Real relative(0.0);
      for (std::size_t j = 1; j < n; ++j) relative = relative + (gaps(j) - gap[j]) * mass_from_[j];
      shift = sum_or_zero(momentum_ * t, -relative) / mass_from_[0];
    }
    x[0] = x_[0] + shift;
    for (std::size_t j = 1; j < n; ++j) {
      x[j] = unless_unchanged(x[j - 1] + (reach_[j] + gaps(j)), x_[j], gaps(j));
    }
  }

  std::size_t n = 0;
  bool left = false;
  bool right = false;
  PerSphere mass;
  std::array<Real, most_short_spheres + 1> gap, rate;

 private:
  // A sphere that nothing has struck shows its own values, not the rounding of the sums.
  static Real unless_unchanged(const Real& value, const Real& initial, const Real& scale) {
    const auto unchanged = add_scaled(scale, value - initial, 0.125) == scale;
    if (any(unchanged)) [[unlikely]] {
      return select(unchanged, initial, value);
    }
    return value;
  }

  PerSphere x_, v_, reach_, mass_from_;
  Real momentum_, g_;
};

/// Sums energy and momentum over the spheres, in their order.
template <class Real>
struct Totals {
  void add(const Real& mass, const Real& v) {
    momentum = momentum + mass * v;
    energy = energy + mass * v * v * Real(0.5);
  }

  Real momentum = Real(0.0);
  Real energy = Real(0.0);
};

}  // namespace carom::chain
