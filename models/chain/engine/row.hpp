#pragma once

#include <cstdint>
#include <vector>

#include "kernel/laws/impact.hpp"
#include "models/chain/engine/midway.hpp"
#include "models/chain/start.hpp"

namespace carom::chain {

/// The spheres of a chain, and which of them are bonded. It keeps no clock.
///
/// Site s holds sphere s and the gap after it. Sites 0 and n + 1 hold the walls. A ring has none,
/// and its numbers go on round. Spheres that are bonded make one body, which lives in its last
/// site; the sites inside it are passed over.
///
/// The gaps and rates are the state that decides collisions. They are kept apart from positions and
/// velocities because they fall far below the rounding of those.
template <class Real>
class Row {
 public:
  using Fine = Unbounded<Real>;

  struct Site {
    Fine gap = Fine(1.0);
    Fine rate = Fine(0.0);
    Fine v = Fine(0.0);
    Real x = Real(0.0);      ///< Of a wall: the centre of a sphere that touches it.
    std::int32_t span = 0;   ///< To the other end of the body, in its first and last site.
    bool hit = false;        ///< Lately, for the watch on collapse.
    bool collapsed = false;  ///< Ever.
  };

  explicit Row(const Parameters<Real>& parameters)
      : p_(parameters),
        n_(static_cast<SiteIndex>(p_.n)),
        ring_(p_.ring),
        sites_(p_.n + 3),
        mass_(p_.n + 2, Real(0.0)),
        first_end_(ring_ ? 1 : 0) {
    for_each_sphere(
        p_,
        [&](std::size_t i, const Sphere<Real>& sphere) {
          sites_[i + 1].x = sphere.x;
          sites_[i + 1].v = Fine(sphere.v);
          mass_[i + 1] = sphere.mass;
        },
        [&](std::size_t j, const StartingGap<Real>& gap) {
          sites_[j].gap = Fine(gap.gap);
          sites_[j].rate = Fine(gap.rate);
        });
    if (p_.left) sites_[0].x = left_wall_ = sites_[1].x - *p_.left;
    if (p_.right) sites_[p_.n + 1].x = sites_[p_.n].x + *p_.right;
    if (ring_) length_ = length_of(p_);
  }

  [[nodiscard]] const Parameters<Real>& parameters() const { return p_; }
  [[nodiscard]] SiteIndex size() const { return n_; }
  [[nodiscard]] bool is_ring() const { return ring_; }
  /// Where the left wall is at rest.
  [[nodiscard]] const Real& left_wall() const { return left_wall_; }

  /// The number from 1 to n, on a ring.
  [[nodiscard]] SiteIndex wrapped(SiteIndex s) const {
    if (ring_ && (s < 1 || s > n_)) [[unlikely]] {
      return ((s - 1) % n_ + n_) % n_ + 1;
    }
    return s;
  }
  Site& operator[](SiteIndex s) { return sites_[wrapped(s)]; }
  const Site& operator[](SiteIndex s) const { return sites_[wrapped(s)]; }

  void prefetch(SiteIndex s) const {
    __builtin_prefetch(&sites_[s].span);
    __builtin_prefetch(&sites_[s]);
    __builtin_prefetch(&mass_[s]);
  }

  /// The bodies live in the sites from first_end(), by next(), up to last_site().
  [[nodiscard]] SiteIndex first_end() const { return first_end_; }
  [[nodiscard]] SiteIndex last_site() const { return ring_ ? n_ : n_ + 1; }

