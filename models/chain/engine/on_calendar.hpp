#pragma once

#include "kernel/schedule/calendar.hpp"
#include "models/chain/engine/group.hpp"

namespace carom::chain {

/// A long chain as a System of the kernel. Each gap has an event. So has the open window, which
/// goes before all others until its instant is over.
template <class Real>
class OnCalendar {
 public:
  OnCalendar(Bodies<Real>& bodies, Window<Real>& window, Group<Real>& group, Happening<Real>& last,
             const bool& detailed)
      : bodies_(bodies), window_(window), group_(group), last_(last), detailed_(detailed) {}

  void start(const Time<Real>& now, Calendar<Real>& calendar) {
    calendar.reserve(window_id() + std::size_t{1});
    if (window_.is_open()) return go_on(now, calendar);
    const Row<Real>& row = bodies_.row;
    for (SiteIndex j = row.first_end(); j <= row.size(); j = row.next(j)) predict(j, now, calendar);
  }

  void fire(const Event<Real>& event, Calendar<Real>& calendar) {
    if (!window_.is_open()) {
      if (!calendar.empty()) window_.prefetch(calendar.top().id);
      group_.open(event.id, event.time);
    }
    group_.fire(last_, detailed_);
    go_on(event.time, calendar);
  }

 private:
  [[nodiscard]] EventId window_id() const { return static_cast<EventId>(bodies_.row.size() + 2); }

  void go_on(const Time<Real>& time, Calendar<Real>& calendar) {
    if (group_.next_is_now()) return calendar.schedule(window_id(), time, -1);
    group_.close([&](SiteIndex j) { calendar.cancel(static_cast<EventId>(j)); },
                 [&](SiteIndex j, const Time<Real>& now) { predict(j, now, calendar); });
  }

  void predict(SiteIndex j, const Time<Real>& now, Calendar<Real>& calendar) const {
    const auto id = static_cast<EventId>(j);
    const auto flight = bodies_.motion.flight(j, now);
    if (!flight) return calendar.cancel(id);
    const Real time = smaller(static_cast<Real>(*flight), Real(0x1p1022));
    calendar.schedule(id, now + time, static_cast<std::int32_t>(j));  // Ties go to the leftmost.
  }

  Bodies<Real>& bodies_;
  Window<Real>& window_;
  Group<Real>& group_;
  Happening<Real>& last_;
  const bool& detailed_;
};

}  // namespace carom::chain
