#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "models/chain/engine/collapse_detector.hpp"
#include "models/chain/engine/row.hpp"
#include "models/chain/engine/short_start.hpp"
#include "models/chain/engine/soft_landing.hpp"

namespace carom::chain {

/// What happened between the spheres `first` and `last`, where 0 and n + 1 are the walls.
template <class Real>
struct Happening {
  enum Kind { collision, wall, collapse };
  Kind kind = collision;
  std::size_t first = 0;
  std::size_t last = 0;
  // Of a tracked row: the two spheres' centres, and their velocities before and after.
  std::array<Real, 2> x{}, v_before{}, v{};
};

/// Neighbouring sites that move together on a clock of their own, which measures each flight from
/// the collision before. So it orders collisions however close they are.
///
/// A short chain is one group throughout. In a long one a group is opened for each event of the
/// calendar, grows as impacts reach its edge, and is closed when the instant is over.
template <class Real>
class Group {
 public:
  using Fine = Unbounded<Real>;
  using Site = typename Row<Real>::Site;

  /// With `whole`, the group is the whole row. Otherwise it starts closed.
  Group(Row<Real>& row, bool whole) : row_(row), detector_(row), watching_(row.tracked()) {
    if (!whole) {
      stamps_.resize(row.size() + 2);
      return;
    }
    last_ = row.size() + 1;
    open_ = true;
    plan();
  }

  /// Takes up a run where the lanes left it. The row must have been set.
  void resume(const Time<Real>& clock, const Fine& elapsed, std::uint64_t steps, bool watching) {
    clock_ = clock;
    elapsed_ = elapsed;
    in_stretch_ = steps % stretch;
    watching_ = watching;
    plan();
  }

  /// Opens the group for the collision at gap j, which is due now.
  void open(std::size_t j, const Time<Real>& now) {
    clock_ = now;
    elapsed_ = Fine(0.0);
    first_ = last_ = j;
    open_ = true;
    catch_up(j);
    next_ = {Fine(0.0), j};
    cursor_.reset();
    detector_.end_burst();
  }

  /// Starts to load what a collision at gap j will need.
  void prefetch(std::size_t j) const {
    for (std::size_t s = std::max<std::size_t>(j, 1) - 1; s <= std::min(j + 2, row_.size() + 1);
         ++s) {
      row_.prefetch(s);
      __builtin_prefetch(&stamps_[s]);
    }
  }

  /// Closes the group. Calls cancel(j) for each gap that may be gone, and then reschedule(j, now)
  /// for each that is left.
  template <class Cancel, class Reschedule>
  void close(const Cancel& cancel, const Reschedule& reschedule) {
    dissolve();
    if (std::exchange(bonded_, false)) std::ranges::for_each(covered_, cancel);
    covered_.clear();
    const Time<Real> time = now();
    for (std::size_t s = first_; s <= last_; s = row_.next(s)) {
      stamps_[s] = time;
      reschedule(s, time);
    }
    open_ = false;
  }

  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] Time<Real> now() const { return clock_ + static_cast<Real>(elapsed_); }
  [[nodiscard]] bool has_next() const { return suspect_ || next_; }
  /// Whether the next event comes within rounding of the clock.
  [[nodiscard]] bool next_is_now() const {
    return suspect_ || (next_ && is_instant(next_->flight));
  }
  [[nodiscard]] bool next_is_by(const Time<Real>& end) const {
    return to_next() <= Fine(end - clock_);
  }
  [[nodiscard]] Real next_time() const { return (clock_ + static_cast<Real>(to_next())).value(); }

  /// A trial that must reach its verdict before the next event is known.
  Trial<Fine>* open_trial() {
    if (!suspect_ || !suspect_->trial) return nullptr;
    if (suspect_->trial->verdict() == Trial<Fine>::Verdict::open) return &*suspect_->trial;
    if (suspect_->trial->verdict() == Trial<Fine>::Verdict::does_not) suspect_.reset();
    return nullptr;
  }

