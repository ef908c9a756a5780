#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "models/chain/collapse/detector.hpp"
#include "models/chain/engine/happening.hpp"
#include "models/chain/engine/soft_landing.hpp"
#include "models/chain/engine/window.hpp"

namespace carom::chain {

/// Performs the events within a window, in their order.
template <class Real>
class Group {
 public:
  using Fine = Unbounded<Real>;

  Group(Bodies<Real>& bodies, Window<Real>& window, Ledger& ledger, const Control& control)
      : row_(bodies.row),
        motion_(bodies.motion),
        check_(bodies.check),
        impacts_(bodies.impacts),
        window_(window),
        ledger_(ledger),
        detector_(bodies, ledger, control),
        soft_landing_(row_, motion_) {
    for (SiteIndex j = 0; j <= row_.size(); ++j)
      fastest_ = larger(fastest_, abs(Wide(row_[j].rate)));
  }

  /// For a window that is open over the whole row.
  void start(const std::optional<Collapse>& due) {
    collapse_ = due;
    plan();
  }

  /// For a run with no limits: a proof for the whole row settles the count long before its
  /// collapse.
  void look_ahead() {
    if (!check_.active() || !detector_.whole_row_collapses()) return;
    check_.stop();
    ledger_.note_proof();
  }

  /// Opens the window for the event at gap j, which is due now.
  void open(SiteIndex j, const Time<Real>& now) {
    window_.open(j, now);
    next_ = {Fine(0.0), j};
    cursor_.reset();
    detector_.end_burst();
  }

  /// As Window::close.
  template <class Cancel, class Reschedule>
  void close(const Cancel& cancel, const Reschedule& reschedule) {
    dissolve();
    window_.close(std::exchange(bonded_, false), cancel, reschedule);
  }

  [[nodiscard]] bool has_next() const { return collapse_ || next_; }
  [[nodiscard]] const std::optional<Collapse>& next_collapse() const { return collapse_; }
  /// Whether the next event comes within rounding of the clock.
  [[nodiscard]] bool next_is_now() const {
    return collapse_ || (next_ && window_.is_instant(next_->flight));
  }
  [[nodiscard]] Fine flight() const { return collapse_ ? Fine(0.0) : next_->flight; }
  /// The collisions that have moved the clock.
  [[nodiscard]] std::uint64_t paced_collisions() const { return paced_collisions_; }

  /// Performs the next event. With `detailed`, the result has positions and velocities.
  [[gnu::flatten]] void fire(Happening<Real>& result, bool detailed) {
    if (collapse_) {
      pass_to_limit(result, detailed);
    } else if (motion_.lifts_at(next_->gap)) {
      lift_off(result, detailed);
    } else {
      collide(result, detailed);
    }
    if (motion_.falling()) {
      for (; motion_.rests_on_support(window_.moment()); motion_.raise_support())
        window_.cover(motion_.support());
    }
    plan();
  }

 private:
  struct Next {
    Fine flight;
    SiteIndex gap;
  };

  void collide(Happening<Real>& result, bool detailed) {
    const Fine& flight = next_->flight;
    SiteIndex j = next_->gap;
    const bool in_burst = window_.is_instant(flight);
    const bool moved = flight > Fine(0.0);
    if (!in_burst) detector_.end_burst();
    paced_collisions_ += !in_burst || !cursor_ ? 1 : 0;
    // A pile that gravity has settled need not collapse again under a blow from outside.
    const auto is_blow = [&] {
      return moved &&
             -Wide(row_[j].rate) > detector_.settling_speed(window_.moment()) * Wide(256.0);
    };
    if (!in_burst || (settled_ && is_blow())) dissolve();
    window_.move_to_impact(flight, j);
    bool grew = window_.cover(j);
    if (check_.finds_ties && check_.active() && (moved || !cursor_)) j = leftmost_of_tie(j);
    const bool leftmost = cursor_ && !moved && !grew && !row_.fixed_before(j) &&
                          !(row_.is_ring() && row_.next(j) > row_.size());
    cursor_ = leftmost ? std::max(row_.previous(j), window_.first()) : window_.first();
    const bool was_sure = check_.active();
    if (was_sure) check_.check_impact(j);

    const Wide speed = -Wide(row_[j].rate);
    fastest_ = larger(fastest_, speed);
    const Time<Real> now = window_.moment();
    begin_report(result, row_.is_wall_gap(j) ? result.wall : result.collision, j, j, detailed);
    if (motion_.falling() && soft_landing_.applies(j, speed, fastest_, now)) {
      impacts_.land();
      after_bonding();
    } else if (impacts_.collide(j, now)) {
      after_bonding();
    } else if (in_burst && detector_.note(j, Wide(flight), speed)) {
      collapse_ = detector_.look(j, window_.first(), window_.last(), window_.now());
    }
    if (detailed) end_report(result);
    if (!was_sure) {
      ledger_.note_collision(j, speed);
    } else if (!check_.active() && (collapse_ || speed < fastest_ * Wide(Ledger::at_rest))) {
      ledger_.note_doubt_at_rest(j, speed);
    }
  }

  // Gaps that close together have just been set to zero. Those that touching spheres connect to j
  // must be in the window, since their order matters.
  SiteIndex leftmost_of_tie(SiteIndex j) {
    window_.cover_touching();
    for (SiteIndex k = window_.first(); k < j; k = row_.next(k)) {
      if (!is_due(k)) continue;
      window_.cover(k);
      return k;
    }
    return j;
  }

