#include "kernel/predict/classical.hpp"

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

}  // namespace carom
