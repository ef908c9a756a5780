// Events on plain callables. They have no formulas, so what the rules need to know of a guard or a
// reset comes from differences.
#include <array>
#include <numeric>
#include <set>
#include <stdexcept>

#include <fmt/ranges.h>

#include "kernel/numeric/noisy.hpp"
#include "kernel/numeric/tolerances.hpp"
#include "kernel/predict/classical.hpp"
#include "kernel/schedule/firing.hpp"

namespace carom {
namespace {

using State = ClassicalProblem::State;

struct Reading {
  double value, slope, bend;
  double noise, slope_noise, bend_noise;
};

struct Status {
  enum Hold { free, rest, clamp };

  double side = 0, approached_from = 1;
  std::size_t known_roots = 0;
  double offset = 0;  // The overshoot at its last root, which stands for zero.
  Hold hold = free;
};

class ClassicalRun {
 public:
  ClassicalRun(const ClassicalProblem& problem, State& x, double start)
      : problem_(problem),
        stepper_(problem.method, problem.rates),
        probe_(Method::rk4, problem.rates),
        x_(x),
        start_(start),
        t_(start),
        statuses_(problem.events.size()) {}

  void run_until(double end) {
    resolve(true);
    while (t_ < end) {
      const double goal = std::min(next_grid_time(start_, problem_.step, t_), end);
      const auto [length, trigger] = plan(goal - t_);
      x_ = stepper_.step(x_, t_, length);
      t_ = length == goal - t_ ? goal : t_ + length;
      ++steps_;
      bool may_fire = trigger || t_ == end;
      for (Status& status : statuses_) {
        may_fire = may_fire || status.side == 0 || status.hold != Status::free;
        status.known_roots = 0;
      }
      if (trigger) statuses_[*trigger].offset = guard(*trigger, x_, t_);
      keep_holds();
      if (may_fire) resolve(false);
    }
  }

 private:
  // It is positive while the event's condition is false.
  [[nodiscard]] double guard(std::size_t i, const State& x, double t) const {
    const ClassicalProblem::Event& event = problem_.events[i];
    return event.direction == Direction::up ? -event.guard(x, t) : event.guard(x, t);
  }

  [[nodiscard]] Relation relation(std::size_t i) const {
    return problem_.events[i].direction == Direction::both ? Relation::equal : Relation::below;
  }

  [[nodiscard]] State gradient(std::size_t i, State x) const {
    const double value = guard(i, x, t_);
    State slopes;
    for (double& component : x) {
      const double kept = component;
      component += 0x1p-26 * (std::abs(kept) + std::abs(value)) + tolerance::smallest_exact;
      slopes.push_back((guard(i, x, t_) - value) / (component - kept));
      component = kept;
    }
    return slopes;
  }

  [[nodiscard]] Reading read(std::size_t i, const State& x) const {
    const double wait = problem_.step / 256;
    std::array<double, 4> d{};  // Forward differences.
    for (std::size_t k = 0; k < d.size(); ++k) {
      const double time = wait * static_cast<double>(k);
      d.at(k) = guard(i, k == 0 ? x : probe_.step(x, t_, time), t_ + time);
    }
    for (std::size_t k = 1; k < d.size(); ++k) {
      for (std::size_t j = d.size() - 1; j >= k; --j) d.at(j) -= d.at(j - 1);
    }
    const State slopes = gradient(i, x);
    double size = std::abs(d[0]);
    for (std::size_t j = 0; j < x.size(); ++j) {
      if (is_finite(slopes[j] * x[j])) size += std::abs(slopes[j] * x[j]);
    }
    const double slope = (d[1] - d[2] / 2 + d[3] / 3) / wait;
    const double noise = tolerance::instant * epsilon<double>() * (size + std::abs(slope * t_));
    const double blur = 4 * noise + std::abs(d[3]) + 16 * epsilon<double>() * std::abs(d[1]);
    return {d[0], slope, (d[2] - d[3]) / wait / wait, noise, blur / wait, blur / wait / wait};
  }

  ClassicalEnd plan(double length) {
    std::vector<GuardAtStart> starts(statuses_.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      auto& [side, approached_from, known, offset, hold] = statuses_[i];
      if (side == 0 || hold != Status::free) continue;
      Reading now{guard(i, x_, t_), 0, 0, 0, 0, 0};
      if (std::abs(now.value) > 4 * std::abs(offset) && known == 0) offset = 0;
      const ClassicalProblem::Event& event = problem_.events[i];
      if (known > 0 || (problem_.predict > 0 && !event.slopes)) {
        now = read(i, x_);
      } else if (problem_.predict > 0) {
        const double sign = event.direction == Direction::up ? -1 : 1;
        const auto [slope, bend] = event.slopes(x_, t_);
        now = {now.value, sign * slope, sign * bend, problem_.event_tolerance, 0, 0};
      }
      starts[i] = {true,
                   known > 0 ? 0 : side * (now.value - offset),
                   side * now.slope,
                   side * now.bend,
                   now.noise,
                   known,
                   offset != 0};
    }
    return end_classical_step(
        starts, length, problem_.predict, problem_.event_tolerance,
        epsilon<double>() * std::abs(t_), [&](std::size_t i, double time) {
          return statuses_[i].side *
                 (guard(i, stepper_.step(x_, t_, time), t_ + time) - statuses_[i].offset);
        });
  }

