#pragma once

#include <algorithm>
#include <vector>

#include "models/chain/engine/impacts.hpp"

namespace carom::chain {

/// Neighbouring sites that move together on a clock of their own, which measures each flight from
/// the collision before. So it orders collisions however close they are.
///
/// A short chain is one window throughout. In a long one a window is opened for each event of the
/// calendar, grows as impacts reach its edge, and is closed when the instant is over. One that
/// reaches gap n of a ring takes in the whole ring, which happens once in about n events.
template <class Real>
class Window {
 public:
  using Fine = Unbounded<Real>;
  using Site = typename Row<Real>::Site;

  /// Without `closes` it must be opened over the whole row.
  Window(Bodies<Real>& bodies, bool closes)
      : row_(bodies.row),
        motion_(bodies.motion),
        check_(bodies.check),
        needs_moments_(motion_.floor() || row_.parameters().law == Law::tc),
        stamps_(closes ? row_.parameters().n + 2 : 0) {}

  void open_whole(const Time<Real>& now) {
    clock_ = now;
    first_ = row_.first_end();
    last_ = row_.last_site();
    open_ = true;
  }

  void open(SiteIndex j, const Time<Real>& now) {
    clock_ = now;
    elapsed_ = Fine(0.0);
    check_.clock_error = Wide();
    first_ = last_ = j;
    open_ = true;
    catch_up(j);
  }

  /// Calls cancel(j) for each gap that may be gone, if there are new bonds, and then
  /// reschedule(j, now) for each that is left.
  template <class Cancel, class Reschedule>
  void close(bool bonded, const Cancel& cancel, const Reschedule& reschedule) {
    if (bonded) std::ranges::for_each(covered_, cancel);
    covered_.clear();
    const Time<Real> time = now();
    for (SiteIndex s = first_; s <= last_; s = row_.next(s)) {
      stamps_[s] = time;
      if (check_.active()) check_.shift(s, -check_.clock_error, time);
      reschedule(s, time);
    }
    open_ = false;
  }

  /// Starts to load what a collision at gap j will need.
  void prefetch(SiteIndex j) const {
    for (SiteIndex s = std::max<SiteIndex>(j, 1) - 1; s <= std::min(j + 2, row_.size() + 1); ++s) {
      row_.prefetch(s);
      if (check_.active()) check_.prefetch(s);
      __builtin_prefetch(&stamps_[s]);
    }
  }

  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] SiteIndex first() const { return first_; }
  [[nodiscard]] SiteIndex last() const { return last_; }
  [[nodiscard]] Time<Real> now() const { return after(Fine(0.0)); }
  [[nodiscard]] Time<Real> after(const Fine& flight) const {
    return clock_ + static_cast<Real>(elapsed_ + flight);
  }
  /// As now() if the motion or the law depends on the time, and otherwise only roughly.
  [[nodiscard]] Time<Real> moment() const { return needs_moments_ ? now() : clock_; }
  [[nodiscard]] bool ends_by(const Fine& flight, const Time<Real>& end) const {
    return elapsed_ + flight <= Fine(end - clock_);
  }
  [[nodiscard]] bool is_instant(const Fine& flight) const {
    return Wide(flight) <= reading() * motion_.resolution();
  }

  /// Moves all its sites on, to the impact at gap j.
  void move_to_impact(const Fine& flight, SiteIndex j) {
    move_on(flight);
    row_[j].gap = Fine(0.0);
    if (!check_.active()) return;
    const Wide time(flight);
    const Wide delay = check_.delay_at(j);
    if (time != Wide() || delay != Wide()) {
      const Time<Real> arrival = moment();
      for (SiteIndex s = first_; s <= last_; s = row_.next(s))
        check_.arrive(s, time, delay, arrival);
    }
    check_.clock_error = check_.clock_error + delay;
    check_[j].gap = Wide();
    if constexpr (OrderCheck<Real>::finds_ties) {
      if (in_stretch_ == 0 && stamps_.empty()) check_.shed_precision(time, delay);
    }
  }

  void move_on(const Fine& flight) {
    const Wide time(flight);
    if (time > Wide()) {
      const Time<Real> from = moment();
      const bool shows = time > reading() * motion_.resolution() * motion_.resolution();
      for (SiteIndex s = first_; s <= last_; s = row_.next(s)) {
        motion_.advance(row_[s], s, flight, from, shows);
        if (check_.active()) check_.coast(s, time, from, check_.clock_error);
      }
      elapsed_ = elapsed_ + flight;
    }
    if (++in_stretch_ < stretch) return;
    clock_ = now();
    elapsed_ = Fine(0.0);
    in_stretch_ = 0;
  }

