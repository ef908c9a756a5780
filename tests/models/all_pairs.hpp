// An independent simulation of hard spheres: every pair and every image at every event, in long
// doubles, with the textbook formulas.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "tests/support/studies.hpp"

namespace carom::test {

struct AllPairs {
  using Real = long double;
  using Vector = std::array<Real, 3>;
  static constexpr Real never = std::numeric_limits<Real>::infinity();

  struct Ball {
    Vector x{}, v{};
    Real radius = 0, mass = 0;
  };
  /// Counted from 1; the walls are -1, -2 and so on.
  struct Hit {
    Real after = never;
    int i = 0, j = 0;
    Vector shift{};
  };

  static std::string axis(int k) { return {"xyz"[k]}; }

  void read(const Collector& bodies) {
    balls.resize(bodies.table.rows);
    for (std::size_t i = 0; i < balls.size(); ++i) {
      balls[i] = {.radius = bodies["radius"][i], .mass = bodies["mass"][i]};
      for (int k = 0; k < dim; ++k) {
        balls[i].x[k] = bodies[axis(k)][i];
        balls[i].v[k] = bodies["v" + axis(k)][i];
      }
    }
  }

  [[nodiscard]] Real nearest(int k, Real offset) const {
    return boundary[k] == "periodic" ? offset - side[k] * std::round(offset / side[k]) : offset;
  }

  /// The deepest overlap of two balls, or of a ball and a wall that stands still.
  [[nodiscard]] Real overlap() const {
    Real deepest = -never;
    for (std::size_t i = 0; i < balls.size(); ++i) {
      const Ball& a = balls[i];
      for (int k = 0; k < dim; ++k) {
        if (boundary[k] == "walls")
          deepest = std::max({deepest, a.radius - a.x[k], a.x[k] + a.radius - side[k]});
      }
      for (std::size_t j = 0; j < i; ++j) {
        Real squared = 0;
        for (int k = 0; k < dim; ++k) squared += square(nearest(k, a.x[k] - balls[j].x[k]));
        deepest = std::max(deepest, a.radius + balls[j].radius - std::sqrt(squared));
      }
    }
    return deepest;
  }

  /// Among the images that can be reached `within` this time.
  [[nodiscard]] Hit next(Real within) const {
    Hit first;
    for (int i = 0; i < std::ssize(balls); ++i) {
      for (int j = i + 1; j < std::ssize(balls); ++j) offer_pair(i, j, within, first);
      for (int k = 0; k < dim; ++k) {
        if (boundary[k] != "walls") continue;
        const Ball& ball = balls[i];
        const Real fall = k == dim - 1 ? g : 0;
        const Real low = k == dim - 1 && amplitude > 0
                             ? floor_time(ball, within)
                             : wall_time(ball.x[k] - ball.radius, ball.v[k], -fall);
        const Real high = wall_time(side[k] - ball.radius - ball.x[k], -ball.v[k], fall);
        if (low < first.after) first = {low, i + 1, -2 * k - 1};
        if (high < first.after) first = {high, i + 1, -2 * k - 2};
      }
    }
    return first;
  }

  void fly(Real time) {
    for (Ball& ball : balls) {
      for (int k = 0; k < dim; ++k) ball.x[k] += ball.v[k] * time;
      ball.x[dim - 1] -= g * time * time / 2;
      ball.v[dim - 1] -= g * time;
    }
    t += time;
  }

  void collide(const Hit& hit) {
    Ball& a = balls[hit.i - 1];
    if (hit.j < 0) {
      const int k = (-hit.j - 1) / 2;
      const Real wall = hit.j == 1 - 2 * dim ? amplitude * omega() * std::cos(omega() * t) : 0;
      a.v[k] = wall - e_wall * (a.v[k] - wall);
      return;
    }
    Ball& b = balls[hit.j - 1];
    Vector normal{};
    Real closing = 0;
    for (int k = 0; k < dim; ++k) {
      normal[k] = (b.x[k] - a.x[k] + hit.shift[k]) / (a.radius + b.radius);
      closing += normal[k] * (a.v[k] - b.v[k]);
    }
    const Real impulse = (1 + e) * closing / (1 / a.mass + 1 / b.mass);
    for (int k = 0; k < dim; ++k) {
      a.v[k] -= impulse * normal[k] / a.mass;
      b.v[k] += impulse * normal[k] / b.mass;
    }
  }

  int dim = 3;
  std::array<std::string, 3> boundary{"periodic", "periodic", "periodic"};
  Vector side{};
  Real e = 1, e_wall = 1, g = 0, amplitude = 0, frequency = 0, t = 0;
  std::vector<Ball> balls{};

 private:
  static Real square(Real x) { return x * x; }
  [[nodiscard]] Real omega() const { return 2 * std::numbers::pi_v<Real> * frequency; }

  static Real wall_time(Real gap, Real rate, Real acceleration) {
    if (acceleration == 0) return rate < 0 ? gap / -rate : never;
    const Real discriminant = rate * rate - 2 * acceleration * gap;
    if (discriminant < 0 || (acceleration > 0 && rate >= 0)) return never;
    return (-rate - std::sqrt(discriminant)) / acceleration;
  }

  // By small steps, then bisection.
  [[nodiscard]] Real floor_time(const Ball& ball, Real within) const {
    const auto gap = [&](Real s) {
      const Real height = ball.x[dim - 1] + ball.v[dim - 1] * s - g * s * s / 2 - ball.radius;
      return height > amplitude ? height : height - amplitude * std::sin(omega() * (t + s));
    };
    const Real step = 1e-3 / frequency;
    for (Real low = 0; low < within; low += step) {
      Real high = low + step;
      if (gap(high) >= 0) continue;
      for (int i = 0; i < 60; ++i)
        (gap((low + high) / 2) >= -1e-14 ? low : high) = (low + high) / 2;
      return low;
    }
    return never;
  }

  void offer_pair(int i, int j, Real within, Hit& first) const {
    const Ball& a = balls[i];
    const Ball& b = balls[j];
    const Real contact = a.radius + b.radius;
    std::array<int, 3> low{}, high{};
    for (int k = 0; k < dim; ++k) {
      if (boundary[k] != "periodic") continue;
      const Real from = b.x[k] - a.x[k], to = from + (b.v[k] - a.v[k]) * within;
      low[k] = static_cast<int>(std::ceil((std::min(from, to) - contact) / side[k]));
      high[k] = static_cast<int>(std::floor((std::max(from, to) + contact) / side[k]));
    }
    for (int x = low[0]; x <= high[0]; ++x) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int z = low[2]; z <= high[2]; ++z) {
          const Vector shift{-x * side[0], -y * side[1], -z * side[2]};
          Real rr = 0, rv = 0, vv = 0;
          for (int k = 0; k < dim; ++k) {
            const Real r = b.x[k] - a.x[k] + shift[k], v = b.v[k] - a.v[k];
            rr += r * r, rv += r * v, vv += v * v;
          }
          const Real discriminant = rv * rv - vv * (rr - contact * contact);
          if (rv >= 0 || discriminant <= 0) continue;
          const Real after = (-rv - std::sqrt(discriminant)) / vv;
          if (after < first.after) first = {after, i + 1, j + 1, shift};
        }
      }
    }
  }
};

}  // namespace carom::test