  // Sets the side that a guard is on, or is heading for.
  void judge(std::size_t i) {
    Status& status = statuses_[i];
    const Reading now = read(i, x_);
    // Each step adds its rounding.
    const double noise = now.noise * std::sqrt(1 + steps_);
    const bool is_slow =
        std::abs(now.slope) <= now.slope_noise ||
        is_spent(std::abs(now.slope), std::abs(now.bend) / 2, epsilon<double>() * std::abs(t_),
                 tolerance::classical_overshoot * now.noise);
    status.known_roots = std::abs(now.value - status.offset) > noise ? 0
                         : !is_slow                                  ? 1
                         : std::abs(now.bend) > now.bend_noise       ? 2
                                                                     : 3;
    const double first =
        std::array{now.value - status.offset, now.slope, now.bend, 0.0}.at(status.known_roots);
    status.side = first > 0 ? 1 : first < 0 ? -1 : 0;
  }

  void resolve(bool is_start) {
    std::set<std::size_t> repeating;
    for (std::size_t round = 0;; ++round, is_start = false) {
      std::vector<std::size_t> due;
      for (std::size_t i = 0; i < statuses_.size(); ++i) {
        Status& status = statuses_[i];
        if (status.hold != Status::free) continue;
        const Status was = status;
        judge(i);
        const bool at_zero = status.known_roots > 0;
        // A guard that has not left its surface within the instant has not crossed it again.
        const bool lingers = relation(i) == Relation::equal && was.known_roots > 0 && at_zero;
        if (!(is_start ? fires_on_entry(relation(i), false, status.side, at_zero)
                       : turns_true(relation(i), was.side, status.side) && !lingers))
          continue;
        status.approached_from = relation(i) == Relation::equal ? was.side : 1;
        due.push_back(i);
      }
      if (due.empty()) return;
      if (round > tolerance::longest_cascade / 2) repeating.insert(due.begin(), due.end());
      if (round > tolerance::longest_cascade) {
        throw std::runtime_error(
            fmt::format("at t = {}: events repeat without end, and no motion continues them: {}",
                        t_, fmt::join(repeating, ", ")));
      }
      for (const std::size_t i : due) act(i);
    }
  }

  void act(std::size_t i) {
    if (!problem_.events[i].act) return;
    Status& status = statuses_[i];
    const double from = status.approached_from;
    Reading before = read(i, x_);
    if (status.known_roots == 1 && -from * before.value < before.noise && from * before.slope < 0 &&
        std::abs(before.value) <= tolerance::clear * before.noise) {
      // From a little depth, it shows whether the reset puts the state back.
      x_ = stepper_.step(x_, t_, (before.noise + from * before.value) / std::abs(before.slope));
      before = read(i, x_);
    }
    problem_.events[i].act(x_, t_);
    const double value = guard(i, x_, t_);
    const bool is_put_back = std::abs(value) < std::abs(before.value) / 2;
    if (status.known_roots > 0) status.offset = value == before.value ? value : 0;
    judge(i);
    if (status.known_roots == 0 || status.side != -from) return;
    if (status.known_roots == 2) status.hold = Status::rest;
    if (status.known_roots == 1 && is_put_back && relation(i) == Relation::below)
      status.hold = Status::clamp;
  }

  // A held state takes a free step, and then the share of an impact that stops it.
  void keep_holds() {
    for (int sweep = 0, moved = 1; sweep < 200 && std::exchange(moved, 0) > 0; ++sweep) {
      for (std::size_t i = 0; i < statuses_.size(); ++i)
        moved += statuses_[i].hold != Status::free && push_back(i) ? 1 : 0;
    }
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
      Status& status = statuses_[i];
      if (status.hold == Status::free) continue;
      const Reading now = read(i, x_);
      if (status.approached_from * now.value > tolerance::clear * now.noise)
        status = {status.approached_from};
    }
  }

  bool push_back(std::size_t i) {
    Status& status = statuses_[i];
    const double from = status.approached_from;
    const Reading now = read(i, x_);
    const bool has_sunk = from * now.value < -now.noise;
    if (status.hold == Status::clamp) {
      if (has_sunk) problem_.events[i].act(x_, t_);
      return false;
    }
    const bool approaches = from * now.slope < -now.slope_noise && from * now.value <= now.noise;
    if (approaches) {
      State struck = x_;
      problem_.events[i].act(struck, t_);
      const Reading after = read(i, struck);
      if (from * after.slope <
          -after.slope_noise - tolerance::no_restitution * std::abs(now.slope)) {
        status = {-from};  // The reset no longer stops it.
        return false;
      }
      for (std::size_t j = 0; j < x_.size(); ++j)
        x_[j] += (struck[j] - x_[j]) * now.slope / (now.slope - after.slope);
    }
    if (has_sunk) {
      const State slopes = gradient(i, x_);
      const double depth =
          guard(i, x_, t_) / std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0);
      for (std::size_t j = 0; j < x_.size() && is_finite(depth); ++j) x_[j] -= depth * slopes[j];
    }
    return approaches || has_sunk;
  }

  const ClassicalProblem& problem_;
  RungeKutta stepper_, probe_;
  State& x_;
  double start_, t_, steps_ = 0;
  std::vector<Status> statuses_;
};

}  // namespace

void ClassicalProblem::integrate(State& x, double start, double end) const {
  if (!(step > 0) || method == Method::taylor)
    throw std::invalid_argument("callables need a Runge-Kutta method and a positive step");
  ClassicalRun(*this, x, start).run_until(end);
}

}  // namespace carom
