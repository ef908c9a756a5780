#pragma once

#include <utility>
#include <vector>

#include "models/chain/engine/order_check.hpp"
#include "models/random.hpp"

namespace carom::chain {

/// What a collision, a landing or a collapse does to a row.
template <class Real>
class Impacts {
 public:
  using Fine = Unbounded<Real>;
  using Site = typename Row<Real>::Site;

  /// When either body at a gap last collided, for law=tc.
  struct LastStruck {
    Time<Real> time;
    Wide error;
  };

  Impacts(Row<Real>& row, Motion<Real>& motion, OrderCheck<Real>& check)
      : row_(row),
        motion_(motion),
        check_(check),
        p_(row.parameters()),
        n_(row.size()),
        lasting_bonds_(p_.e == 0 || p_.law == Law::cluster) {
    if (p_.law == Law::tc) last_struck.assign(p_.n + 2, {Time<Real>(Real(-2.0 * *p_.tc)), Wide()});
  }

  /// The restitution that repeated collisions at gap j come to have. Zero or less means that the
  /// two bodies join.
  [[nodiscard]] Real restitution_in_burst(SiteIndex j, const Fine& speed) const {
    return shared_by_group(j, law(j, speed, Real(0.0)));
  }
  [[nodiscard]] bool is_heated(SiteIndex j) const {
    return (j == 0 && p_.left_temperature) || (j == n_ && p_.right_temperature);
  }

  /// The collision at gap j, which is closed. Returns whether it made a bond.
  bool collide(SiteIndex j, const Time<Real>& now) {
    Site& site = row_[j];
    site.gap = Fine(0.0);
    site.rate = smaller(site.rate, Fine(0.0));  // Rounding can turn a graze.
    const Real age = p_.law == Law::tc ? take_age(j, now) : Real(0.0);
    if (is_heated(j)) {
      emit(j);
    } else {
      const Real e = shared_by_group(j, law(j, -site.rate, age));
      if (e <= 0 && (is_in_passing_group(j) || (lasting_bonds_ && !row_.is_wall_gap(j)))) {
        join(j);
        return true;
      }
      strike(j, e);
    }
    if (p_.law != Law::cluster) return false;
    const SiteIndex before = row_.fixed_before(j) ? j : row_.previous(j);
    const bool bonded_after = !row_.fixed_after(j) && bond_if_joined(row_.next(j));
    return (before != j && row_.previous(j) == before && bond_if_joined(before)) || bonded_after;
  }

  /// The body above the resting pile meets it and stays, the floor taking its momentum.
  void land() {
    const SiteIndex j = motion_.support();
    Site& site = row_[j];
    site.gap = Fine(0.0);
    row_[row_.next(j)].v = site.v;
    kick(row_.next(j), std::exchange(site.rate, Fine(0.0)), Wide());
    bond_if_joined(j);
  }

  /// Brings the bodies at the gaps first to last into touch, at their common velocity.
  void merge(SiteIndex first, SiteIndex last) {
    const bool enclosed = row_.encloses(first, last);
    for (SiteIndex j = first; j <= last;) {
      const SiteIndex following = row_.next(j);
      if (!lasting_bonds_ || !row_.is_wall_gap(j)) join(j);
      j = following;
    }
    if (!lasting_bonds_) return;
    for (const SiteIndex j : {first, last}) {
      if (row_.is_wall_gap(j)) stop_at(j);
    }
    if (enclosed) row_[first].rate = Fine(0.0);
  }

  /// Under law=cluster.
  bool bond_if_joined(SiteIndex j) {
    if (p_.law != Law::cluster || row_.is_wall_gap(j) || !row_.joined(j)) return false;
    bond(j);
    return true;
  }

  void bond(SiteIndex j) {
    const SiteIndex end = row_.next(j);
    if (is_only_gap_of_ring(j)) return;
    const SiteIndex begin = row_.begin_of(j);
    row_.bond(j);
    passing_bonds_ = !lasting_bonds_;
    if (row_.is_ring()) {
      if (is_only_gap_of_ring(end)) row_[end].rate = Fine(0.0);
      return;
    }
    if (end > n_) row_[end].v = Fine(0.0);
    if (begin == 0 && end == n_ && p_.right) row_[end].rate = -row_[end].v;
    if (begin == 1 && end > n_ && p_.left) row_[0].rate = -row_[0].v;
    if (motion_.support() == j) motion_.set_support(end);
  }

