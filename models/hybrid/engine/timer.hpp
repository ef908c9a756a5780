#pragma once

#include <optional>

#include <fmt/format.h>

#include "models/hybrid/engine/state.hpp"
#include "models/record_writer.hpp"

namespace carom::hybrid {

/// The schedule of an `at` or `every` event. `value` is its time or period, which events may
/// change.
template <class Real>
class Timer {
 public:
  std::optional<Time<Real>> next(const State<Real>& state, const EventRule& rule,
                                 const Real& value) {
    if (rule.trigger == EventRule::at) {
      const bool passed = fired_with_ == value || state.clock - Time<Real>(value) > state.slack();
      return is_finite(value) && !passed ? std::optional(Time<Real>(value)) : std::nullopt;
    }
    if (!(value > 16 * state.slack()) || !is_finite(value)) {
      state.fail(
          fmt::format("the period of the event {} is {}", rule.name, static_cast<double>(value)));
    }
    if (fired_with_ && *fired_with_ != value) {
      // A new period counts from the start too, and first fires after now.
      periods_ = std::floor(static_cast<double>((state.elapsed() + 2 * state.slack()) / value)) + 1;
      fired_with_ = value;
    }
    periods_ = std::max(
        periods_, std::ceil(static_cast<double>((state.elapsed() - 2 * state.slack()) / value)));
    if constexpr (std::is_same_v<Real, double>) {
      return Time<Real>(state.start_time) + decimal_multiple(periods_, value);
    } else {
      return Time<Real>(state.start_time) + Real(periods_ * value);
    }
  }

  bool take_if_due(const State<Real>& state, const EventRule& rule, const Real& value) {
    const std::optional<Time<Real>> time = next(state, rule, value);
    if (!time || *time - state.clock > state.slack()) return false;
    fired_with_ = value;
    ++periods_;
    return true;
  }

 private:
  double periods_ = 1;
  std::optional<Real> fired_with_;
};

}  // namespace carom::hybrid