  /// Whether there is something on both sides of j.
  [[nodiscard]] bool is_gap(SiteIndex j) const {
    return ring_ || (j == 0 ? p_.left.has_value() : j < n_ || (j == n_ && p_.right.has_value()));
  }
  [[nodiscard]] bool is_wall_gap(SiteIndex j) const { return !ring_ && (j == 0 || j == n_); }
  /// The first site of the body that ends in j.
  [[nodiscard]] SiteIndex begin_of(SiteIndex j) const { return j + (*this)[j].span; }
  [[nodiscard]] SiteIndex next(SiteIndex j) const { return j + 1 + (*this)[j + 1].span; }
  /// There must be one: !fixed_before(j).
  [[nodiscard]] SiteIndex previous(SiteIndex j) const { return begin_of(j) - 1; }
  [[nodiscard]] bool fixed_before(SiteIndex j) const { return !ring_ && begin_of(j) == 0; }
  [[nodiscard]] bool fixed_after(SiteIndex j) const { return !ring_ && next(j) > n_; }
  /// Whether the gaps from `first` to `last` take up all the room that the spheres have.
  [[nodiscard]] bool encloses(SiteIndex first, SiteIndex last) const {
    return ring_ ? next(last) - first == n_ : fixed_before(first) && fixed_after(last);
  }

  /// The distance from x of site j to x of the next when gap j is closed.
  [[nodiscard]] Real reach(SiteIndex j) const {
    if (is_wall_gap(j)) return Real(0.0);
    const Real reach = p_.reach(wrapped(j) - 1);
    return wrapped(j) == n_ ? reach - length_ : reach;
  }
  [[nodiscard]] bool touching(SiteIndex j) const { return (*this)[j].gap == Fine(0.0); }
  [[nodiscard]] bool joined(SiteIndex j) const {
    return touching(j) && (*this)[j].rate == Fine(0.0);
  }

  [[nodiscard]] const Real& body_mass(SiteIndex end) const { return mass_[wrapped(end)]; }
  [[nodiscard]] Real sphere_mass(SiteIndex s) const {
    return wrapped(s) < 1 || wrapped(s) > n_ ? Real(0.0) : p_.mass_of(wrapped(s) - 1);
  }
  /// Whether a body on a ring holds both sphere n and sphere 1, and its mass from sphere 1 on.
  [[nodiscard]] bool seam_is_bonded() const { return ring_ && begin_of(first_end_) < 1; }
  [[nodiscard]] const Real& mass_past_seam() const { return mass_past_seam_; }

  [[nodiscard]] Shares<Real> shares(SiteIndex j) const {
    return shares_of(fixed_before(j), body_mass(j), fixed_after(j), body_mass(next(j)));
  }
  static Shares<Real> shares_of(bool first_fixed, const Real& first, bool second_fixed,
                                const Real& second) {
    if (first_fixed) return Shares<Real>::first_fixed();
    if (second_fixed) return Shares<Real>::second_fixed();
    return first == second ? Shares<Real>{Real(0.5), Real(0.5)}
                           : Shares<Real>::of_masses(first, second);
  }

  /// Makes one body of the two at gap j. They must be two.
  void bond(SiteIndex j) {
    const SiteIndex begin = begin_of(j);
    const SiteIndex end = next(j);
    if (ring_ && wrapped(j) == n_) {
      mass_past_seam_ = body_mass(end);
    } else if (wrapped(j) == first_end_) {
      mass_past_seam_ += body_mass(end);
      first_end_ = wrapped(end);
    }
    (*this)[begin].span = static_cast<std::int32_t>(end - begin);
    (*this)[end].span = static_cast<std::int32_t>(begin - end);
    mass_[wrapped(end)] += body_mass(j);
  }

  /// Undoes the bonds, from the body in site `first` to that in site `last`.
  void dissolve(SiteIndex first, SiteIndex last) {
    for (SiteIndex end = first; end <= last; end = next(end)) {
      if (end == first_end_) first_end_ = ring_ ? 1 : 0;
      for (SiteIndex s = end, begin = begin_of(end); s >= begin; --s) {
        Site& site = (*this)[s];
        site.span = 0;
        mass_[wrapped(s)] = sphere_mass(s);
        if (s == end) continue;
        site.v = (*this)[end].v;
        site.x = (*this)[s + 1].x - reach(s);
      }
    }
  }

 private:
  const Parameters<Real>& p_;
  SiteIndex n_;
  bool ring_;
  std::vector<Site> sites_;
  std::vector<Real> mass_;  // Of the body, in its last site.
  SiteIndex first_end_;
  Real left_wall_ = Real(0.0);
  Real length_ = Real(0.0);
  Real mass_past_seam_ = Real(0.0);
};

}  // namespace carom::chain