  /// Bonds made by a collapse last only for its instant, unless the law keeps them.
  [[nodiscard]] bool has_passing_bonds() const { return passing_bonds_; }
  void dissolve(SiteIndex first, SiteIndex last) {
    row_.dissolve(first, last);
    passing_bonds_ = false;
  }

  Transfers<Real> transfers;
  std::vector<LastStruck> last_struck;

 private:
  [[nodiscard]] bool is_only_gap_of_ring(SiteIndex j) const {
    return row_.is_ring() && row_.next(j) - j == n_;
  }
  [[nodiscard]] bool is_in_passing_group(SiteIndex j) const {
    return passing_bonds_ && (row_.begin_of(j) != j || row_.next(j) != j + 1);
  }

  [[nodiscard]] Real law(SiteIndex j, const Fine& speed, const Real& age) const {
    const Real& e = row_.is_wall_gap(j) ? p_.wall_restitution() : p_.e;
    if (p_.law == Law::newton || p_.law == Law::cluster) return e;
    return static_cast<Real>(restitution_by<Fine>(
        p_.law, Fine(e), Fine(p_.law == Law::tc ? *p_.tc : p_.v_ref), {speed, Fine(age)}));
  }

  // A group that has just collapsed collapses again when its end sphere is struck, so the whole
  // group shares the impulse that this one sphere takes.
  [[nodiscard]] Real shared_by_group(SiteIndex j, const Real& e) const {
    return is_in_passing_group(j) ? (1 + e) * part_passed_to_group(j) - 1 : e;
  }
  [[nodiscard]] Real part_passed_to_group(SiteIndex j) const {
    const bool left_wall = row_.is_wall_gap(j) && j == 0;
    const Real first = row_.sphere_mass(j);
    const Real second = row_.sphere_mass(j + 1);
    const bool right_wall = row_.is_wall_gap(j) && !left_wall;
    return (left_wall ? second : first * row_.shares_of(false, first, right_wall, second).first) /
           reduced_mass(j);
  }
  [[nodiscard]] Real reduced_mass(SiteIndex j) const {
    return row_.fixed_before(j) ? row_.body_mass(row_.next(j))
                                : row_.body_mass(j) * row_.shares(j).first;
  }

  Real take_age(SiteIndex j, const Time<Real>& now) {
    const LastStruck& last = last_struck[j];
    Real age = larger(Real(0.0), now - last.time);
    if (check_.active() && *p_.tc > 0) {
      const Wide tc(*p_.tc);
      const Wide error = abs(check_.clock_error - last.error) +
                         check_.disturbance() * (tc + Wide(now.value() * epsilon<Real>()));
      if (check_.is_tie(age - *p_.tc, error, tc)) age = *p_.tc;
    }
    if (!row_.fixed_before(j))
      last_struck[row_.wrapped(row_.previous(j))] = {now, check_.clock_error};
    last_struck[j] = last_struck[row_.wrapped(row_.next(j))] = {now, check_.clock_error};
    return age;
  }

  // A thermal wall sends a sphere off at a speed from the flux of a gas at its temperature.
  [[gnu::noinline]] void emit(SiteIndex j) {
    const std::size_t side = j == 0 ? 0 : 1;
    const bool passing = is_in_passing_group(j);
    const Real part = passing ? part_passed_to_group(j) : Real(1.0);
    const Real mass = reduced_mass(j) * part;
    const Real draw(Random(p_, Random::walls, 2 * transfers.draws.at(side)++ + side).exponential());
    const Real energy = draw * (side == 0 ? *p_.left_temperature : *p_.right_temperature);
    const Fine speed = sqrt(Fine(2.0 * energy) / Fine(mass));
    const Fine& rate = row_[j].rate;
    transfers.heat.at(side) += energy - static_cast<Real>(Fine(0.5 * mass) * rate * rate);
    const Fine change = (rate - speed) * Fine(part);
    const Wide error = Wide(speed) * check_.disturbance();
    apply(j, {passing ? rate - change : speed, change}, {error, check_[j].rate - error});
  }

