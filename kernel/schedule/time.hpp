#pragma once

#include <array>

namespace carom {

/// A finite time in two parts, so that a short flight added to a late clock is not rounded away.
/// With doubles, sums and differences hold to about 1e-32 of the clock's reading.
template <class Real = double>
class Time {
 public:
  Time() : high_(0.0), low_(0.0) {}
  explicit Time(const Real& value) : high_(value), low_(0.0) {}
  /// Rebuilds a time from its value() and remainder().
  Time(const Real& value, const Real& remainder) : high_(value), low_(remainder) {}

  /// The nearest Real.
  [[nodiscard]] const Real& value() const { return high_; }
  [[nodiscard]] const Real& remainder() const { return low_; }

  /// For a batch, to set them lane by lane.
  std::array<Real*, 2> parts() { return {&high_, &low_}; }

  friend Time operator+(const Time& time, const Real& duration) {
    const Real sum = time.high_ + duration;
    const Real taken = sum - time.high_;
    const Real error = ((time.high_ - (sum - taken)) + (duration - taken)) + time.low_;
    const Real high = sum + error;
    return {high, error - (high - sum)};
  }

  friend Real operator-(const Time& later, const Time& earlier) {
    return (later.high_ - earlier.high_) + (later.low_ - earlier.low_);
  }

  friend bool operator==(const Time& a, const Time& b) {
    return a.high_ == b.high_ && a.low_ == b.low_;
  }
  friend bool operator<(const Time& a, const Time& b) {
    return a.high_ < b.high_ || (a.high_ == b.high_ && a.low_ < b.low_);
  }

 private:
  Real high_;
  Real low_;
};

}  // namespace carom
