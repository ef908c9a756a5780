// When a body in free fall meets a floor that moves as a sine.
#pragma once

#include <array>
#include <numbers>

#include "kernel/predict/closed_form.hpp"
#include "kernel/predict/crossing.hpp"

namespace carom {

/// The floor is at amplitude sin(2 pi (phase + frequency t)).
struct ShakenFloor {
  struct Motion {
    double height;
    double velocity;
  };

  [[nodiscard]] double angular_frequency() const { return 2 * std::numbers::pi * frequency; }
  [[nodiscard]] double peak_acceleration() const {
    return amplitude * angular_frequency() * angular_frequency();
  }
  /// The part of a cycle that has passed at t.
  [[nodiscard]] double phase_at(double t) const {
    const double cycles = phase + frequency * t;
    return cycles - std::floor(cycles);
  }
  [[nodiscard]] Motion at(double t) const {
    const auto [sine, cosine] = portable::sincos(2 * std::numbers::pi * phase_at(t));
    return {amplitude * sine, amplitude * angular_frequency() * cosine};
  }

  double amplitude = 0;
  double frequency = 0;
  double phase = 0;
};

class FloorPredictor {
 public:
  /// A body is at `height` with `velocity` at the time `start`, and falls at `g`. Gives the time of
  /// its first impact. The search may give up beyond `horizon`, which changes no earlier time.
  std::optional<double> impact(const ShakenFloor& floor, double start, double height,
                               double velocity, double g, double horizon) {
    const double step = 1 / floor.angular_frequency();
    for (double t = start;;) {
      const double flown = t - start;
      const double z = height + (velocity - g / 2 * flown) * flown;
      const double v = velocity - g * flown;
      if (z > floor.amplitude) {
        const std::optional<double> above = quadratic_collision_time(z - floor.amplitude, v, -g);
        if (!above || t + *above * almost > horizon) return std::nullopt;
        if (*above > step) {
          if (t + *above == t) return t;
          t += *above;
          continue;
        }
      }
      const ShakenFloor::Motion motion = floor.at(t);
      const double gap = std::max(0.0, z - motion.height);
      const double rate = v - motion.velocity;
      const double soonest =
          quadratic_collision_time(gap, rate, -g - floor.peak_acceleration()).value_or(0);
      if (t + soonest * almost > horizon) return std::nullopt;

      // The gap over the next radian of the floor's motion.
      std::array<double, degree + 1> p{-motion.height, -motion.velocity * step};
      for (std::size_t k = 2; k <= degree; ++k) p[k] = -p[k - 2] / static_cast<double>(k * (k - 1));
      p[0] = gap;
      p[1] = rate * step;
      p[2] -= g / 2 * step * step;
      const double noise = epsilon<double>() * (abs(z) + floor.amplitude);
      const double shortest = 4 * epsilon<double>() * (1 + abs(t) / step);
      const auto crossing = fused<double>([&] { return finder_.find(p, noise, shortest); });
      const double next = t + step * (crossing ? crossing->at : 1);
      if ((crossing && crossing->certain) || next == t) return next;
      t = next;
    }
  }

 private:
  static constexpr std::size_t degree = 18;   // 1/19! is below rounding.
  static constexpr double almost = 1 - 1e-6;  // Keeps a bound below a rounded root.

  CrossingFinder<double> finder_;
};

}  // namespace carom
