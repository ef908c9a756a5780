#include "kernel/predict/classical.hpp"

#include <stdexcept>
#include <utility>

#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/euler.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

namespace carom {

namespace odeint = boost::numeric::odeint;

RungeKutta::State RungeKutta::step(const State& x, double t, double length) const {
  State result = x;
  const auto rates = std::cref(rates_);
  if (method_ == Method::euler) odeint::euler<State>().do_step(rates, result, t, length);
  if (method_ == Method::rk4) odeint::runge_kutta4<State>().do_step(rates, result, t, length);
  if (method_ == Method::rk45)
    odeint::runge_kutta_dopri5<State>().do_step(rates, result, t, length);
  return result;
}

double RungeKutta::control(const State& x, double t, double& length, double tolerance) const {
  using Controlled = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<State>>;
  Controlled stepper{Controlled::error_checker_type(tolerance, tolerance)};
  State result = x;
  for (double next = length;; length = next) {
    if (stepper.try_step(std::cref(rates_), result, t, next) == odeint::success || t + next == t)
      return next;
  }
}

void ClassicalProblem::integrate(State& x, double start, double end) const {
  if (!(step > 0) || method == Method::taylor) {
    throw std::invalid_argument("callables need a Runge-Kutta method and a positive step");
  }
  const RungeKutta stepper(method, rates);
  std::vector<double> sides;
  for (const Event& event : events) sides.push_back(event.guard(x, start) < 0 ? -1 : 1);
  for (double t = start; t < end;) {
    const double goal = std::min(next_grid_time(start, step, t), end);
    double length = goal - t;
    for (std::size_t i = 0; predict > 0 && i < events.size(); ++i) {
      const auto [slope, bend] = events[i].slopes(x, t);
      const double shortened = predicted_step(predict, sides[i] * events[i].guard(x, t),
                                              sides[i] * slope, sides[i] * bend, length);
      length = std::min(length, std::max(shortened, 0x1p-50 * std::max(std::abs(t), step)));
    }
    State after = stepper.step(x, t, length);
    for (std::size_t i = 0; predict == 0 && i < events.size(); ++i) {
      const auto guard = [&](double part) {
        return sides[i] * events[i].guard(stepper.step(x, t, part), t + part);
      };
      const double at_end = sides[i] * events[i].guard(after, t + length);
      if (at_end >= 0) continue;
      const double found =
          locate_crossing(guard, sides[i] * events[i].guard(x, t), length, at_end, event_tolerance);
      if (t + found == t) {
        sides[i] = -sides[i];  // It has gone straight back after its event.
        continue;
      }
      after = stepper.step(x, t, length = found);
    }
    const State before = std::exchange(x, after);
    const double began = std::exchange(t, length == goal - t ? goal : t + length);
    for (std::size_t i = 0; i < events.size(); ++i) {
      const double value = sides[i] * events[i].guard(after, t);
      if (value > 0 || value >= sides[i] * events[i].guard(before, began)) continue;
      const Direction way = sides[i] > 0 ? Direction::down : Direction::up;
      sides[i] = -sides[i];
      if (!events[i].act || (events[i].direction != way && events[i].direction != Direction::both))
        continue;
      events[i].act(x, t);
      // The motion after the event says on which side the guard now is.
      const double soon = step * 0x1p-20;
      const double now = events[i].guard(x, t);
      const double next = events[i].guard(stepper.step(x, t, soon), t + soon);
      const bool on_surface = std::abs(now) <= 2 * std::abs(value) + event_tolerance;
      sides[i] = (on_surface ? next - now : now) < 0 ? -1 : 1;
    }
  }
}

}  // namespace carom
