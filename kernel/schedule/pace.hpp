#pragma once

#include <array>
#include <cmath>
#include <limits>

namespace carom {

/// Tells whether steps pile up, from the time that they cover. It is told of them in windows, which
/// double for as long as the steps get shorter.
///
/// If the times of such windows keep one ratio, the steps follow a power law, and that says how
/// many more are to come. Where the ratio drifts, the trend is about to end by itself.
class Pace {
 public:
  Pace() = default;
  explicit Pace(double first_window) : first_(first_window), window_(first_window) {}

  /// The number of steps after which to call add().
  [[nodiscard]] double window() const { return window_; }
  /// Since they began to get shorter.
  [[nodiscard]] double steps() const { return steps_; }
  /// Of the last window.
  [[nodiscard]] double mean_step() const { return mean_step_; }

  void add(double time) {
    const bool is_shorter = time / window_ < mean_step_;
    mean_step_ = time / window_;
    if (!is_shorter) restart();
    times_ = {time, times_[0], times_[1], times_[2], times_[3]};
    steps_ += window_;
    window_ = steps_;
  }

  void restart() {
    times_.fill(std::numeric_limits<double>::quiet_NaN());
    steps_ = 0;
    window_ = first_;
  }

  /// Whether their number grows exponentially with time, or faster, by a law that shows no end.
  [[nodiscard]] bool piles_up() const {
    // Where the count started changes the ratio by half as much in each window, and a step more or
    // less by a few over the window. What is left is a bend in the law itself.
    const auto bend = [&](std::size_t i) { return std::abs(drift(i) - drift(i + 1) / 2); };
    const bool bends = bend(0) > 16 / steps_ && !(bend(0) < bend(1));
    return ratio(0) > 1.0 / 64 && ratio(0) < 1.05 && std::abs(drift(0)) < ratio(0) / 50 && !bends;
  }

  /// By that law, for so much more time. It may be infinite.
  [[nodiscard]] double steps_for(double time) const {
    const double growth = time / times_[0] * (ratio(0) - 1) / ratio(0);
    if (!(growth > -1)) return std::numeric_limits<double>::infinity();
    const double windows = growth == 0 ? time / times_[0] : std::log1p(growth) / std::log(ratio(0));
    return steps_ * std::exp2(windows);
  }

 private:
  [[nodiscard]] double ratio(std::size_t i) const { return times_.at(i) / times_.at(i + 1); }
  [[nodiscard]] double drift(std::size_t i) const { return ratio(i) - ratio(i + 1); }

  double first_ = 0, window_ = 0, steps_ = 0, mean_step_ = 0;
  std::array<double, 5> times_{};  // The latest first.
};

}  // namespace carom
