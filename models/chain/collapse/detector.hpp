#pragma once

#include <bit>
#include <optional>

#include "models/chain/collapse/cone.hpp"
#include "models/chain/collapse/ledger.hpp"
#include "models/chain/collapse/trial.hpp"
#include "models/chain/engine/impacts.hpp"

namespace carom::chain {

/// Watches a burst: collisions that follow each other within rounding of the clock. Each time its
/// length doubles, it looks at the gaps that were hit in the later half. docs/collapse.md explains.
template <class Real>
class CollapseDetector {
 public:
  using Fine = Unbounded<Real>;

  CollapseDetector(Bodies<Real>& bodies, const Ledger& ledger, const Control& control)
      : row_(bodies.row),
        motion_(bodies.motion),
        check_(bodies.check),
        impacts_(bodies.impacts),
        ledger_(ledger),
        control_(control) {}

  void end_burst() { steps_ = 0; }

  /// Notes a collision of the burst, and says whether it is time to look().
  bool note(SiteIndex j, const Wide& flight, const Wide& speed) {
    if (++steps_ > first_window) {
      row_[j].hit = true;
      window_time_ = window_time_ + flight;
      window_speed_ = larger(window_speed_, speed);
    }
    return steps_ >= first_window && std::has_single_bit(steps_);
  }

  /// Looks at the gaps around j, among the sites from `first` to `last`.
  [[gnu::noinline]] std::optional<Collapse> look(SiteIndex j, SiteIndex first, SiteIndex last,
                                                 const Time<Real>& now) {
    std::optional<Collapse> found;
    if (steps_ > first_window) {
      Collapse active = hit_around(j, first, last);
      if (relapses(active) || examine(active, now)) found = active;
    }
    for (SiteIndex s = first; s <= last; s = row_.next(s)) row_[s].hit = false;
    window_time_ = window_speed_ = Wide();
    return found;
  }

  /// Whether all spheres together, with the one wall that they may have, never stop colliding.
  [[nodiscard]] bool whole_row_collapses() const {
    const Parameters<Real>& p = row_.parameters();
    if (p.is_closed() || motion_.falling() || p.is_heated() || p.law != Law::newton || p.e == 0)
      return false;
    const Collapse all{p.left ? 0 : 1, row_.size() - (p.right ? 0 : 1)};
    if (all.last <= all.first) return false;
    const Suspect suspect = suspect_of(all, Wide());
    const std::optional<InvariantCone> cone = InvariantCone::of(suspect);
    return cone && cone->holds(suspect, true);
  }

  /// Gravity takes this speed away within 256 roundings of the clock.
  [[nodiscard]] Wide settling_speed(const Time<Real>& now) const {
    return Wide(motion_.weight(now)) * Wide(now.value()) * motion_.resolution() * Wide(256.0);
  }

 private:
  static constexpr std::uint64_t first_window = 4;
  static constexpr std::uint64_t longest_relapse = 1U << 15U;

  [[nodiscard]] Collapse hit_around(SiteIndex j, SiteIndex first, SiteIndex last) const {
    const bool round = row_.is_ring() && first == row_.first_end() && last == row_.size();
    Collapse active{j, j};
    const auto can_grow = [&](bool within) {
      return round ? !row_.encloses(active.first, active.last) : within;
    };
    while (can_grow(active.first > first) && row_[row_.previous(active.first)].hit)
      active.first = row_.previous(active.first);
    while (can_grow(active.last < last) && row_[row_.next(active.last)].hit)
      active.last = row_.next(active.last);
    active.last += row_.wrapped(active.first) - active.first;
    active.first = row_.wrapped(active.first);
    return active;
  }

  // Touching spheres take a number of steps that grows exponentially with their number. For those
  // that have collapsed before, the count is already infinite and their order is a convention.
  [[nodiscard]] bool relapses(const Collapse& group) const {
    return steps_ >= longest_relapse && window_time_ == Wide() && collapsed_before(group);
  }

  [[nodiscard]] bool collapsed_before(const Collapse& group) const {
    std::size_t collapsed = 0;
    for (SiteIndex j = group.first; j <= group.last; j = row_.next(j))
      collapsed += row_[j].collapsed ? 1 : 0;
    return ledger_.has_collapse() && collapsed >= 2;
  }

  bool examine(Collapse& group, const Time<Real>& now) {
    // A thermal wall gives back the speed that the spheres lose.
    if (impacts_.is_heated(group.first) || impacts_.is_heated(group.last)) return false;
    Wide speed;
    for (SiteIndex j = group.first; j <= group.last; j = row_.next(j))
      speed = larger(speed, abs(Wide(row_[j].rate)));
    const bool jammed = row_.encloses(group.first, group.last);
    group.settles = row_.fixed_before(group.first) && !jammed && speed <= settling_speed(now);
    const bool free = !jammed && !group.settles;
    if (speed == Wide() || (free && (group.first == group.last || !isolated(group, speed))))
      return false;

    const Suspect suspect = suspect_of(group, speed);
    const auto elastic = [](double e) { return e == 1; };
    const auto plastic = [](double e) { return e <= 0; };
    if (std::ranges::all_of(suspect.e, elastic)) {
      if (!jammed) return false;
      throw RunFailure(static_cast<double>(now.value()),
                       "elastic collisions repeat for ever at one instant, since the spheres fill "
                       "all the space that they have");
    }
    if (group.settles) return true;
    // With no room, only rest ends the collisions, and only a plastic impact can reach it.
    if (jammed)
      return std::ranges::none_of(suspect.e, plastic) ||
             speed <= window_speed_ * motion_.resolution();
    const bool constant =
        row_.parameters().law != Law::viscoelastic ||
        std::ranges::all_of(suspect.e, [&](double e) { return elastic(e) || plastic(e); });
    if (!constant) return false;
    if (const auto cone = InvariantCone::of(suspect); cone && cone->holds(suspect, false)) {
      if (!cone->holds(suspect, check_.active())) check_.doubt();
      return true;
    }
    return speed * Wide(256.0) <= window_speed_ && is_convicted(group, suspect);
  }

