#pragma once

#include <optional>

#include "kernel/schedule/simulator.hpp"
#include "models/chain/columns.hpp"
#include "models/chain/engine/on_calendar.hpp"
#include "models/chain/progress.hpp"

namespace carom::chain {

struct Manner {
  const Midway* from = nullptr;  ///< A state to begin at, in place of the start.
  bool hasty = false;            ///< See Ledger.
  bool on_calendar = false;      ///< However short the chain is.
};

/// One run of any chain, an event at a time. Real is double or Precise.
template <class Number>
class Run {
 public:
  using Real = Number;
  using Fine = Unbounded<Real>;

  /// `parameters` must outlive the run.
  Run(const Parameters<Real>& parameters, const Limits<Real>& limits, Control& control,
      const Manner& manner = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  /// Makes last() give positions and velocities.
  void report_details() { detailed_ = true; }

  /// Whether another event comes within the limits.
  bool has_next();
  [[nodiscard]] Real next_time() const {
    return larger(time_,
                  (whole_ ? window_.after(group_.flight()) : simulator_->peek()->time).value());
  }
  /// Performs the next event: has_next() must hold. Throws RunFailure if the run cannot end.
  void step();

  [[nodiscard]] const Happening<Real>& last() const { return last_; }
  /// Of the last event.
  [[nodiscard]] const Real& time() const { return time_; }
  [[nodiscard]] const Parameters<Real>& parameters() const { return bodies_.row.parameters(); }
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
  [[nodiscard]] const Transfers<Real>& transfers() const { return bodies_.impacts.transfers; }

  /// Whether rounding could have changed the order of the collisions before any collapse.
  [[nodiscard]] bool doubtful() const { return bodies_.check.doubtful(); }
  void give_up_checking() { bodies_.check.doubt(); }
  [[nodiscard]] bool collapse_is_next() const { return group_.next_collapse().has_value(); }
  /// The collisions so far, less those within a burst at one instant.
  [[nodiscard]] double paced_collisions() const {
    return static_cast<double>(paced_before_ + group_.paced_collisions());
  }
  void take_time() { ledger_.take_time(); }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  /// The state after the last event, which must be before any collapse, for a run that will not
  /// check its order.
  [[nodiscard]] Midway midway() const;

  /// Calls visit(index, Sphere) for each sphere at the time t, between the last event and the next.
  ///
  /// Rounding moves positions and velocities apart from the gaps and rates. The latter decide, so
  /// that no sphere is shown overlapping or closing on one that it is not.
  template <class Visit>
  void read(const Real& t, const Visit& visit) const {
    // A run that ends with an event shows the state just after it, not that at its rounded time.
    const bool just_after = whole_ && t == time_ && (!limits_.until || at_limit());
    const Row<Real>& row = bodies_.row;
    const Fine zero(0.0);
    typename Row<Real>::Site before;
    Sphere<Real> sphere{row.left_wall(), Real(0.0), Real(0.0), Real(0.0)};
    if (const auto& floor = bodies_.motion.floor()) {
      const auto phase = floor->phase_at(Time<Real>(t));
      sphere.x += floor->height(phase);
      sphere.v = floor->velocity(phase);
    }
    for (SiteIndex s = 1, end = row.first_end(); s <= row.size(); end = row.next(end)) {
      const auto body = just_after ? row[end] : window_.site_at(end, Time<Real>(t));
      Real x = body.x;
      for (SiteIndex i = s; i < end; ++i) x -= row.reach(i);
      for (; s <= std::min(end, row.size()); ++s) {
        const bool bonded = s != row.begin_of(end);
        Real v = static_cast<Real>(body.v);
        if (s > 1 || parameters().left) {
          const Real nearest = sphere.x + row.reach(s - 1);
          if (bonded || before.gap == zero || x < nearest) x = nearest;
          if (bonded || before.rate == zero || (before.rate > zero) != (v > sphere.v)) v = sphere.v;
        }
        sphere = {x, v, row.sphere_mass(s), static_cast<Real>(bonded ? zero : before.gap)};
        visit(static_cast<std::size_t>(s - 1), sphere);
      }
      before = body;
    }
  }

 private:
  [[nodiscard]] Real last_instant() const { return *limits_.until * (1 + limits_.lateness); }
  void start();
  void resume(const Midway& from);
  void check_end();
  void keep_in_touch();

  Limits<Real> limits_;
  Control& control_;
  bool whole_;
  bool detailed_ = false;
  Bodies<Real> bodies_;
  Window<Real> window_;
  Ledger ledger_;
  Group<Real> group_;
  Happening<Real> last_;
  std::optional<Simulator<OnCalendar<Real>, Real>> simulator_;
  std::optional<Time<Real>> end_;
  std::optional<Real> collapse_time_;
  Real time_ = Real(0.0);
  std::uint64_t events_ = 0;
  std::uint64_t paced_before_ = 0;
  std::uint64_t steps_ = 0;
};

extern template class Run<double>;
extern template class Run<Precise>;

}  // namespace carom::chain
