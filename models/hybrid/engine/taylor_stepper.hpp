#pragma once

#include <fmt/format.h>

#include "kernel/predict/crossing.hpp"
#include "kernel/predict/step_control.hpp"
#include "models/hybrid/engine/state.hpp"
#include "models/hybrid/engine/stepper.hpp"

namespace carom::hybrid {

template <class Real>
class TaylorStepper final : public Stepper<Real> {
 public:
  /// Without `finds_roots` it only integrates.
  TaylorStepper(State<Real>& state, const Real& tolerance, std::optional<double> longest,
                bool finds_roots = true)
      : state_(state),
        tolerance_(tolerance),
        longest_(longest),
        finds_roots_(finds_roots),
        scaled_(state.order + 1) {}

  void start(const Real& span) override {
    span_ = span;
    next_scale_ = scale_ = span / 16;
    creeps_ = stalls_ = 0;
    at_branch_point_ = false;
    largest_.assign(state_.x.size(), Real(0.0));
    this->evaluations = 0;
  }

  Step<Real> plan(const Real& limit, bool after_instant) override {
    state_.project();
    noise_ = nullptr;

    const Real shortest = 4 * epsilon<Real>() * state_.elapsed();
    bool expanded = stalls_ < 8 && expand();
    if (expanded && after_instant && hides_a_product()) {
      next_scale_ *= 0x1p-20;
      expanded = expand();
    }
    if (!expanded || scale_ * reach_ <= shortest) return creep(limit, expanded && !after_instant);
    creeps_ = 0;
    next_scale_ = smaller<Real>(scale_ * reach_, 2 * larger(span_, state_.elapsed()));
    Step<Real> step{smaller<Real>(scale_ * reach_, Real(longest_.value_or(infinity)))};
    if (!(step.length < limit)) step = {limit, true};
    if (finds_roots_) find_first_root(step, shortest);
    stalls_ = step.length <= shortest / 1024 && !step.reaches_limit ? stalls_ + 1 : 0;
    return step;
  }

  void read(const Real& time, std::vector<Real>& x) override {
    const Regime& regime = state_.regime();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      x[regime.flow_variables[i]] =
          value_at<Real>(state_.series().series(regime.tape.flows[i].state), time / scale_);
    }
  }