  /// Performs the next event. With `detailed`, the result has positions and velocities.
  [[gnu::flatten]] void fire(Happening<Real>& result, bool detailed) {
    if (suspect_) {
      pass_to_limit(result, detailed);
    } else {
      collide(result, detailed);
    }
    if (row_.falling()) {
      for (; row_.rests_on_support(); row_.raise_support()) cover(row_.support());
    }
    plan();
  }

  /// Site s as it will be at the time t, if no event comes first.
  [[nodiscard]] Site site_at(std::size_t s, const Real& t) const {
    Site site = row_[s];
    const bool inside = open_ && first_ <= s && s <= last_;
    const Fine time =
        inside ? Fine(Time<Real>(t) - clock_) - elapsed_ : Fine(Time<Real>(t) - stamps_[s]);
    if (time > Fine(0.0)) row_.advance(site, s, time);
    return site;
  }

 private:
  struct Next {
    Fine flight;
    std::size_t gap;
  };

  [[nodiscard]] Fine to_next() const { return suspect_ ? elapsed_ : elapsed_ + next_->flight; }

  [[nodiscard]] bool is_instant(const Fine& flight) const {
    return flight <= (Fine(clock_.value()) + elapsed_) * Fine(row_.resolution());
  }

  void collide(Happening<Real>& result, bool detailed) {
    const auto [flight, j] = *next_;
    const bool in_burst = watching_ && is_instant(flight);
    if (!in_burst) detector_.end_burst();
    // A pile that gravity has settled need not collapse again under a blow from outside.
    const auto is_blow = [&, flight = flight, j = j] {
      return flight > Fine(0.0) && -row_[j].rate > detector_.settling_speed(clock_) * Fine(256.0);
    };
    if (!in_burst || (settled_ && is_blow())) dissolve();
    const bool moved = flight > Fine(0.0);
    if (moved) {
      for (std::size_t s = first_; s <= last_; s = row_.next(s)) row_.advance(row_[s], s, flight);
      elapsed_ = elapsed_ + flight;
    }
    const bool grew = cover(j);
    const bool leftmost = cursor_.has_value() && !moved && !grew;
    cursor_ = leftmost && !row_.fixed_before(j) ? row_.previous(j) : first_;

    const Fine speed = -row_[j].rate;
    begin_report(result, row_.is_wall_gap(j) ? result.wall : result.collision, j, j, detailed);
    if (row_.falling() &&
        soft_landing_.applies(speed, j == row_.support() && row_.accelerates(j))) {
      row_.land();
      after_bonding();
    } else if (row_.collide(j, row_.parameters().law == Law::tc ? now() : clock_)) {
      after_bonding();
    } else if (in_burst && detector_.note(j, flight, speed)) {
      suspect_ = detector_.look(j, first_, last_, now());
    }
    if (detailed) end_report(result);

    if (++in_stretch_ == stretch) {
      clock_ = now();
      watching_ = watching_ || elapsed_ <= Fine(Real(clock_.value() * epsilon<Real>()));
      elapsed_ = Fine(0.0);
      in_stretch_ = 0;
    }
  }

  void pass_to_limit(Happening<Real>& result, bool detailed) {
    begin_report(result, result.collapse, suspect_->first, suspect_->last, detailed);
    row_.merge(suspect_->first, suspect_->last);
    after_bonding();
    if (detailed) end_report(result);
    settled_ = suspect_->settles;
    if (row_.falling()) soft_landing_.begin(detector_.settling_speed(clock_));
    cursor_ = first_;
    suspect_.reset();
  }

  // The sites at the edges may now be inside a body.
  void after_bonding() {
    bonded_ = true;
    detector_.end_burst();
    if (first_ < row_[0].other_end) first_ = row_[0].other_end;
    if (row_.parameters().law == Law::cluster) cursor_ = first_;
    cursor_ = std::max(cursor_.value_or(first_), first_);
  }