  void strike(SiteIndex j, const Real& e) {
    const Fine& rate = row_[j].rate;
    apply(j, Blow<Fine>::of(rate, Fine(e)),
          check_.active() ? Blow<Wide>::error_of(Wide(rate), check_[j].rate, Wide(e),
                                                 check_.disturbance(), softening_of(p_.law))
                          : Blow<Wide>());
  }

  void apply(SiteIndex j, const Blow<Fine>& blow, const Blow<Wide>& error) {
    const Shares<Real> shares = row_.shares(j);
    const SiteIndex after = row_.next(j);
    const bool first_fixed = row_.fixed_before(j);
    const Fine first_kick = Fine(shares.first) * blow.change;
    const Fine second_kick = Fine(shares.second) * blow.change;
    if (p_.is_closed()) count_impulse(j, first_kick, second_kick);
    row_[j].rate = blow.rebound;
    Fine& first = row_[j].v;
    Fine& second = row_[after].v;
    if (!first_fixed) first = row_.fixed_after(j) ? -blow.rebound : sum_or_zero(first, first_kick);
    second = first_fixed ? first + blow.rebound : sum_or_zero(second, -second_kick);
    if (check_.active()) {
      check_[j] = {Wide(), error.rebound};
    }
    if (first_fixed) return kick(after, second_kick, error.change);
    const SiteIndex before = row_.previous(j);
    // Two bodies on a ring have the same gap on both sides.
    if (row_.is_ring() && after - before == n_) return kick(after, blow.change, error.change);
    if (!row_.is_ring()) motion_.set_support(std::min(motion_.support(), before));
    kick(before, first_kick, Wide(shares.first) * error.change);
    kick(after, second_kick, Wide(shares.second) * error.change);
  }

  // Where gap n lies within a body, part of each blow to that body passes through it.
  void count_impulse(SiteIndex j, const Fine& first_kick, const Fine& second_kick) {
    const auto count = [&](const Real& mass, const Fine& kick) {
      transfers.last_impulse -= mass * static_cast<Real>(kick);
    };
    if (row_.fixed_after(j) || row_.wrapped(j) == n_) {
      count(row_.body_mass(j), first_kick);
    } else if (row_.seam_is_bonded()) {
      const SiteIndex across = row_.first_end();
      if (row_.wrapped(j) == across) count(row_.body_mass(j) - row_.mass_past_seam(), first_kick);
      if (row_.wrapped(row_.next(j)) == across) count(row_.mass_past_seam(), second_kick);
    }
  }

  void kick(SiteIndex j, const Fine& change, const Wide& error) {
    if (!row_.is_gap(j)) return;
    Site& site = row_[j];
    site.rate = sum_or_zero(site.rate, change);
    // Where the velocities differ plainly they are the better record: this keeps a heavy sphere's
    // velocity to its own rounding, and keeps the walls still.
    if (site.rate != Fine(0.0)) {
      const Fine& after = row_[row_.next(j)].v;
      Fine difference = after - site.v;
      if (abs(Wide(difference)) * Wide(4.0) > larger(abs(Wide(after)), abs(Wide(site.v))))
        site.rate = std::move(difference);
    }
    if (!check_.active()) return;
    check_[j].rate = check_[j].rate + error;
    check_.after_kick(j, abs(Wide(change)));
  }

  void stop_at(SiteIndex j) {
    row_[j].gap = Fine(0.0);
    row_[j].collapsed = true;
    if (!is_only_gap_of_ring(j)) strike(j, Real(0.0));
  }

  void join(SiteIndex j) {
    stop_at(j);
    bond(j);
  }

  Row<Real>& row_;
  Motion<Real>& motion_;
  OrderCheck<Real>& check_;
  const Parameters<Real>& p_;
  SiteIndex n_;
  bool lasting_bonds_;
  bool passing_bonds_ = false;
};

/// A row with all that acts on it.
template <class Real>
struct Bodies {
  explicit Bodies(const Parameters<Real>& parameters) : row(parameters) {}

  Row<Real> row;
  Motion<Real> motion{row};
  OrderCheck<Real> check{row, motion};
  Impacts<Real> impacts{row, motion, check};
};

}  // namespace carom::chain