  void commit(const Real& time, std::vector<Real>& peaks) override {
    const Regime& regime = state_.regime();
    const Real part = time / scale_;
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::span<const Real> c = state_.series().series(regime.tape.flows[i].state);
      const std::size_t variable = regime.flow_variables[i];
      state_.x[variable] = value_at(c, part);
      const Real size = size_at(c, part);
      // A value that was all rounding stays so, however short the step.
      Real& error = state_.error[variable];
      error = larger<Real>(
          2 * epsilon<Real>() * size,
          abs(c[0]) <= 2 * error ? smaller<Real>(error, 2 * abs(state_.x[variable])) : Real(0.0));
      largest_[variable] = larger(largest_[variable], size);
      if (!is_finite(size))
        state_.fail(fmt::format("{} grows without bound", state_.name_of(variable)));
    }
    for (std::size_t i = 0; i < peaks.size(); ++i) raise_peak(regime.peaks[i], part, peaks[i]);
  }

  [[nodiscard]] Real scale() const override { return next_scale_; }

  [[nodiscard]] bool is_eventless() const override {
    const std::vector<Guard>& guards = state_.regime().guards;
    for (std::size_t k = 0; k < guards.size(); ++k) {
      if (!guards[k].moving || guards[k].held) continue;
      const std::span<const Real> c = state_.series().series(guards[k].slot);
      const auto turns = [&](const Real& term) {
        return state_.sides[k] == 0 ? term != 0 : term * state_.sides[k] < 0;
      };
      if (!exact_ || std::any_of(c.begin() + 1, c.end(), turns)) return false;
    }
    return creeps_ == 0;
  }

  [[nodiscard]] std::optional<std::size_t> stiff_variable() const override {
    const Regime& regime = state_.regime();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::span<const Real> c = state_.series().series(regime.tape.flows[i].state);
      if (abs(c[1]) + abs(c[2]) > largest_[regime.flow_variables[i]] / 100) return std::nullopt;
    }
    return limiting_;
  }

 private:
  // Returns false where the solution has no series.
  bool expand() {
    const bool noisy = std::exchange(at_branch_point_, false);
    scale_ = next_scale_;
    for (int attempt = 0; attempt < 6; ++attempt, scale_ *= 0x1p-48) {
      if (noisy || attempt > 1) {
        expand_with_noise();
      } else {
        Taylor<Real>& series = state_.values(state_.x);
        for (std::size_t i = 1; i < state_.dead_zones.size(); ++i) {
          Real& rate = series[state_.regime().tape.flows[i].rate];
          if (abs(rate) <= state_.dead_zones[i]) rate = Real(0.0);
        }
        series.expand(scale_, 1, state_.order);
      }
      this->evaluations += static_cast<double>(state_.order);
      if (measure()) return true;
      if (attempt == 1 && !noisy) scale_ = next_scale_ * 0x1p48;
    }
    return false;
  }

  // Whether a product starts so flatly that its series may show nothing of it. Steps that start
  // short, and grow by a bounded factor, see it in time.
  [[nodiscard]] bool hides_a_product() const {
    const auto size = [&](Slot slot, std::size_t terms) {
      return size_at<Real>(state_.series().series(slot).first(terms), Real(reach_));
    };
    const std::size_t all = state_.order + 1;
    return std::ranges::any_of(state_.regime().tape.long_products,
                               [&](const Tape::Recurrence& product) {
                                 return size(product.out, 6) <= 0x1p-30 * size(product.out, all) &&
                                        size(product.a, all) > 0 && size(product.b, all) > 0;
                               });
  }

  // Takes the operand of a root as zero where it is so within rounding.
  void expand_with_noise() {
    auto& jets = state_.noisy_values();
    jets.expand(scale_, 1, state_.order);
    Taylor<Real>& series = state_.values(state_.x);
    for (Slot slot = 0; slot < state_.regime().tape.slots.size(); ++slot) {
      std::ranges::transform(jets.series(slot), &series[slot], &Noisy<Real>::value);
    }
  }

  bool measure() {
    const Regime& regime = state_.regime();
    const Taylor<Real>& series = state_.series();
    StepControl<Real> control(tolerance_);
    limiting_.reset();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::span<const Real> c = series.series(regime.tape.flows[i].state);
      if (!is_finite(c[1])) return false;
      if (control.bound_error(c)) limiting_ = regime.flow_variables[i];
    }
    // A guard may have no value where it does not apply, as in the untaken branch of an if.
    const auto bound = [&](Slot slot, double slack) {
      if (is_finite(series[slot])) control.bound_error(series.series(slot), slack);
    };
    for (std::size_t k = 0; k < regime.guards.size(); ++k) {
      const Guard& guard = regime.guards[k];
      if (guard.moving && !guard.held && guard.kind != Guard::domain && state_.sides[k] != 0)
        bound(guard.slot, 1);
    }
    for (const Slot slot : regime.peaks) bound(slot, 1);
    for (const Slot slot : regime.tape.singular) bound(slot, 0x1p28);
    for (const Slot slot : regime.tape.saturating) control.bound_approach(series.series(slot));
    reach_ = control.reach();
    exact_ = control.exact() && regime.tape.saturating.empty();
    return control.finite() && reach_ > 0;
  }

  // Gets across a branch point, where steps shrink to nothing, by Euler steps of about one
  // rounding.
  Step<Real> creep(const Real& limit, bool closing_in) {
    using std::ldexp;
    scale_ = ldexp(
        larger<Real>(4 * epsilon<Real>() * state_.elapsed(), span_ * epsilon<Real>() * 0x1p-30),
        creeps_);
    expand_with_noise();
    const Regime& regime = state_.regime();
    Taylor<Real>& series = state_.series();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::size_t variable = regime.flow_variables[i];
      Real* c = &series[regime.tape.flows[i].state];
      if (!is_finite(c[1])) {
        state_.fail(fmt::format("the equation of {} gives {}", state_.name_of(variable),
                                static_cast<double>(series[regime.tape.flows[i].rate]) > 0
                                    ? "infinity"
                                    : "no finite number"));
      }
      if (closing_in && creeps_ == 0 &&
          abs(c[1]) > largest_[variable] * sqrt(epsilon<Real>()) / 64) {
        state_.fail(fmt::format("the equation of {} blows up", state_.name_of(variable)));
      }
      std::fill_n(c + 2, state_.order - 1, Real(0.0));
    }
    for (const Slot slot : regime.peaks) std::fill_n(&series[slot] + 1, state_.order, Real(0.0));
    if (scale_ > larger(span_, state_.elapsed()) * 0x1p-24) {
      state_.fail(
          fmt::format("the equation of {} has a singularity that the solution does not leave",
                      state_.name_of(limiting_.value_or(1))));
    }
    ++creeps_;
    stalls_ = 0;
    next_scale_ = scale_;
    return {smaller(scale_, limit), !(scale_ < limit), std::nullopt, true};
  }

  // The polynomial of a slot over `part` of the scale.
  std::span<Real> over(Slot slot, const Real& part, int sign) {
    const std::span<const Real> c = state_.series().series(slot);
    const Real square = part * part;
    Real power(sign);
    for (std::size_t k = 0; k < c.size(); k += 2, power *= square) {
      scaled_[k] = c[k] * power;
      if (k + 1 < c.size()) scaled_[k + 1] = c[k + 1] * (power * part);
    }
    return scaled_;
  }

  Real noise_of(Slot slot) {
    if (noise_ == nullptr) noise_ = &state_.noisy_values();
    return 2 * (*noise_)[slot].error;
  }

  void find_first_root(Step<Real>& step, const Real& shortest) {
    const std::vector<Guard>& guards = state_.regime().guards;
    for (std::size_t k = 0; k < guards.size(); ++k) {
      const Guard& guard = guards[k];
      const std::size_t known = std::exchange(state_.known_roots[k], 0);
      if (!guard.moving || guard.held) continue;
      const Real& value = state_.series()[guard.slot];
      if (state_.sides[k] == 0 || !is_finite(value)) {
        // One that has been at zero, or without a value, is judged anew once it is not.
        const bool wakes = state_.sides[k] == 0
                               ? known == 0 && value != 0 && abs(value) > noise_of(guard.slot)
                               : guard.kind != Guard::domain;
        if (wakes && stalls_ == 0) step = {Real(0.0), false, std::nullopt, true};
        continue;
      }
      const std::span<Real> p = over(guard.slot, step.length / scale_, state_.sides[k]);
      state_.expire_offset(guard, value);
      p[0] -= state_.offset_of(guard) * state_.sides[k];
      if (known == 0 && stays_positive<Real>(p)) continue;
      const Real noise = noise_of(guard.slot);
      std::fill_n(p.begin(),
                  std::min(p.size(), known > 0                     ? known
                                     : p[0] <= 0 && p[0] >= -noise ? 1
                                                                   : 0),
                  Real(0.0));
      const auto crossing = finder_.find(p, noise, shortest / step.length, known > 0);
      if (!crossing) continue;
      step = {step.length * crossing->at, step.reaches_limit && crossing->at == 1};
      if (crossing->certain) step.trigger = k;
      at_branch_point_ = crossing->certain && guard.kind == Guard::domain;
    }
  }

  void raise_peak(Slot slot, const Real& part, Real& peak) {
    const std::span<const Real> p = over(slot, part, 1);
    peak = larger(larger(peak, p[0]), value_at(p, Real(1.0)));
    Real bound = p[0];
    slope_.clear();
    for (std::size_t k = 1; k < p.size(); ++k) {
      bound += larger(p[k], Real(0.0));
      if (p[k] != 0 || !slope_.empty()) slope_.push_back(p[k] * static_cast<double>(k));
    }
    if (!(bound > peak) || slope_.empty()) return;
    for (const Real& x : isolator_.sign_changes(slope_)) peak = larger(peak, value_at(p, x));
  }

  State<Real>& state_;
  Real tolerance_;
  std::optional<double> longest_;
  bool finds_roots_;
  Real span_, scale_, next_scale_;
  double reach_ = 1;
  bool exact_ = false;
  bool at_branch_point_ = false;
  int creeps_ = 0;  // In a row.
  int stalls_ = 0;
  std::optional<std::size_t> limiting_;
  const typename State<Real>::Jets* noise_ = nullptr;
  std::vector<Real> largest_, scaled_, slope_;
  CrossingFinder<Real> finder_;
  RootIsolator<Real> isolator_;
};

}  // namespace carom::hybrid