  void dissolve() {
    if (!row_.has_passing_bonds()) return;
    settled_ = false;
    const std::size_t begin = row_[first_].other_end;
    row_.dissolve(first_, last_);
    first_ = begin;
    cursor_ = first_;
  }

  // An impact at j changes the gaps on either side, and reads the bodies beyond them. Returns
  // whether the group grew to the left.
  bool cover(std::size_t j) {
    if (stamps_.empty()) return false;
    const std::size_t reach = row_.parameters().law == Law::cluster ? 2 : 1;
    std::size_t edge = j;
    for (std::size_t i = 0; i <= reach && edge <= row_.size(); ++i) {
      edge = row_.next(edge);
      if (edge > last_) catch_up(last_ = edge);
    }
    const std::size_t was_first = first_;
    edge = j;
    for (std::size_t i = 0; i < reach && !row_.fixed_before(edge); ++i) {
      edge = row_.previous(edge);
      if (edge < first_) catch_up(first_ = edge);
    }
    return first_ != was_first;
  }

  void catch_up(std::size_t s) {
    const Fine time = Fine(clock_ - stamps_[s]) + elapsed_;
    if (time > Fine(0.0)) row_.advance(row_[s], s, time);
    row_[s].hit = false;
    covered_.push_back(s);
  }

  void plan() {
    // In a cascade the next impact is usually beside the last, so the search starts there.
    if (cursor_) {
      for (std::size_t j = *cursor_; j <= last_; j = row_.next(j)) {
        if (row_.touching(j) && row_[j].rate < Fine(0.0)) {
          next_ = {Fine(0.0), j};
          return;
        }
      }
    }
    FirstToClose<Fine, std::size_t> first(0);
    for (std::size_t j = first_; j <= last_; j = row_.next(j)) {
      if (!row_.accelerates(j)) {
        if (row_[j].rate < Fine(0.0)) first.offer(row_[j].gap, row_[j].rate, j);
      } else if (const std::optional<Fine> flight = row_.flight(j)) {
        first.offer(*flight, Fine(-1.0), j);
      }
    }
    next_.reset();
    if (first.found()) next_ = {first.time(), first.index};
  }

  void begin_report(Happening<Real>& result, typename Happening<Real>::Kind kind, std::size_t first,
                    std::size_t last, bool detailed) {
    result.kind = kind;
    result.first = first;
    result.last = last + 1;
    if (!detailed) return;
    result.x = {row_[first].x, row_[last].x + row_.reach(last)};
    result.v_before = {static_cast<Real>(row_[first].v),
                       static_cast<Real>(row_[row_.next(last)].v)};
    reported_after_ = row_.next(last);
  }

  void end_report(Happening<Real>& result) const {
    std::size_t after = first_;  // Bonding may have moved either body to a later site.
    while (after < reported_after_) after = row_.next(after);
    const std::size_t before = row_[after].other_end > result.first ? result.first : after;
    result.v = {static_cast<Real>(row_[before].v), static_cast<Real>(row_[after].v)};
  }

  Row<Real>& row_;
  CollapseDetector<Real> detector_;
  SoftLanding<Fine> soft_landing_;
  std::vector<Time<Real>> stamps_;  // When each site outside the group was last moved.
  std::size_t first_ = 0;
  std::size_t last_ = 0;
  std::vector<std::size_t> covered_;
  bool open_ = false;
  bool bonded_ = false;
  bool settled_ = false;

  Time<Real> clock_;
  Fine elapsed_ = Fine(0.0);  // Since clock_.
  unsigned in_stretch_ = 0;
  bool watching_;  // The lanes keep no watch, so neither does their twin until time stands still.

  std::optional<Next> next_;
  std::optional<std::size_t> cursor_;  // No gap before it is due now.
  std::optional<Suspect<Fine>> suspect_;
  std::size_t reported_after_ = 0;
};

}  // namespace carom::chain
