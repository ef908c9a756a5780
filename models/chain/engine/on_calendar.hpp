#pragma once

#include "kernel/schedule/calendar.hpp"
#include "models/chain/engine/group.hpp"
#include "models/model.hpp"

namespace carom::chain {

/// A long chain as a System of the kernel. Each gap has an event. So has the open group, which
/// goes before all others until its instant is over.
template <class Real>
class OnCalendar {
 public:
  OnCalendar(const Row<Real>& row, Group<Real>& group, Happening<Real>& last, const bool& detailed,
             const Control& control)
      : row_(row), group_(group), last_(last), detailed_(detailed), control_(control) {}

  void start(const Time<Real>& now, Calendar<Real>& calendar) {
    calendar.reserve(group_id() + std::size_t{1});
    for (std::size_t j = 0; j <= row_.size(); j = row_.next(j)) predict(j, now, calendar);
  }

  void fire(const Event<Real>& event, Calendar<Real>& calendar) {
    if (!group_.is_open()) {
      if (!calendar.empty()) group_.prefetch(calendar.top().id);
      group_.open(event.id, event.time);
    }
    group_.fire(last_, detailed_);
    while (auto* trial = group_.open_trial()) trial->run_leg([&] { control_.check(); });
    if (group_.next_is_now()) return calendar.schedule(group_id(), event.time, -1);
    group_.close([&](std::size_t j) { calendar.cancel(static_cast<EventId>(j)); },
                 [&](std::size_t j, const Time<Real>& now) { predict(j, now, calendar); });
  }

 private:
  [[nodiscard]] EventId group_id() const { return static_cast<EventId>(row_.size() + 2); }

  void predict(std::size_t j, const Time<Real>& now, Calendar<Real>& calendar) const {
    const auto id = static_cast<EventId>(j);
    const auto flight = row_.flight(j);
    if (!flight) return calendar.cancel(id);
    const Real time = smaller(static_cast<Real>(*flight), Real(0x1p1022));
    calendar.schedule(id, now + time, static_cast<std::int32_t>(j));  // Ties go to the leftmost.
  }

  const Row<Real>& row_;
  Group<Real>& group_;
  Happening<Real>& last_;
  const bool& detailed_;
  const Control& control_;
};

}  // namespace carom::chain
