#include "bench/baselines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace carom::bench {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

double flight(double gap, double closing) { return closing > 0 ? gap / closing : never; }

}  // namespace

void four_equal_spheres(const double* e, std::size_t runs, double* collisions,
                        double* last_velocity) {
  for (std::size_t run = 0; run < runs; ++run) {
    const double share = (1 + e[run]) / 2;
    std::array<double, 4> v{1, 0, 0, 0};
    std::array<double, 3> gap{1, 1, 1};
    const auto collide = [&](double& left, double& right) {
      const double change = share * (left - right);
      left -= change;
      right += change;
    };
    int count = 0;
    for (;; ++count) {
      const std::array<double, 3> closing{v[0] - v[1], v[1] - v[2], v[2] - v[3]};
      const std::array<double, 3> time{flight(gap[0], closing[0]), flight(gap[1], closing[1]),
                                       flight(gap[2], closing[2])};
      const double first = std::min({time[0], time[1], time[2]});
      if (first == never) break;
      for (std::size_t j = 0; j < 3; ++j) gap[j] -= first * closing[j];
      if (first == time[0]) {
        gap[0] = 0;
        collide(v[0], v[1]);
      } else if (first == time[1]) {
        gap[1] = 0;
        collide(v[1], v[2]);
      } else {
        gap[2] = 0;
        collide(v[2], v[3]);
      }
    }
    collisions[run] = count;
    last_velocity[run] = v[3];
  }
}

void general_chain(const double* e, std::size_t runs, const double* mass, std::size_t spheres,
                   std::uint64_t most_collisions, double* collisions, double* last_velocity) {
  constexpr std::size_t most = 18;
  std::array<double, most> share{};
  for (std::size_t j = 1; j < spheres; ++j) share[j] = mass[j] / (mass[j - 1] + mass[j]);
  for (std::size_t run = 0; run < runs; ++run) {
    std::array<double, most> gap{};
    std::array<double, most> closing{};
    std::fill_n(gap.begin(), spheres, 1.0);
    closing[1] = 1;
    double velocity = 0;
    double unit = 1;
    std::uint64_t count = 0;
    for (; count < most_collisions; ++count) {
      double first = never;
      std::size_t hit = 0;
      for (std::size_t j = 1; j < spheres; ++j) {
        const double time = flight(gap[j], closing[j]);
        if (time < first) {
          first = time;
          hit = j;
        }
      }
      if (hit == 0) break;
      for (std::size_t j = 1; j < spheres; ++j) gap[j] = std::max(0.0, gap[j] - first * closing[j]);
      const double impulse = (1 + e[run]) * closing[hit];
      gap[hit] = 0;
      closing[hit - 1] += impulse * share[hit];
      closing[hit + 1] += impulse * (1 - share[hit]);
      closing[hit] *= -e[run];
      if (hit + 1 == spheres) velocity += unit * impulse * (1 - share[hit]);
      if (count % 64 != 63) continue;
      // Keeps a long run in range.
      const double widest = *std::max_element(gap.begin() + 1, gap.begin() + spheres);
      const double speed = std::abs(closing[hit]);
      for (std::size_t j = 1; j < spheres; ++j) {
        gap[j] /= widest > 0 ? widest : 1;
        closing[j] /= speed;
      }
      unit = unit > 1e-100 ? unit * speed : 0;
    }
    collisions[run] = static_cast<double>(count);
    last_velocity[run] = velocity;
  }
}

}  // namespace carom::bench
