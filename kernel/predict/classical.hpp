// The classical way to find events: Runge-Kutta steps, and a look at the guards before or after
// each. It needs only values, so it takes plain callables. It misses any pair of crossings within a
// step.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernel/predict/closed_form.hpp"

namespace carom {

enum class Method { taylor, euler, rk4, rk45 };
enum class Direction { down, up, both };

/// A root of f between `low`, where f is positive, and `high`, where it is not. The result is on
/// the far side, with f within `tolerance` of zero or no number left between the two ends.
///
/// Plain false position can keep one end for ever. So the value at an end that stays is halved (the
/// Illinois rule), and every third try bisects.
template <class Function>
double regula_falsi(const Function& f, double low, double f_low, double high, double f_high,
                    double tolerance) {
  double miss = -f_high;
  int moved = 0;
  for (unsigned tries = 1; miss > tolerance; ++tries) {
    double x = low + (high - low) * (f_low / (f_low - f_high));
    if (tries % 3 == 0 || !(low < x && x < high)) x = low + (high - low) / 2;
    if (x == low || x == high) break;
    const double value = f(x);
    if (value > 0) {
      if (moved < 0) f_high /= 2;
      low = x;
      f_low = value;
    } else {
      if (moved > 0) f_low /= 2;
      high = x;
      f_high = value;
      miss = -value;
    }
    moved = value > 0 ? -1 : 1;
  }
  return high;
}

/// Boost.Odeint's explicit steppers, behind one face.
class RungeKutta {
 public:
  using State = std::vector<double>;
  using Rates = std::function<void(const State& x, State& rates, double t)>;

  /// Not Method::taylor.
  RungeKutta(Method method, Rates rates) : method_(method), rates_(std::move(rates)) {}

  [[nodiscard]] State step(const State& x, double t, double length) const;

  /// For rk45: shortens `length` until the error is within `tolerance`, relative and absolute, and
  /// returns the length to try next.
  double control(const State& x, double t, double& length, double tolerance) const;

 private:
  Method method_;
  Rates rates_;
};

/// The end of the step that starts at t, on the grid of `step` from `origin`.
inline double next_grid_time(double origin, double step, double t) {
  return origin + (std::floor((t - origin) / step + 1e-6) + 1) * step;
}

/// A whole problem as plain callables.
struct ClassicalProblem {
  using State = RungeKutta::State;

  struct Event {
    std::function<double(const State& x, double t)> guard;
    Direction direction = Direction::both;
    std::function<void(State& x, double t)> act{};
    /// For `predict`: the guard's first and second derivative in time.
    std::function<std::pair<double, double>(const State& x, double t)> slopes{};
  };

  RungeKutta::Rates rates;
  std::vector<Event> events{};
  Method method = Method::rk4;
  double step = 0.01;
  int predict = 0;  ///< 1 or 2 shortens a step to a polynomial's root. 0 locates by regula falsi.
  double event_tolerance = 1e-15;

  /// Takes x from `start` to `end`, returning to the grid after each event. The rules are those of
  /// docs/events.md. Throws std::runtime_error if events repeat without end.
  void integrate(State& x, double start, double end) const;
};

/// How long a step may be for a positive guard, by its polynomial of the given order.
inline double predicted_step(int order, double value, double slope, double bend, double length) {
  const auto root = quadratic_collision_time(std::max(value, 0.0), slope, order == 2 ? bend : 0.0);
  return root ? std::min(*root, length) : length;
}

/// Where in a step of `length` a guard turns negative, given that it is so at the end. One that
/// starts at zero, just after its event, may first move away and come back.
template <class Function>
double locate_crossing(const Function& guard, double at_start, double length, double at_end,
                       double tolerance) {
  double low = 0;
  for (int halving = 0; at_start <= 0; ++halving) {
    if (halving == 60) return 0;
    at_start = guard(low = length / 2);
    if (at_start > 0) break;
    length = low;
    at_end = at_start;
  }
  // A bounce that is lower than the tolerance would otherwise gain height by it.
  return regula_falsi(guard, low, at_start, length, at_end, std::min(tolerance, 1e-4 * at_start));
}

/// A guard at the start of a step. Its sign is such that it is positive.
struct GuardAtStart {
  bool is_watched = false;
  double value = 0, slope = 0, bend = 0, noise = 0;
  std::size_t known_roots = 0;  ///< How many of the first three are zero, just after an instant.
  bool is_low = false;          ///< Whether it is still as near to zero as its last overshoot.
};

struct ClassicalEnd {
  double length;
  std::optional<std::size_t> trigger{};
};

/// Ends a step of `length` at the first crossing that it can see. `value(k, time)` is guard k at
/// that time into it, and `rounding` is that of the clock.
template <class Value>
ClassicalEnd end_classical_step(std::span<const GuardAtStart> guards, double length, int predict,
                                double event_tolerance, double rounding, const Value& value) {
  ClassicalEnd end{length};
  for (std::size_t k = 0; k < guards.size(); ++k) {
    const auto& [is_watched, start, slope, bend, noise, known, is_low] = guards[k];
    if (!is_watched || known > 1 || (predict == 0 && known == 0)) continue;
    // A step ends at the top of a short bounce, so that the next one sees the way down. A bounce no
    // higher than the last overshoot must not overshoot again, or the floor would sink.
    const double root = predicted_step(known > 0 || is_low ? 2 : predict, start, slope, bend,
                                       std::numeric_limits<double>::infinity());
    const double shorter = known > 0 ? root / 2 : root;
    if (!(shorter < end.length)) continue;
    end = {shorter};
    if (known == 0 && (start <= noise || shorter <= rounding)) end.trigger = k;
  }
  for (std::size_t k = 0; k < guards.size(); ++k) {
    if (!guards[k].is_watched) continue;
    const auto guard = [&](double time) { return value(k, time); };
    const double at_end = guard(end.length);
    if (!(-at_end > (guards[k].value <= 0 ? guards[k].noise : 0))) continue;
    if (predict == 0)
      end.length = locate_crossing(guard, guards[k].value, end.length, at_end, event_tolerance);
    end.trigger = k;
  }
  return end;
}

}  // namespace carom