  [[gnu::noinline]] void lift_off(Happening<Real>& result, bool detailed) {
    dissolve();
    window_.move_on(next_->flight);
    window_.cover_down_to_floor(motion_.support());
    begin_report(result, result.lift, 0, motion_.support() - 1, false);
    if (detailed) {
      result.x = {Real(0.0), row_[motion_.support()].x};
      result.v = result.v_before = {static_cast<Real>(row_[0].v), static_cast<Real>(row_[0].v)};
    }
    motion_.lift_off(window_.now());
    detector_.end_burst();
    cursor_ = window_.first();
  }

  [[gnu::noinline]] void pass_to_limit(Happening<Real>& result, bool detailed) {
    check_.stop();
    ledger_.add(*collapse_, !impacts_.has_passing_bonds());
    begin_report(result, result.collapse, collapse_->first, collapse_->last, detailed);
    impacts_.merge(collapse_->first, collapse_->last);
    after_bonding();
    if (detailed) end_report(result);
    settled_ = collapse_->settles;
    if (motion_.falling()) soft_landing_.begin(detector_.settling_speed(window_.now()));
    cursor_ = window_.first();
    collapse_.reset();
  }

  void after_bonding() {
    bonded_ = true;
    detector_.end_burst();
    window_.fit_to_bodies();
    if (row_.parameters().law == Law::cluster || row_.is_ring()) cursor_ = window_.first();
    cursor_ = std::max(cursor_.value_or(window_.first()), window_.first());
  }

  void dissolve() {
    if (!impacts_.has_passing_bonds()) return;
    settled_ = false;
    const SiteIndex begin = row_.begin_of(window_.first());
    impacts_.dissolve(window_.first(), window_.last());
    window_.widen_to(begin);
    cursor_ = window_.first();
  }

  [[nodiscard]] bool is_due(SiteIndex j) const {
    return row_.touching(j) && row_[j].rate < Fine(0.0);
  }

  void plan() {
    // In a cascade the next impact is usually beside the last, so the search starts there.
    for (SiteIndex j = cursor_.value_or(window_.last() + 1); j <= window_.last();
         j = row_.next(j)) {
      if (!is_due(j)) continue;
      // A gap at the top of the pile must say again whether its event is a lift.
      next_ = {motion_.lifts_at(j) ? *motion_.flight(j, window_.moment()) : Fine(0.0), j};
      return;
    }
    next_.reset();
    FirstToClose<Wide, SiteIndex> first(0);
    for (SiteIndex j = window_.first(); j <= window_.last(); j = row_.next(j)) {
      if (!motion_.accelerates(j)) {
        if (row_[j].rate < Fine(0.0) && offer(first, Wide(row_[j].gap), Wide(row_[j].rate), j))
          next_.reset();
      } else if (std::optional<Fine> flight = motion_.flight(j, window_.moment())) {
        if (offer(first, Wide(*flight), Wide(-1.0), j)) next_ = {std::move(*flight), j};
      }
    }
    if (first.found() && !next_)
      next_ = {closing_time(row_[first.index].gap, row_[first.index].rate), first.index};
  }

  // Doubles order most gaps. With more precision, a close call takes all of it.
  bool offer(FirstToClose<Wide, SiteIndex>& first, const Wide& gap, const Wide& rate, SiteIndex j) {
    if (first.offer(gap, rate, j)) return true;
    if (!check_.finds_ties || closes_clearly_sooner(first.gap, first.rate, gap, rate)) return false;
    const Fine flight = *motion_.flight(j, window_.moment());
    const Fine lead = *motion_.flight(first.index, window_.moment()) - flight;
    if (lead <= flight * epsilon<Fine>() * Fine(256.0)) return false;
    first = FirstToClose<Wide, SiteIndex>(0);
    return first.offer(gap, rate, j);
  }

  void begin_report(Happening<Real>& result, typename Happening<Real>::Kind kind, SiteIndex first,
                    SiteIndex last, bool detailed) {
    result.kind = kind;
    result.first = static_cast<std::size_t>(first);
    result.last = static_cast<std::size_t>(row_.wrapped(last + 1));
    if (!detailed) return;
    result.x = {row_[first].x, row_[last].x + row_.reach(last)};
    result.v_before = {static_cast<Real>(row_[first].v),
                       static_cast<Real>(row_[row_.next(last)].v)};
    reported_after_ = row_.next(last);
  }

  void end_report(Happening<Real>& result) const {
    SiteIndex after = window_.first();  // Bonding may have moved either body to a later site.
    while (after < reported_after_) after = row_.next(after);
    const auto first = static_cast<SiteIndex>(result.first);
    const SiteIndex before = row_.begin_of(after) > first ? first : after;
    result.v = {static_cast<Real>(row_[before].v), static_cast<Real>(row_[after].v)};
  }

  Row<Real>& row_;
  Motion<Real>& motion_;
  OrderCheck<Real>& check_;
  Impacts<Real>& impacts_;
  Window<Real>& window_;
  Ledger& ledger_;
  CollapseDetector<Real> detector_;
  SoftLanding<Real> soft_landing_;
  Wide fastest_;  // Of the start, and of the collisions.
  bool bonded_ = false;
  bool settled_ = false;
  std::uint64_t paced_collisions_ = 0;

  std::optional<Next> next_;
  std::optional<SiteIndex> cursor_;  // No gap before it is due now.
  std::optional<Collapse> collapse_;
  SiteIndex reported_after_ = 0;
};

}  // namespace carom::chain
