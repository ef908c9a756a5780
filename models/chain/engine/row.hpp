#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/laws/impact.hpp"
#include "kernel/laws/restitution.hpp"
#include "kernel/numeric/wide.hpp"
#include "kernel/predict/closed_form.hpp"
#include "kernel/schedule/time.hpp"
#include "models/chain/parameters.hpp"

namespace carom::chain {

/// The state of a chain, and what an impact does to it. It keeps no clock.
///
/// Site s holds sphere s and the gap after it. Sites 0 and n + 1 hold the walls. Spheres that are
/// bonded make one body, which lives in its last site; the sites inside it are passed over.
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
    Real x = Real(0.0);           ///< Of a wall: the centre of a sphere that touches it.
    std::uint32_t other_end = 0;  ///< Of the body, in its first and last site.
    bool hit = false;             ///< Lately, for the watch on collapse.
    bool collapsed = false;       ///< Ever.
  };

  /// Without `tracked`, positions and velocities are left to ShortStart.
  Row(const Parameters<Real>& parameters, bool tracked)
      : p_(parameters),
        n_(p_.n),
        sites_(n_ + 3),
        mass_(n_ + 2, Real(0.0)),
        gravity_(p_.g),
        // Viscoelastic bounces die away as a power, so each further digit would cost twice the
        // work.
        resolution_(p_.law == Law::viscoelastic ? Real(epsilon<double>()) : epsilon<Real>()),
        tracked_(tracked),
        falling_(p_.g > 0),
        lasting_bonds_(p_.e == 0 || p_.law == Law::cluster) {
    for (std::size_t s = 0; s < sites_.size(); ++s) set_other_end(s, s);
    for_each_sphere(p_, [&](std::size_t i, const Sphere<Real>& sphere) {
      sites_[i + 1].x = sphere.x;
      sites_[i + 1].v = Fine(sphere.v);
      mass_[i + 1] = sphere.mass;
      if (i > 0) sites_[i].gap = Fine(sphere.gap_before);
    });
    if (p_.left) {
      sites_[0].gap = Fine(*p_.left);
      sites_[0].x = sites_[1].x - *p_.left;
    }
    if (p_.right) {
      sites_[n_].gap = Fine(*p_.right);
      sites_[n_ + 1].x = sites_[n_].x + *p_.right;
    }
    for (std::size_t j = 0; j <= n_; ++j) {
      if (is_gap(j)) sites_[j].rate = sites_[j + 1].v - sites_[j].v;
    }
    if (p_.law == Law::tc) last_collision_.assign(n_ + 2, Time<Real>(Real(-2.0 * *p_.tc)));
    for (std::size_t j = 1; j < n_; ++j) bond_if_joined(j);
    while (rests_on_support()) raise_support();
  }

  [[nodiscard]] const Parameters<Real>& parameters() const { return p_; }
  [[nodiscard]] std::size_t size() const { return n_; }
  [[nodiscard]] bool tracked() const { return tracked_; }
  Site& operator[](std::size_t s) { return sites_[s]; }
  const Site& operator[](std::size_t s) const { return sites_[s]; }

  void prefetch(std::size_t s) const {
    __builtin_prefetch(&sites_[s].other_end);
    __builtin_prefetch(&sites_[s]);
    __builtin_prefetch(&mass_[s]);
  }

  /// Flights below this part of the clock's reading take no time.
  [[nodiscard]] const Real& resolution() const { return resolution_; }

  /// Whether there is something on both sides of j.
  [[nodiscard]] bool is_gap(std::size_t j) const {
    return j == 0 ? p_.left.has_value() : j < n_ || (j == n_ && p_.right.has_value());
  }
  [[nodiscard]] bool is_wall_gap(std::size_t j) const { return j == 0 || j == n_; }
  [[nodiscard]] bool fixed_before(std::size_t j) const { return sites_[j].other_end == 0; }
  [[nodiscard]] bool fixed_after(std::size_t j) const { return next(j) > n_; }
  [[nodiscard]] std::size_t next(std::size_t j) const { return sites_[j + 1].other_end; }
  /// There must be one: !fixed_before(j).
  [[nodiscard]] std::size_t previous(std::size_t j) const { return sites_[j].other_end - 1; }
  /// The distance from x of site j to x of the next when gap j is closed.
  [[nodiscard]] Real reach(std::size_t j) const {
    return is_wall_gap(j) ? Real(0.0) : p_.reach(j - 1);
  }
  [[nodiscard]] bool touching(std::size_t j) const { return sites_[j].gap == Fine(0.0); }

  // Gravity pulls every body alike, so it acts only on the gap above the resting pile (`support`)
  // and on the gap to the right wall.
  [[nodiscard]] bool falling() const { return falling_; }
  [[nodiscard]] const Fine& gravity() const { return gravity_; }
  [[nodiscard]] std::size_t support() const { return support_; }
  [[nodiscard]] bool accelerates(std::size_t j) const {
    return falling_ && support_ < n_ && (j == support_ || j == n_) && is_gap(j);
  }
  [[nodiscard]] Fine acceleration(std::size_t j) const { return j == n_ ? gravity_ : -gravity_; }
  [[nodiscard]] bool rests_on_support() const {
    return falling_ && support_ < n_ && is_gap(support_) && joined(support_);
  }
  void raise_support() {
    support_ = next(support_);
    sites_[support_].v = Fine(0.0);
  }

  [[nodiscard]] std::optional<Fine> flight(std::size_t j) const {
    const Site& site = sites_[j];
    if (accelerates(j)) return quadratic_collision_time(site.gap, site.rate, acceleration(j));
    return linear_collision_time(site.gap, site.rate);
  }

  /// Moves `site`, which is site s or a copy of it, on by `time`.
  void advance(Site& site, std::size_t s, const Fine& time) const {
    if (accelerates(s)) {
      const Fine gained = acceleration(s) * time;
      site.gap = moved_gap(site.gap, time * add_scaled(site.rate, gained, 0.5));
      site.rate = site.rate + gained;
    } else {
      site.gap = moved_gap(site.gap, time * site.rate);
    }
    if (!tracked_) return;
    if (falling_ && s > support_ && s <= n_) {
      const Fine gained = -gravity_ * time;
      site.x += static_cast<Real>(time * add_scaled(site.v, gained, 0.5));
      site.v = site.v + gained;
    } else {
      site.x += static_cast<Real>(time * site.v);
    }
  }

  [[nodiscard]] Shares<Real> shares(std::size_t j) const {
    return shares_of(fixed_before(j), mass_[j], fixed_after(j), mass_[next(j)]);
  }

  /// The restitution between the two bodies at gap j. Zero or less means that they join.
  [[nodiscard]] Real restitution(std::size_t j, const Fine& speed, const Time<Real>& now) const {
    Real e = law(j, speed, now);
    if (!passing_bonds_ || (sites_[j].other_end == j && next(j) == j + 1)) return e;
    // A group that has just collapsed collapses again when its end sphere is struck, so the whole
    // group shares the impulse that this one sphere takes.
    const Real first = j > 0 ? p_.mass_of(j - 1) : Real(0.0);
    const Real second = j < n_ ? p_.mass_of(j) : Real(0.0);
    const Shares<Real> ends = shares_of(j == 0, first, j == n_, second);
    const Real reduced = j > 0 ? first * ends.first : second;
    const Real whole = fixed_before(j) ? mass_[next(j)] : mass_[j] * shares(j).first;
    return (1 + e) * reduced / whole - 1;
  }

  /// The collision at gap j, which is closed. Returns whether it made a bond.
  bool collide(std::size_t j, const Time<Real>& now) {
    Site& site = sites_[j];
    site.gap = Fine(0.0);
    site.rate = smaller(site.rate, Fine(0.0));  // Rounding can turn a graze.
    const Real e = restitution(j, -site.rate, now);
    if (p_.law == Law::tc) last_collision_[j] = last_collision_[next(j)] = now;
    const bool into_group = passing_bonds_ && (site.other_end != j || next(j) != j + 1);
    if (e <= 0 && (into_group || (lasting_bonds_ && !is_wall_gap(j)))) {
      join(j);
      return true;
    }
    strike(j, e);
    if (p_.law != Law::cluster) return false;
    const bool bonded_after = !fixed_after(j) && bond_if_joined(next(j));
    return (!fixed_before(j) && bond_if_joined(previous(j))) || bonded_after;
  }

  /// The body above the resting pile meets it and stays, the floor taking its momentum.
  void land() {
    Site& site = sites_[support_];
    sites_[next(support_)].v = site.gap = Fine(0.0);
    kick(next(support_), std::exchange(site.rate, Fine(0.0)));
    bond_if_joined(support_);
  }

  /// Brings the bodies at the gaps first to last into touch, at their common velocity.
  void merge(std::size_t first, std::size_t last) {
    for (std::size_t j = first; j <= last;) {
      const std::size_t following = next(j);
      if (!lasting_bonds_ || !is_wall_gap(j)) join(j);
      j = following;
    }
    if (!lasting_bonds_) return;
    for (const std::size_t j : {first, last}) {
      if (is_wall_gap(j)) stop_at(j);
    }
    if (first == 0 && last == n_) sites_[first].rate = Fine(0.0);
  }

  /// Bonds made by a collapse last only for its instant, unless the law keeps them.
  [[nodiscard]] bool has_passing_bonds() const { return passing_bonds_; }

  /// Undoes them, from the body in site `first` to that in site `last`.
  void dissolve(std::size_t first, std::size_t last) {
    for (std::size_t end = first; end <= last; end = next(end)) {
      const std::size_t begin = sites_[end].other_end;
      for (std::size_t s = end + 1; s-- > begin;) {
        set_other_end(s, s);
        if (s == 0 || s > n_) continue;
        mass_[s] = p_.mass_of(s - 1);
        if (s == end) continue;
        sites_[s].v = sites_[end].v;
        sites_[s].x = sites_[s + 1].x - reach(s);
      }
    }
    passing_bonds_ = false;
  }

 private:
  static Shares<Real> shares_of(bool first_fixed, const Real& first, bool second_fixed,
                                const Real& second) {
    if (first_fixed) return Shares<Real>::first_fixed();
    return second_fixed ? Shares<Real>::second_fixed() : Shares<Real>::of_masses(first, second);
  }

  [[nodiscard]] Real law(std::size_t j, const Fine& speed, const Time<Real>& now) const {
    const Real& e = is_wall_gap(j) ? p_.wall_restitution() : p_.e;
    if (p_.law == Law::viscoelastic) {
      return static_cast<Real>(ViscoelasticLaw<Fine>{Fine(e), Fine(p_.v_ref)}({speed, Fine(0.0)}));
    }
    Approach<Real> approach{Real(0.0), Real(0.0)};
    if (p_.law != Law::tc) return NewtonLaw<Real>{e}(approach);
    const Time<Real>& first = last_collision_[j == 0 ? next(j) : j];
    const Time<Real>& second = last_collision_[j == n_ ? j : next(j)];
    approach.since_last = larger(Real(0.0), smaller<Real>(now - first, now - second));
    return ContactTimeLaw<Real>{e, *p_.tc}(approach);
  }

  void strike(std::size_t j, const Real& e) {
    const Impact<Real> impact(shares(j), e);
    const std::size_t after = next(j);
    const Fine rate = sites_[j].rate;
    const Fine first_kick = Fine(impact.first) * rate;
    const Fine second_kick = Fine(impact.second) * rate;
    sites_[j].rate = Fine(impact.rebound) * rate;
    if (tracked_) {
      Fine& first = sites_[j].v;
      Fine& second = sites_[after].v;
      first = fixed_after(j) ? -sites_[j].rate : sum_or_zero(first, first_kick);
      second = fixed_before(j) ? sites_[j].rate : sum_or_zero(second, -second_kick);
    }
    if (!fixed_before(j)) {
      kick(previous(j), first_kick);
      support_ = std::min(support_, previous(j));
    }
    kick(after, second_kick);
  }

  void kick(std::size_t j, const Fine& change) {
    if (!is_gap(j)) return;
    Site& site = sites_[j];
    site.rate = sum_or_zero(site.rate, change);
    if (!tracked_ || site.rate == Fine(0.0)) return;
    // Where the velocities differ plainly they are the better record: this keeps a heavy sphere's
    // velocity to its own rounding, and keeps the walls still.
    const Fine& after = sites_[next(j)].v;
    const Fine difference = after - site.v;
    if (abs(difference) * Fine(4.0) > larger(abs(after), abs(site.v))) site.rate = difference;
  }

  [[nodiscard]] bool joined(std::size_t j) const {
    return touching(j) && sites_[j].rate == Fine(0.0);
  }

  bool bond_if_joined(std::size_t j) {
    if (p_.law != Law::cluster || is_wall_gap(j) || !joined(j)) return false;
    bond(j);
    return true;
  }

  void stop_at(std::size_t j) {
    sites_[j].gap = Fine(0.0);
    sites_[j].collapsed = true;
    strike(j, Real(0.0));
  }

  void join(std::size_t j) {
    stop_at(j);
    bond(j);
  }

  void bond(std::size_t j) {
    const std::size_t begin = sites_[j].other_end;
    const std::size_t end = next(j);
    set_other_end(begin, end);
    set_other_end(end, begin);
    mass_[end] += mass_[j];
    if (end > n_) sites_[end].v = Fine(0.0);
    if (begin == 0 && end == n_) sites_[end].rate = Fine(0.0);
    if (begin == 1 && end > n_) sites_[0].rate = Fine(0.0);
    if (support_ == j) support_ = end;
    passing_bonds_ = !lasting_bonds_;
  }

  void set_other_end(std::size_t s, std::size_t other) {
    sites_[s].other_end = static_cast<std::uint32_t>(other);
  }

  const Parameters<Real>& p_;
  std::size_t n_;
  std::vector<Site> sites_;
  std::vector<Real> mass_;                  // Of the body, in its last site.
  std::vector<Time<Real>> last_collision_;  // Likewise, for law=tc.
  Fine gravity_;
  Real resolution_;
  std::size_t support_ = 0;
  bool tracked_;
  bool falling_;
  bool lasting_bonds_;
  bool passing_bonds_ = false;
};

}  // namespace carom::chain