  bool is_convicted(Collapse& group, const Suspect& suspect) {
    if (!ledger_.is_undecided() || ledger_.has_collapse()) {
      const bool decides =
          ledger_.is_open() && !impacts_.has_passing_bonds() && is_clear_apart(suspect);
      group.evidence = decides ? Collapse::clear_trial : Collapse::hasty;
      const Stakes stakes = collapsed_before(group) ? Stakes::nothing : Stakes::event;
      return try_for_collapse(suspect, stakes, 0, control_) != Finding::ends;
    }
    // A run in high precision can go on by itself, at about this cost for each step of a trial.
    const bool can_confirm = check_.finds_ties && check_.active();
    const bool has_wall = row_.is_gap(0) || row_.is_gap(row_.size());
    const bool can_wait =
        ledger_.is_hasty() && std::ssize(suspect.links) < row_.size() - (has_wall ? 0 : 1);
    const std::uint64_t allowance = can_confirm ? 16 * steps_ : can_wait ? 0 : longest_trial;
    const Finding finding = try_for_collapse(
        suspect, check_.active() ? Stakes::checked_count : Stakes::count, allowance, control_);
    if (finding == Finding::ends || (finding >= Finding::unconfirmed && can_confirm)) return false;
    if (finding >= Finding::unconfirmed) check_.doubt();
    group.evidence = evidence_of(finding, can_wait);
    return true;
  }

  // A group that was left open may really have kept gaps, however small. Spheres that touch collide
  // in another order, and collapse more readily.
  [[nodiscard]] bool is_clear_apart(Suspect suspect) const {
    const Wide widest = Sizes<Wide>(suspect.links, &Link<Wide>::gap).most;
    std::uint64_t number = 0;
    for (Link<Wide>& link : suspect.links) {
      if (link.gap == Wide())
        link.gap =
            (widest == Wide() ? Wide(1.0) : widest) * Wide(std::abs(disturbance_weight(number++)));
    }
    return try_for_collapse(suspect, Stakes::clarity, 0, control_) == Finding::clear;
  }

  static Collapse::Evidence evidence_of(Finding finding, bool was_short) {
    if (finding == Finding::proved || finding == Finding::unconfirmed)
      return Collapse::proof_by_trial;
    if (finding == Finding::clear) return Collapse::clear_trial;
    return finding == Finding::undecided && was_short ? Collapse::hasty : Collapse::trial;
  }

  [[nodiscard]] Suspect suspect_of(const Collapse& group, const Wide& speed) const {
    Suspect suspect;
    suspect.burst = steps_;
    Wide from_left;
    for (SiteIndex j = group.first; j <= group.last; j = row_.next(j)) {
      const Shares<Real> shares = row_.shares(j);
      if (!suspect.links.empty()) suspect.links.back().from_right = Wide(shares.first);
      if (j > row_.size() && suspect.first_in_tie == 0) suspect.first_in_tie = suspect.links.size();
      const GapErrors errors = check_.active() ? check_[j] : GapErrors();
      suspect.links.push_back(
          {Wide(row_[j].gap), Wide(row_[j].rate), errors.gap, errors.rate, from_left, Wide()});
      suspect.e.push_back(static_cast<double>(impacts_.restitution_in_burst(j, Fine(speed))));
      from_left = Wide(shares.second);
    }
    return suspect;
  }

  // Whether nothing else can reach the group in the time that it has left, by a wide margin.
  [[nodiscard]] bool isolated(const Collapse& group, const Wide& speed) const {
    const Wide margin(0x1p20);
    const Wide time = window_time_ * margin;
    const Wide pulled = Wide(motion_.most_weight()) * time;
    const Wide sway = speed * margin + pulled;
    // Gravity may yet pull a group off the right wall, and a floor may fall away.
    const bool may_part =
        row_.fixed_after(group.last) || (row_.fixed_before(group.first) && motion_.floor());
    if (may_part && pulled > speed * motion_.resolution()) return false;
    const auto clear = [&](SiteIndex j) {
      const Wide rate(row_[j].rate);
      if (!row_.is_gap(j) || rate >= sway) return true;
      const Wide gap = Wide(row_[j].gap) - (check_.active() ? abs(check_[j].gap) : Wide());
      const bool loses_ties = row_.wrapped(j) > std::min(group.last, row_.size());
      return loses_ties ? gap >= time * (sway - rate) : gap > time * (sway - rate);
    };
    return (row_.fixed_before(group.first) || clear(row_.previous(group.first))) &&
           clear(row_.next(group.last));
  }

  Row<Real>& row_;
  const Motion<Real>& motion_;
  OrderCheck<Real>& check_;
  const Impacts<Real>& impacts_;
  const Ledger& ledger_;
  const Control& control_;
  std::uint64_t steps_ = 0;
  Wide window_time_;
  Wide window_speed_;
};

}  // namespace carom::chain
