// The steps of one run: a Stride where the solution has a series, and ways across where it has
// none.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/engine/state.hpp"
#include "models/hybrid/engine/stepper.hpp"
#include "models/hybrid/engine/stride.hpp"

namespace carom::hybrid {

template <class Real>
class TaylorStepper final : public Stepper<Real> {
 public:
  /// Without `finds_roots` it only integrates.
  TaylorStepper(State<Real>& state, const Real& tolerance, std::optional<double> longest,
                bool finds_roots = true)
      : state_(state),
        stride_(state, tolerance, longest.value_or(infinity)),
        finds_roots_(finds_roots) {}

  void start() override {
    creeps_ = stalls_ = 0;
    at_branch_point_ = false;
  }

  Step<Real> plan(const Real& limit) override {
    const bool after_instant = state_.stage == stage::settled;
    stride_.scale = state_.next_scale;
    bool expanded = stalls_ < 8 && expand();
    // Steps that start short, and grow by a bounded factor, see such a product in time.
    if (expanded && after_instant && stride_.hides_a_product(state_.work(), true)) {
      stride_.scale *= 0x1p-20;
      expanded = expand();
    }
    if (!expanded || stride_.is_stuck()) return creep(limit, expanded && !after_instant);
    creeps_ = 0;
    Step<Real> step = stride_.open_step(limit);
    if (!finds_roots_) state_.next_scale = stride_.next_scale;
    const bool wakes =
        finds_roots_ && fused<Real>([&] { return stride_.shorten(step, state_.work(), true); });
    if (wakes && stalls_ == 0) step = {.in_doubt = true};
    at_branch_point_ =
        step.trigger >= 0 && state_.regime().guards[index_from(step.trigger)].kind == Guard::domain;
    stalls_ = stride_.stalls(step) ? stalls_ + 1 : 0;
    return step;
  }

  void read(const Real& time, std::vector<Real>& x) override {
    const Regime& regime = state_.regime();
    fused<Real>([&] {
      for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
        x[regime.flow_variables[i]] = value_at<Real>(
            state_.series().series(regime.tape.flows[i].state), time / stride_.scale);
      }
    });
  }

  void commit(const Step<Real>& step) override {
    if (fused<Real>([&] { return stride_.commit(step, state_.work(), true); })) return;
    std::vector<Real> x(state_.x.size(), Real(0.0));
    read(step.length, x);
    const auto variable =
        static_cast<std::size_t>(std::ranges::find_if_not(x, is_finite<Real>) - x.begin());
    state_.fail(fmt::format("{} grows without bound", state_.name_of(variable)));
  }

  [[nodiscard]] Real scale() const override { return state_.next_scale; }
  [[nodiscard]] bool is_plain() const override {
    return creeps_ == 0 && stalls_ == 0 && !at_branch_point_;
  }

  [[nodiscard]] bool is_eventless() const override {
    return creeps_ == 0 && stride_.is_eventless(state_.work());
  }

  [[nodiscard]] std::optional<std::size_t> stiff_variable() const override {
    const Regime& regime = state_.regime();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::span<const Real> c = state_.series().series(regime.tape.flows[i].state);
      if (abs(c[1]) + abs(c[2]) > state_.largest[regime.flow_variables[i]] / 100)
        return std::nullopt;
    }
    return stride_.limiting > 0 ? std::optional(index_from(stride_.limiting)) : std::nullopt;
  }

 private:
  // Returns false where the solution has no series.
  bool expand() {
    const bool noisy = std::exchange(at_branch_point_, false);
    const Real wanted = stride_.scale;
    for (int attempt = 0; attempt < 6; ++attempt, stride_.scale *= 0x1p-48) {
      const bool plainly = !noisy && attempt <= 1;
      if (plainly) state_.evaluate_for_step();
      if (!plainly) expand_with_noise();
      state_.evaluations += static_cast<double>(state_.series().order());
      const bool measured = fused<Real>([&] {
        if (plainly) stride_.expand(state_.work());
        return stride_.measure(state_.work(), true);
      });
      if (measured) return true;
      if (attempt == 1 && !noisy) stride_.scale = wanted * 0x1p48;
    }
    return false;
  }

  // Takes the operand of a root as zero where it is so within rounding.
  void expand_with_noise() {
    auto& jets = state_.noisy_values();
    jets.expand(Noisy<Real>(stride_.scale), 1, jets.order());
    Taylor<Real>& series = state_.values(state_.x);
    const Tape& tape = state_.regime().tape;
    for (const Tape::Instruction& instruction : tape.moving)
      series[instruction.out] = jets[instruction.out].value;
    for (Slot slot = 0; slot < tape.series_slots; ++slot)
      std::ranges::transform(jets.series(slot).subspan(1), &series[slot] + 1, &Noisy<Real>::value);
  }

  // Gets across a branch point, where steps shrink to nothing, by Euler steps of about one
  // rounding.
  Step<Real> creep(const Real& limit, bool closing_in) {
    using std::ldexp;
    const Real scale =
        ldexp(larger<Real>(state_.rounding(), state_.span * epsilon<Real>() * 0x1p-30), creeps_);
    stride_.scale = stride_.next_scale = state_.next_scale = scale;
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
          abs(c[1]) > state_.largest[variable] * sqrt(epsilon<Real>()) / 64) {
        state_.fail(fmt::format("the equation of {} blows up", state_.name_of(variable)));
      }
      std::fill_n(c + 2, series.order() - 1, Real(0.0));
    }
    for (const Regime::Peak& peak : regime.peaks) {
      if (std::ranges::count(regime.tape.flows, peak.series, &Tape::Flow::state) == 0)
        std::fill_n(&series[peak.series] + 1, series.order(), Real(0.0));
    }
    if (scale > larger(state_.span, state_.elapsed()) * 0x1p-24) {
      state_.fail(
          fmt::format("the equation of {} has a singularity that the solution does not leave",
                      state_.name_of(std::max<std::size_t>(index_from(stride_.limiting), 1))));
    }
    ++creeps_;
    stalls_ = 0;
    return {smaller(scale, limit), !(scale < limit), Real(no_guard), true};
  }

  State<Real>& state_;
  Stride<Real> stride_;
  bool finds_roots_;
  bool at_branch_point_ = false;
  int creeps_ = 0;  // In a row.
  int stalls_ = 0;
};

}  // namespace carom::hybrid