  /// Takes in what an impact at j changes: the gaps on either side, and the bodies beyond them.
  /// Returns whether it grew to the left.
  bool cover(SiteIndex j) {
    if (stamps_.empty()) return false;
    const SiteIndex was_first = first_;
    const int reach = row_.parameters().law == Law::cluster ? 2 : 1;
    SiteIndex edge = j;
    for (int i = 0; i <= reach && (edge <= row_.size() || row_.is_ring()); ++i) {
      edge = row_.next(edge);
      take_in(edge);
    }
    edge = j;
    for (int i = 0; i < reach && !row_.fixed_before(edge); ++i) {
      edge = row_.previous(edge);
      take_in(edge);
    }
    return first_ != was_first;
  }

  /// Grows for as long as the gaps at its edges are closed.
  void cover_touching() {
    if (stamps_.empty()) return;
    for (SiteIndex first = -1, last = -1; first != first_ || last != last_;) {
      first = first_;
      last = last_;
      if (row_.touching(first)) cover(first);
      if (row_.is_ring() && (row_.touching(last) || row_.touching(row_.previous(last))))
        cover(last);
    }
  }

  void cover_down_to_floor(SiteIndex j) {
    cover(j);
    while (!row_.fixed_before(first_)) take_in(row_.previous(first_));
  }

  /// After bonding, the first site may be inside a body.
  void fit_to_bodies() { first_ = std::max(first_, row_.first_end()); }
  /// After the first body has dissolved.
  void widen_to(SiteIndex begin) { first_ = std::max(begin, row_.first_end()); }

  /// The time from the last move of site s to t, and the clock_error of that move.
  [[nodiscard]] std::pair<Fine, Wide> since_moved(SiteIndex s, const Time<Real>& t) const {
    if (!holds(s)) return {Fine(t - stamps_[s]), Wide()};
    return {Fine(t - clock_) - elapsed_, check_.clock_error};
  }

  /// Site s as it will be at the time t, if no event comes first.
  [[nodiscard]] Site site_at(SiteIndex s, const Time<Real>& t) const {
    s = row_.wrapped(s);
    Site site = row_[s];
    const Fine time = since_moved(s, t).first;
    if (time > Fine(0.0)) motion_.advance(site, s, time, holds(s) ? moment() : stamps_[s]);
    return site;
  }
  /// Site s just after the last event.
  [[nodiscard]] Site site_now(SiteIndex s) const {
    return holds(row_.wrapped(s)) ? row_[s] : site_at(s, now());
  }

 private:
  [[nodiscard]] bool holds(SiteIndex s) const { return open_ && first_ <= s && s <= last_; }
  [[nodiscard]] Wide reading() const { return Wide(clock_.value()) + Wide(elapsed_); }

  void take_in(SiteIndex edge) {
    if (row_.wrapped(edge) != edge) [[unlikely]] {
      return take_in_ring();
    }
    if (edge > last_) catch_up(last_ = edge);
    if (edge < first_) catch_up(first_ = edge);
  }

  [[gnu::noinline]] void take_in_ring() {
    for (SiteIndex s = row_.first_end(); s < first_; s = row_.next(s)) catch_up(s);
    if (last_ < row_.size()) {
      for (SiteIndex s = row_.next(last_); s <= row_.size(); s = row_.next(s)) catch_up(s);
    }
    first_ = row_.first_end();
    last_ = row_.size();
  }

  void catch_up(SiteIndex s) {
    const Fine time = larger(Fine(clock_ - stamps_[s]) + elapsed_, Fine(0.0));
    if (time > Fine(0.0)) motion_.advance(row_[s], s, time, stamps_[s]);
    row_[s].hit = false;
    covered_.push_back(s);
    if (!check_.active()) return;
    check_.coast(s, Wide(time), stamps_[s], Wide());
    check_.arrive(s, Wide(time), check_.clock_error, moment());
  }

  Row<Real>& row_;
  const Motion<Real>& motion_;
  OrderCheck<Real>& check_;
  bool needs_moments_;
  std::vector<Time<Real>> stamps_;  // When each site outside was last moved.
  std::vector<SiteIndex> covered_;
  SiteIndex first_ = 0;
  SiteIndex last_ = 0;
  bool open_ = false;

  Time<Real> clock_;
  Fine elapsed_ = Fine(0.0);  // Since clock_.
  unsigned in_stretch_ = 0;
};

}  // namespace carom::chain
