#pragma once

#include <optional>

#include <fmt/format.h>

#include "models/hybrid/state/context.hpp"
#include "models/record_writer.hpp"

namespace carom::hybrid {

/// The schedule of an `at` or `every` event. `value` is its time or period, which events may
/// change.
template <class Real>
class Timer {
 public:
  std::optional<Time<Real>> next(Context<Real>& context, std::size_t event, const Real& value) {
    using std::ceil, std::floor;
    const EventRule& rule = context.part.events[event];
    if (rule.trigger == EventRule::at) {
      const bool passed =
          fired_with_ == value || context.clock - Time<Real>(value) > context.slack();
      return is_finite(value) && !passed ? std::optional(Time<Real>(value)) : std::nullopt;
    }
    if (!(value > 16 * context.slack()) || !is_finite(value))
      context.fail(
          fmt::format("the period of the event {} is {}", rule.name, static_cast<double>(value)));
    Periodic<Real>& schedule = schedule_of(context, event);
    if (fired_with_ && *fired_with_ != value) {
      // A new period counts from the start too, and first fires after now.
      schedule.count = floor((context.elapsed() + 2 * context.slack()) / value) + 1;
      fired_with_ = value;
    }
    schedule.count =
        larger<Real>(schedule.count, ceil((context.elapsed() - 2 * context.slack()) / value));
    if (schedule.digits / schedule.scale != value) {
      schedule.digits = value;
      if constexpr (std::is_same_v<Real, double>)
        std::tie(schedule.digits, schedule.scale) = as_decimal_fraction(value);
    }
    return schedule.due(context.start_time);
  }

  bool take_if_due(Context<Real>& context, std::size_t event, const Real& value) {
    const std::optional<Time<Real>> time = next(context, event, value);
    if (!time || *time - context.clock > context.slack()) return false;
    fired_with_ = value;
    if (context.part.events[event].trigger == EventRule::every)
      schedule_of(context, event).count += 1;
    return true;
  }

 private:
  static Periodic<Real>& schedule_of(Context<Real>& context, std::size_t event) {
    const std::vector<std::size_t>& periodic = context.part.periodic;
    return context.periodic[static_cast<std::size_t>(std::ranges::lower_bound(periodic, event) -
                                                     periodic.begin())];
  }

  std::optional<Real> fired_with_;
};

}  // namespace carom::hybrid
