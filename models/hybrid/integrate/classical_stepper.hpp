#pragma once

#include "models/hybrid/integrate/taylor_stepper.hpp"

namespace carom::hybrid {

/// Steps of a chosen method, which find events from a guard's value or its first derivatives.
class ClassicalStepper final : public Stepper<double> {
 public:
  using Vector = std::vector<double>;

  ClassicalStepper(Context<double>& context, const Solver& solver)
      : context_(context),
        solver_(solver),
        series_(context, solver.tolerance.value_or(epsilon<double>()), std::nullopt, false),
        runge_kutta_(solver.method,
                     [this](const Vector& y, Vector& rates, double t) { rates_at(y, rates, t); }) {}

  void start() override {
    context_.overshoot = segment_.overshoot = tolerance::classical_overshoot;
    if (solver_.method != Method::taylor)
      context_.next_unit = solver_.step.value_or(context_.span / 1000);
  }

  const Segment<double>& plan(const double& limit) override {
    trial_ = context_.x;
    start_.clear();
    for (const std::size_t variable : flows()) start_.push_back(context_.x[variable]);
    const double length = usual_length(limit);
    const std::vector<Guard>& guards = context_.regime().guards;
    auto& jets = context_.noisy_values();
    if (solver_.predict > 0 || context_.stage == stage::settled)
      jets.expand(Noisy<double>(1.0), 1, 2);
    bool in_doubt = false;
    std::vector<GuardAtStart> starts(guards.size());
    for (std::size_t k = 0; k < guards.size(); ++k) {
      const std::size_t known = index_from(context_.known_roots[k]);
      if (!guards[k].moving || guards[k].held || guards[k].kind == Guard::domain) continue;
      const double side = context_.sides[k];
      const auto term = [&](std::size_t order) { return term_of(jets, guards[k], order); };
      context_.expire_offset(guards[k], term(0).value);
      in_doubt = in_doubt || side == 0;
      starts[k] = {side != 0,
                   known > 0 ? 0 : side * (term(0).value - offset(k)),
                   side * term(1).value,
                   2 * side * term(2).value,
                   tolerance::zero * term(0).error,
                   known,
                   offset(k) != 0};
    }
    const ClassicalEnd end = end_classical_step(
        starts, length, solver_.predict, solver_.event_tolerance,
        epsilon<double>() * context_.elapsed(), [&](std::size_t k, double time) {
          return context_.sides[k] * (values_at(time)[guards[k].slot] - offset(k));
        });
    close({end.length, end.length >= limit,
           end.trigger ? static_cast<double>(*end.trigger) : no_guard, in_doubt});
    return segment_;
  }

  void cut(const double& length) override { close({length}); }

  void read(const double& time, Vector& x) override {
    if (solver_.method == Method::taylor) return series_.read(time, x);
    if (time != reached_time_)
      reached_ = runge_kutta_.step(start_, context_.x[0], reached_time_ = time);
    for (std::size_t i = 0; i < reached_.size(); ++i) x[flows()[i]] = reached_[i];
  }

 private:
  [[nodiscard]] std::span<const std::size_t> flows() const {
    return std::span(context_.regime().flow_variables).subspan(1);
  }

  [[nodiscard]] double offset(std::size_t k) const {
    return context_.offset_of(context_.regime().guards[k]);
  }

  // It knows its peaks at its end alone.
  void close(const Step<double>& step) {
    const Regime& regime = context_.regime();
    static_cast<Step<double>&>(segment_) = step;
    segment_.end = context_.end_of(step);
    segment_.unit = step.length > 0 ? step.length : 1;
    segment_.guards.assign(regime.guards.size(), {});
    segment_.peaks.clear();
    for (const Regime::Peak& peak : regime.peaks)
      segment_.peaks.push_back({values_at(step.length)[peak.slot], flat_.data(), flat_});
    read(step.length, trial_);
    segment_.ends.resize(1);
    for (const std::size_t variable : flows()) {
      if (!is_finite(trial_[variable]))
        context_.fail(
            fmt::format("the equation of {} gives no finite number", context_.name_of(variable)));
      const double size = std::abs(context_.x[variable]) + std::abs(trial_[variable]);
      segment_.ends.push_back({trial_[variable], 2 * epsilon<double>() * size, size});
    }
  }

  double usual_length(double limit) {
    reached_time_ = -1;
    double length = limit;
    segment_.next_unit = context_.next_unit;
    if (solver_.step) {
      const double on_grid =
          next_grid_time(0, *solver_.step, context_.elapsed()) - context_.elapsed();
      if (on_grid < limit * (1 - 1e-9)) length = on_grid;
    }
    if (solver_.method == Method::taylor) {
      const Segment<double>& planned = series_.plan(length);
      length = planned.length;
      segment_.next_unit = planned.next_unit;
    } else if (solver_.method == Method::rk45 && (solver_.tolerance || !solver_.step)) {
      length = std::min(length, context_.next_unit);
      segment_.next_unit =
          runge_kutta_.control(start_, context_.x[0], length, solver_.tolerance.value_or(1e-12));
      if (length <= epsilon<double>() * context_.elapsed() && length < limit)
        context_.fail("the step of rk45 has shrunk to nothing");
    }
    return length;
  }

  // On an interpreter of its own, since that of the state may hold the series of the step.
  const Taylor<double>& values_at(double time) {
    read(time, trial_);
    trial_[0] = (context_.clock + time).value();
    if (probed_ != context_.shared_regime())
      probe_.emplace((probed_ = context_.shared_regime())->tape, 0);
    const auto input = [&](std::size_t i) { return trial_[i]; };
    probe_->set_steady(input, [&](std::size_t i) { return context_.levels[i]; });
    probe_->set_moving(input);
    return *probe_;
  }

  void rates_at(const Vector& y, Vector& rates, double t) {
    ++context_.evaluations;
    trial_[0] = t;
    for (std::size_t i = 0; i < y.size(); ++i) trial_[flows()[i]] = y[i];
    const Taylor<double>& values = context_.values(trial_);
    for (std::size_t i = 0; i < y.size(); ++i)
      rates[i] = values[context_.regime().tape.flows[i + 1].rate];
  }

  Context<double>& context_;
  Solver solver_;
  TaylorStepper<double> series_;
  RungeKutta runge_kutta_;
  std::shared_ptr<const Regime> probed_;
  std::optional<Taylor<double>> probe_;
  Segment<double> segment_;
  std::array<double, 2> flat_{};

  Vector start_, trial_, reached_;
  double reached_time_ = -1;
};

}  // namespace carom::hybrid
