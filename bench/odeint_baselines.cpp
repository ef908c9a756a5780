#include <algorithm>
#include <array>
#include <cmath>

#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include "bench/baselines.hpp"

namespace carom::bench {
namespace {

using State = std::array<double, 2>;

template <class Rates, class Crossed, class Act>
void integrate(State x, double end, const Rates& rates, const Crossed& crossed, const Act& act,
               std::vector<double>& times) {
  namespace odeint = boost::numeric::odeint;
  auto stepper = odeint::make_dense_output(1e-12, 1e-12, odeint::runge_kutta_dopri5<State>());
  for (stepper.initialize(x, 0.0, 0.01); stepper.current_time() < end;) {
    auto [low, high] = stepper.do_step(rates);
    if (!crossed(stepper.current_state())) continue;
    for (double middle = (low + high) / 2; low < middle && middle < high;
         middle = (low + high) / 2) {
      stepper.calc_state(middle, x);
      (crossed(x) ? high : low) = middle;
    }
    stepper.calc_state(high, x);
    act(x);
    if (high <= end) times.push_back(high);
    stepper.initialize(x, high, stepper.current_time_step());
  }
}

template <class Density>
void planet(double g, const Density& density, std::vector<double>& times) {
  bool contact = false;
  const auto rates = [&](const State& x, State& rate, double /*t*/) {
    const double drag = 0.47 * density(x[0]) * 19.625 * x[1] * std::abs(x[1]) / 2;
    rate = {x[1], -g - (drag + (contact ? 1e4 * (x[0] - 2.5) + 250 * x[1] : 0)) / 200};
  };
  integrate(
      {5, 2.5}, 30, rates, [&](const State& x) { return contact ? x[0] > 2.5 : x[0] < 2.5; },
      [&](State& /*x*/) { contact = !contact; }, times);
}

}  // namespace

std::vector<double> odeint_oscillator() {
  std::vector<double> times;
  const auto rates = [](const State& x, State& rate, double t) {
    rate = {x[1], std::cos(t) - 0.1 * x[1] - x[0] - 0.5 * x[0] * x[0] * x[0]};
  };
  integrate(
      {0, 0}, 200, rates, [](const State& x) { return x[0] > 0.5 && x[1] > 0; },
      [](State& x) { x[1] *= -0.8; }, times);
  return times;
}

std::vector<double> odeint_planets() {
  std::vector<double> times;
  planet(
      9.80665,
      [](double h) {
        const double kelvin = 15.04 - 0.00649 * h + 273.1;
        return 101.29 * std::pow(kelvin / 288.08, 5.256) / (0.2869 * kelvin);
      },
      times);
  planet(
      3.693,
      [](double h) {
        return 0.699 * std::exp(-0.00009 * h) / (0.1921 * (-31 - 0.000998 * h + 273.1));
      },
      times);
  std::ranges::sort(times);
  return times;
}

}  // namespace carom::bench
