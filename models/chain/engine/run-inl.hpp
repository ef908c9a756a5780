// The members of Run that are compiled once for each precision.
#pragma once

#include "models/chain/engine/run.hpp"

namespace carom::chain {

/// Up to this, looking at every gap is faster than the calendar.
inline constexpr std::size_t most_spheres_without_calendar = 16;
inline constexpr double latest_time = 1e300;

template <class Real>
Run<Real>::Run(const Parameters<Real>& parameters, const Limits<Real>& limits, Control& control,
               const Manner& manner)
    : limits_(limits),
      control_(control),
      whole_(!manner.on_calendar && parameters.n <= most_spheres_without_calendar),
      bodies_(parameters),
      window_(bodies_, !whole_),
      ledger_(manner.hasty),
      group_(bodies_, window_, ledger_, control) {
  const Midway* from = manner.from;
  Time<Real> now;
  if (from != nullptr) {
    now = {from->now.value(), from->now.remainder()};
    resume(*from);
  } else {
    start();
  }
  while (bodies_.motion.rests_on_support(now)) bodies_.motion.raise_support();
  if (whole_ || from != nullptr) {
    window_.open_whole(now);
    group_.start(from != nullptr ? from->collapse : std::nullopt);
    if (from != nullptr && !limits.until && !limits.max_events) group_.look_ahead();
  }
  if (!whole_) {
    simulator_.emplace(OnCalendar<Real>(bodies_, window_, group_, last_, detailed_),
                       now.value() * (1 - 0x1p-50));
  }
  if (!limits.until) return;
  end_ = within_rounding_of(last_instant());
  // An event that ties with the end fires. check_end() finds one that was really later.
  if (bodies_.check.finds_ties) end_ = *end_ + *limits.until * Real(sqrt(epsilon<Real>()));
}

template <class Real>
void Run<Real>::start() {
  bodies_.check.start();
  Row<Real>& row = bodies_.row;
  for (SiteIndex j = 1; j <= row.size(); ++j) bodies_.impacts.bond_if_joined(j);
}

template <class Real>
void Run<Real>::resume(const Midway& from) {
  auto& [row, motion, check, impacts] = bodies_;
  for (SiteIndex s = 0; s <= row.size(); ++s) {
    const Midway::Site& site = from.sites[s];
    if (s > 0 || motion.floor()) {
      row[s].x = site.x;
      row[s].v = Fine(site.v);
    }
    if (s == 0 && row.is_ring()) continue;
    if (row.is_gap(s)) {
      row[s].gap = Fine(site.gap);
      row[s].rate = Fine(site.rate);
      check[s] = site.errors;
    }
    if (!impacts.last_struck.empty()) {
      impacts.last_struck[s] = {{site.last_struck.value(), site.last_struck.remainder()},
                                site.last_struck_error};
    }
  }
  for (SiteIndex j = 1; j <= row.size(); ++j) {
    if (from.sites[j].bonded) impacts.bond(j);
  }
  impacts.transfers = {from.transfers.last_impulse,
                       {from.transfers.heat[0], from.transfers.heat[1]},
                       from.transfers.draws};
  motion.lifted_until = {from.lifted_until.value(), from.lifted_until.remainder()};
  check.clock_error = from.clock_error;
  if (from.doubtful) check.doubt();
  if (from.collapse) check.stop();
  paced_before_ = events_ = from.collisions;
  time_ = from.now.value();
}

template <class Real>
Midway Run<Real>::midway() const {
  const auto& [row, motion, check, impacts] = bodies_;
  const auto rounded = [](const Real& value) { return static_cast<double>(value); };
  Midway midway{.sites = std::vector<Midway::Site>(parameters().n + 1),
                .now = rounded_time(window_.now()),
                .collisions = events_,
                .doubtful = doubtful() || !collapse_is_next(),
                .transfers = {rounded(transfers().last_impulse),
                              {rounded(transfers().heat[0]), rounded(transfers().heat[1])},
                              transfers().draws},
                .lifted_until = rounded_time(motion.lifted_until),
                .collapse = group_.next_collapse()};
  for (SiteIndex end = row.first_end(); end <= row.size(); end = row.next(end)) {
    const auto body = window_.site_now(end);
    for (SiteIndex s = row.begin_of(end); s < end; ++s) midway.sites[row.wrapped(s)].bonded = true;
    Midway::Site& site = midway.sites[end];
    site = {Wide(body.gap), Wide(body.rate), Wide(body.v), rounded(body.x), false, {}, {}, {}};
    if (!impacts.last_struck.empty())
      site.last_struck = rounded_time(impacts.last_struck[end].time);
  }
  return midway;
}

template <class Real>
bool Run<Real>::has_next() {
  if (at_limit()) return false;
  bool more = false;
  if (whole_) {
    more = group_.has_next() && (!end_ || window_.ends_by(group_.flight(), *end_));
  } else if (const auto event = simulator_->peek()) {
    more = !(end_ && *end_ < event->time);
  }
  if (!more && bodies_.check.active()) check_end();
  return more;
}

template <class Real>
void Run<Real>::check_end() {
  auto& [row, motion, check, impacts] = bodies_;
  const Time<Real> end(limits_.until ? last_instant() : time_);
  for (SiteIndex j = row.first_end(); j <= row.size(); j = row.next(j)) {
    if (!row.is_gap(j)) continue;
    if (!limits_.until) {
      check.check_parting(j);
      continue;
    }
    const auto [rest, lag] = window_.since_moved(j, end);
    check.check_at_end(j, window_.site_at(j, end), Wide(rest), lag, Wide(end.value()));
  }
  const Wide slack = abs(check.clock_error) + Wide(end.value()) * check.disturbance();
  if (limits_.until && Wide(window_.now() - end) > slack) check.doubt();
}

template <class Real>
void Run<Real>::step() {
  if (whole_) {
    group_.fire(last_, detailed_);
  } else {
    simulator_->step();
  }
  Real now = window_.now().value();
  if (!(now < latest_time)) {
    throw RunFailure(static_cast<double>(time_),
                     "the collisions go on past t = 1e300: give --until or --max-events");
  }
  if (time_ < now) time_ = std::move(now);
  if (last_.kind == last_.collapse && !collapse_time_) collapse_time_ = time_;
  events_ += last_.kind == last_.lift ? 0 : 1;
  if (++steps_ % (bodies_.check.finds_ties ? 16 : steps_between_reports) == 0) keep_in_touch();
}

template <class Real>
void Run<Real>::keep_in_touch() {
  report_progress(control_, limits_, time_, events_);
  const Row<Real>& row = bodies_.row;
  const bool one_body = !row.is_ring() && row.next(0) == row.size();
  const bool endless = steps_ >= steps_between_reports && parameters().wall_restitution() == 1;
  if (!limits_.until && !limits_.max_events && one_body && endless && !group_.next_is_now()) {
    throw RunFailure(static_cast<double>(time_),
                     "the spheres have joined and bounce for ever: give --until or --max-events");
  }
}

}  // namespace carom::chain
