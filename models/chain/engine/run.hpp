#pragma once

#include <optional>

#include "kernel/schedule/simulator.hpp"
#include "models/chain/engine/group.hpp"
#include "models/chain/engine/midway.hpp"
#include "models/chain/engine/on_calendar.hpp"
#include "models/model.hpp"

namespace carom::chain {

enum class Scheduling { by_size, calendar };

/// One run of a chain, an event at a time.
template <class Real>
class Run {
 public:
  using Fine = Unbounded<Real>;

  /// `parameters` must outlive the run.
  Run(const Parameters<Real>& parameters, const Limits<Real>& limits, Control& control,
      Scheduling scheduling = Scheduling::by_size)
      : limits_(limits),
        control_(control),
        whole_(scheduling == Scheduling::by_size && parameters.n <= most_short_spheres),
        row_(parameters, !(whole_ && set_short_start(parameters))),
        group_(row_, whole_) {
    if (!whole_) simulator_.emplace(OnCalendar<Real>(row_, group_, last_, detailed_, control));
    if (limits.until) end_ = within_rounding_of(*limits.until);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  void resume(const Midway& from) requires std::is_same_v<Real, double> {
    const std::size_t first = row_.is_gap(0) ? 0 : 1;
    for (std::size_t i = 0; row_.is_gap(first + i); ++i) {
      row_[first + i].gap = from.gap[i];
      row_[first + i].rate = from.rate[i];
    }
    events_ = from.collisions;
    group_.resume(from.clock, Wide(from.elapsed), from.collisions, from.watching);
    time_ = group_.now().value();
  }

  /// Makes last() give positions and velocities, where the row tracks them.
  void report_details() { detailed_ = true; }

  /// A trial that the caller may run, with others, before has_next() does.
  Trial<Fine>* open_trial() { return at_limit() ? nullptr : group_.open_trial(); }

  /// Whether another event comes within the limits. Throws RunFailure if the run cannot end.
  bool has_next() {
    if (at_limit()) return false;
    while (Trial<Fine>* trial = group_.open_trial()) trial->run_leg([&] { control_.check(); });
    if (whole_) return group_.has_next() && (!end_ || group_.next_is_by(*end_));
    const auto event = simulator_->peek();
    return event && !(end_ && *end_ < event->time);
  }

  [[nodiscard]] Real next_time() const {
    return larger(time_, whole_ ? group_.next_time() : simulator_->peek()->time.value());
  }

  /// Performs the next event: has_next() must hold.
  void step() {
    if (whole_) {
      group_.fire(last_, detailed_);
    } else {
      simulator_->step();
    }
    const Real now = group_.now().value();
    if (!(now < latest)) {
      throw RunFailure(static_cast<double>(time_),
                       "the collisions go on past t = 1e300: give --until or --max-events");
    }
    time_ = larger(time_, now);
    if (last_.kind == last_.collapse && !collapse_time_) collapse_time_ = time_;
    if (++events_ % 4096 == 0) keep_in_touch();
  }

  [[nodiscard]] const Happening<Real>& last() const { return last_; }
  /// Of the last event.
  [[nodiscard]] const Real& time() const { return time_; }
  [[nodiscard]] const Parameters<Real>& parameters() const { return row_.parameters(); }
  [[nodiscard]] bool at_limit() const {
    return limits_.max_events && events_ >= *limits_.max_events;
  }
  [[nodiscard]] Real end_time() const {
    return limits_.until && !at_limit() ? *limits_.until : time_;
  }
  [[nodiscard]] const std::optional<Real>& collapse_time() const { return collapse_time_; }
  [[nodiscard]] double collisions() const {
    return collapse_time_ ? infinity : static_cast<double>(events_);
  }

  /// Calls visit(index, Sphere) for each sphere at the time t, between the last event and the next.
  template <class Visit>
  void read(const Real& t, const Visit& visit) const {
    if constexpr (std::is_same_v<Real, double>) {
      if (!row_.tracked()) return read_short(t, visit);
    }
    read_tracked(t, visit);
  }

 private:
  static constexpr double latest = 1e300;

  bool set_short_start(const Parameters<Real>& parameters) {
    if constexpr (std::is_same_v<Real, double>) {
      if (!has_lane_shape(parameters)) return false;
      start_.set(parameters);
      return start_.even();
    }
    return false;
  }

  void keep_in_touch() {
    control_.check();
    double fraction = limits_.until ? static_cast<double>(time_ / *limits_.until) : 0;
    if (limits_.max_events) {
      fraction = std::max(fraction,
                          static_cast<double>(events_) / static_cast<double>(*limits_.max_events));
    }
    control_.fraction.store(fraction, std::memory_order_relaxed);
    control_.events.store(events_, std::memory_order_relaxed);

    const bool one_body = row_.next(0) == row_.size();
    const bool elastic = parameters().wall_restitution() == 1;
    if (!limits_.until && !limits_.max_events && one_body && elastic && !group_.next_is_now()) {
      throw RunFailure(static_cast<double>(time_),
                       "the spheres have joined and bounce for ever: give --until or --max-events");
    }
  }

  template <class Visit>
  void read_short(double t, const Visit& visit) const {
    std::array<double, most_short_spheres + 1> gap{};
    std::array<double, most_short_spheres + 1> rate{};
    for (std::size_t j = row_[0].other_end; j <= row_.size(); j = row_.next(j)) {
      const auto site = site_at(j, t);
      gap[j] = static_cast<double>(site.gap);
      rate[j] = static_cast<double>(site.rate);
    }
    ShortStart<double>::PerSphere x;
    ShortStart<double>::PerSphere v;
    start_.positions([&](std::size_t j) { return gap[j]; }, t, x);
    start_.velocities([&](std::size_t j) { return rate[j]; }, v);
    for (std::size_t i = 0; i < row_.size(); ++i) {
      visit(i, Sphere<double>{x[i], v[i], start_.mass[i], gap[i]});
    }
  }

  // Rounding moves positions and velocities apart from the gaps and rates. The latter decide, so
  // that no sphere is shown overlapping or closing on one that it is not.
  template <class Visit>
  void read_tracked(const Real& t, const Visit& visit) const {
    const Fine zero(0.0);
    typename Row<Real>::Site before;
    Sphere<Real> sphere{row_[0].x, Real(0.0), Real(0.0), Real(0.0)};
    for (std::size_t s = 1, end = row_[0].other_end; s <= row_.size(); end = row_.next(end)) {
      const auto body = site_at(end, t);
      Real x = body.x;
      for (std::size_t i = s; i < end; ++i) x -= row_.reach(i);
      for (; s <= std::min(end, row_.size()); ++s) {
        const bool bonded = s != body.other_end;
        const Real nearest = sphere.x + row_.reach(s - 1);
        Real v = static_cast<Real>(body.v);
        if (row_.is_gap(s - 1)) {
          if (bonded || before.gap == zero || x < nearest) x = nearest;
          if (bonded || before.rate == zero || (before.rate > zero) != (v > sphere.v)) v = sphere.v;
        }
        sphere = {x, v, parameters().mass_of(s - 1), static_cast<Real>(bonded ? zero : before.gap)};
        visit(s - 1, sphere);
      }
      before = body;
    }
  }

  [[nodiscard]] typename Row<Real>::Site site_at(std::size_t s, const Real& t) const {
    // A run that ends with an event shows the state just after it, not that at its rounded time.
    const bool just_after = whole_ && t == time_ && (!end_ || at_limit());
    return just_after ? row_[s] : group_.site_at(s, t);
  }

  Limits<Real> limits_;
  Control& control_;
  bool whole_;
  bool detailed_ = false;
  ShortStart<double> start_;
  Row<Real> row_;
  Group<Real> group_;
  Happening<Real> last_;
  std::optional<Simulator<OnCalendar<Real>, Real>> simulator_;
  std::optional<Time<Real>> end_;
  std::optional<Real> collapse_time_;
  Real time_ = Real(0.0);
  std::uint64_t events_ = 0;
};

}  // namespace carom::chain
