// When `at` and `every` events are due.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/events/judge.hpp"
#include "models/record_writer.hpp"

namespace carom::hybrid {

template <class Real>
class Timers {
 public:
  explicit Timers(Context<Real>& context) : context_(context) {}

  void start() {
    context_.agenda.clear();
    if (context_.code().appointments.empty()) return;
    Taylor<Real>& times = context_.interpreters.appointment_times;
    const auto input = [&](std::size_t i) -> const Real& { return context_.x[i]; };
    times.set_steady(input, input);
    for (const auto& [event, slot] : context_.code().appointments) {
      if (is_finite(times[slot])) context_.agenda.emplace_back(times[slot], event);
    }
    std::ranges::sort(context_.agenda);
  }

  /// Calls `take` with each event that is due, and sets the limit of the next step.
  template <class Take>
  void find_due(const Judge<Real>& judge, const Take& take) {
    context_.limit = context_.appointment = context_.end;
    const auto& agenda = context_.agenda;
    std::size_t& passed = context_.appointments_passed;
    while (passed < agenda.size() && has_passed(agenda[passed].first)) ++passed;
    for (std::size_t i = passed; i < agenda.size(); ++i) {
      const auto& [time, event] = agenda[i];
      if (context_.mode_of(event) != Regime::none && look_at(event, time, take)) break;
    }
    for (const auto& [event, slot] : context_.regime().timers)
      look_at(event, judge.value(slot).value, take);
  }

 private:
  [[nodiscard]] bool has_passed(const Real& time) const {
    return context_.clock - Time<Real>(time) > context_.slack();
  }

  // `value` is the event's time or period, which events may change. Returns whether it is to come.
  template <class Take>
  bool look_at(std::size_t event, const Real& value, const Take& take) {
    const bool is_periodic = context_.part.events[event].trigger == EventRule::every;
    std::optional<Time<Real>> time = next(event, value);
    if (time && *time - context_.clock <= context_.slack()) {
      take(event);
      context_.events[event].fired_with = value;
      if (is_periodic) schedule_of(event).count += 1;
      time = next(event, value);
    }
    if (time && !is_periodic && *time < context_.appointment) context_.appointment = *time;
    if (time && *time < context_.limit) context_.limit = *time;
    return time.has_value();
  }

  std::optional<Time<Real>> next(std::size_t event, const Real& value) {
    using std::ceil, std::floor;
    const EventRule& rule = context_.part.events[event];
    std::optional<Real>& fired_with = context_.events[event].fired_with;
    if (rule.trigger == EventRule::at) {
      if (!is_finite(value) || fired_with == value || has_passed(value)) return std::nullopt;
      return Time<Real>(value);
    }
    if (!(value > 16 * context_.slack()) || !is_finite(value))
      context_.fail(
          fmt::format("the period of the event {} is {}", rule.name, static_cast<double>(value)));
    Periodic<Real>& schedule = schedule_of(event);
    if (fired_with && *fired_with != value) {
      // A new period counts from the start too, and first fires after now.
      schedule.count = floor((context_.elapsed() + 2 * context_.slack()) / value) + 1;
      fired_with = value;
    }
    schedule.count =
        larger<Real>(schedule.count, ceil((context_.elapsed() - 2 * context_.slack()) / value));
    if (schedule.digits / schedule.scale != value) {
      schedule.digits = value;
      if constexpr (std::is_same_v<Real, double>)
        std::tie(schedule.digits, schedule.scale) = as_decimal_fraction(value);
    }
    return schedule.due(context_.start_time);
  }

  Periodic<Real>& schedule_of(std::size_t event) {
    const std::vector<std::size_t>& periodic = context_.part.periodic;
    return context_.periodic[static_cast<std::size_t>(std::ranges::lower_bound(periodic, event) -
                                                      periodic.begin())];
  }

  Context<Real>& context_;
};

}  // namespace carom::hybrid
