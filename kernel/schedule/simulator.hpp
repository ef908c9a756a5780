// The event loop. docs/kernel.md states its contract.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "kernel/numeric/scalar.hpp"
#include "kernel/schedule/calendar.hpp"

namespace carom {

/// start() schedules the first events. fire() brings the bodies of one event up to its time,
/// applies the law, and schedules or cancels each event that this changes.
template <class S, class Real>
concept System = requires(S system, Calendar<Real>& calendar, const Event<Real>& event) {
  system.start(event.time, calendar);
  system.fire(event, calendar);
};

/// The latest time that still counts as `end`: an event within rounding of an end time fires.
template <class Real>
Time<Real> within_rounding_of(const Real& end) {
  return Time<Real>(end) + abs(end) * (epsilon<Real>() * Real(4.0));
}

template <class S, class Real = double>
requires System<S, Real>
class Simulator {
 public:
  explicit Simulator(S system, const Real& start = Real(0.0))
      : system_(std::move(system)), now_(start) {
    system_.start(now_, calendar_);
  }

  [[nodiscard]] const S& system() const { return system_; }
  [[nodiscard]] const Time<Real>& now() const { return now_; }

  /// The next event, if there is one. Changes nothing.
  [[nodiscard]] std::optional<Event<Real>> peek() const {
    if (calendar_.empty()) return std::nullopt;
    return calendar_.top();
  }

  /// Fires the next event, if there is one, and returns it.
  /// Throws std::logic_error if the system has scheduled it before the last one.
  std::optional<Event<Real>> step() {
    if (calendar_.empty()) return std::nullopt;
    if (calendar_.top().time < now_) throw std::logic_error("an event was scheduled in the past");
    const Event<Real> event = calendar_.pop();
    now_ = event.time;
    system_.fire(event, calendar_);
    return event;
  }

  /// Fires every event up to and including `end`, then sets the clock to `end` if that is finite.
  /// Each observer is called as observer(event, system) after each event. One that returns false
  /// stops the run there. Returns the number of events fired.
  template <class... Observers>
  std::uint64_t run_until(const Real& end, Observers&&... observers) {
    const bool bounded = abs(end) < Real(std::numeric_limits<double>::infinity());
    if (!bounded && !(end > Real(0.0))) throw std::invalid_argument("the end time is not a time");
    const Time<Real> last = bounded ? within_rounding_of(end) : now_;
    std::uint64_t fired = 0;
    while (!calendar_.empty() && !(bounded && last < calendar_.top().time)) {
      [[maybe_unused]] const Event<Real> event = *step();
      ++fired;
      bool go_on = true;
      ((go_on = notify(observers, event) && go_on), ...);
      if (!go_on) return fired;
    }
    if (bounded && now_ < Time<Real>(end)) now_ = Time<Real>(end);
    return fired;
  }

 private:
  template <class Observer>
  bool notify(Observer& observer, const Event<Real>& event) const {
    if constexpr (std::is_void_v<decltype(observer(event, system_))>) {
      observer(event, system_);
      return true;
    } else {
      return observer(event, system_);
    }
  }

  S system_;
  Calendar<Real> calendar_;
  Time<Real> now_;
};

}  // namespace carom
