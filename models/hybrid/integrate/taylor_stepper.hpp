// The steps of one run: a TaylorStep where the solution has a series, and ways across where it has
// none.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/integrate/stepper.hpp"
#include "models/hybrid/integrate/taylor_step.hpp"
#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

template <class Real>
class TaylorStepper final : public Stepper<Real> {
 public:
  /// Without `finds_roots` it only integrates.
  TaylorStepper(Context<Real>& context, const Real& tolerance, std::optional<double> longest,
                bool finds_roots = true)
      : context_(context),
        step_(context, tolerance, longest.value_or(infinity)),
        finds_roots_(finds_roots) {}

  const Segment<Real>& plan(const Real& limit) override {
    const bool after_instant = context_.stage == stage::settled;
    const bool noisy = std::exchange(context_.at_branch_point, false);
    if (context_.follows_noise || context_.steps >= context_.next_review) follow_noise();
    step_.scale = context_.next_unit;
    bool expanded = context_.stalls < 8 && expand(noisy);
    // Steps that start short, and grow by a bounded factor, see such a product in time.
    if (expanded && after_instant && step_.hides_a_product(context_.work(), true)) {
      step_.scale *= tolerance::flat_start;
      expanded = expand(false);
    }
    while (expanded && !step_.is_stuck()) {
      if (try_step(limit)) return segment_;
      // The step is taken back.
      step_.scale = segment_.length / 4;
      expanded = step_.scale > shortest() && expand(noisy);
      step_.reach = smaller(step_.reach, Real(1.0));
      step_.exact = false;
    }
    creep(limit, expanded && !after_instant);
    return segment_;
  }

  void cut(const Real& length) override {
    static_cast<Step<Real>&>(segment_) = {length};
    segment_.is_checked = false;
    close();
  }

  void read(const Real& time, std::vector<Real>& x) override {
    fused<Real>([&] {
      for (std::size_t i = 1; i < segment_.states.size(); ++i)
        x[context_.regime().flow_variables[i]] = segment_.states[i].at(time / segment_.unit);
    });
  }

  [[nodiscard]] bool is_eventless() const override {
    return context_.creeps == 0 && step_.is_eventless(context_.work());
  }

  [[nodiscard]] std::optional<std::size_t> stiff_variable() const override {
    if (step_.limiting == 0 || segment_.trigger >= 0 || segment_.length < step_.scale * step_.reach)
      return std::nullopt;
    const std::size_t flow = index_from(step_.limiting);
    for (std::size_t i = 1; i < segment_.states.size(); ++i) {
      const std::span<const Real> c = segment_.states[i].terms;
      const Real change = step_.reach * (abs(c[1]) + step_.reach * abs(c[2]));
      const Real size = i == flow ? Real(abs(segment_.states[i].start) + tolerance::smallest_exact)
                                  : context_.largest[context_.regime().flow_variables[i]];
      if (change > size / 100) return std::nullopt;
    }
    // The last terms of a step that is held down by accuracy fall by e^-2 each, or faster. At the
    // bound of stability they fall by 0.44.
    const std::span<const Real> c = segment_.states[flow].terms.last(4);
    if ((abs(c[2]) + abs(c[3])) * step_.reach * step_.reach < 0.06 * (abs(c[0]) + abs(c[1])))
      return std::nullopt;
    return context_.regime().flow_variables[flow];
  }

 private:
  [[nodiscard]] Real shortest() const {
    return larger<Real>(context_.rounding(),
                        context_.span * epsilon<Real>() * tolerance::first_step);
  }

  // Measured against itself, a state that is all rounding would keep the steps short, and cross
  // zero in each of them.
  void follow_noise() {
    context_.follows_noise = false;
    if (!context_.key.constraints.empty()) return;
    const Regime& regime = context_.regime();
    auto& values = context_.noisy_values();
    context_.dead_zones.assign(regime.tape.flows.size(), Real(0.0));
    for (std::size_t i = 1; i < regime.tape.flows.size(); ++i) {
      const std::size_t variable = regime.flow_variables[i];
      const Real zone = Context<Real>::dead_zone_of(values[regime.tape.flows[i].rate]);
      const Real gathered = zone * context_.elapsed();
      if (!(abs(context_.x[variable]) < gathered)) continue;
      context_.dead_zones[i] = zone;
      context_.error[variable] = larger(context_.error[variable], gathered);
      context_.follows_noise = true;
    }
    if (!context_.follows_noise) context_.dead_zones.clear();
  }

  bool close() {
    return fused<Real>([&] { return step_.check.close(segment_, context_.work(), true); });
  }

  bool passes() {
    return fused<Real>([&] { return step_.check.holds(segment_, context_.work(), true); });
  }

  // Makes the segment from the series, and returns whether it holds.
  bool try_step(const Real& limit) {
    const bool wakes = fused<Real>([&] {
      step_.open(context_.work(), limit);
      return finds_roots_ && step_.shorten(context_.work(), true);
    });
    if (wakes && context_.stalls == 0) static_cast<Step<Real>&>(segment_) = {.in_doubt = true};

    segment_.is_checked = passes();
    if (!segment_.is_checked && !holds_unchecked()) return false;
    context_.creeps = 0;
    context_.at_branch_point =
        segment_.trigger >= 0 &&
        context_.regime().guards[index_from(segment_.trigger)].kind == Guard::domain;
    context_.stalls = step_.stalls() ? context_.stalls + 1 : 0;
    return true;
  }

  // Where the equations have no value at its very end, its middle must do.
  bool holds_unchecked() {
    if (segment_.length <= 4 * shortest() && (segment_.trigger >= 0 || segment_.reaches_limit))
      return close();
    if (segment_.length == 0) return close();
    if (!step_.check.on_branch_point) return false;
    const Step<Real> whole = std::exchange<Step<Real>>(segment_, {segment_.length / 2});
    const bool holds = passes() || step_.check.on_branch_point;
    static_cast<Step<Real>&>(segment_) = whole;
    return close() && holds;
  }

  // Returns false where the solution has no series.
  bool expand(bool noisy) {
    const Real wanted = step_.scale;
    for (int attempt = 0; attempt < 6; ++attempt, step_.scale *= tolerance::overflow) {
      const bool in_numbers = !noisy && attempt <= 1;
      if (in_numbers) context_.evaluate_for_step();
      if (!in_numbers) expand_with_noise();
      context_.evaluations += static_cast<double>(context_.series().order());
      const bool measured = fused<Real>([&] {
        if (in_numbers) step_.expand(context_.work());
        return step_.measure(context_.work(), true);
      });
      if (measured) return true;
      if (attempt == 1 && !noisy) step_.scale = wanted / tolerance::overflow;
    }
    return false;
  }

  // Takes the operand of a root as zero where it is so within rounding.
  void expand_with_noise() {
    auto& jets = context_.noisy_values();
    jets.expand(Noisy<Real>(step_.scale), 1, jets.order());
    Taylor<Real>& series = context_.values(context_.x);
    const Tape& tape = context_.regime().tape;
    for (const Tape::Instruction& instruction : tape.moving)
      series[instruction.out] = jets[instruction.out].value;
    for (Slot slot = 0; slot < tape.series_slots; ++slot)
      std::ranges::transform(jets.series(slot).subspan(1), &series[slot] + 1, &Noisy<Real>::value);
  }

  // Gets across a branch point, where steps shrink to nothing, by Euler steps of about one
  // rounding.
  void creep(const Real& limit, bool closing_in) {
    using std::ldexp;
    const Real scale = step_.scale = ldexp(shortest(), context_.creeps);
    expand_with_noise();
    const Regime& regime = context_.regime();
    Taylor<Real>& series = context_.series();
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const std::size_t variable = regime.flow_variables[i];
      Real* c = &series[regime.tape.flows[i].state];
      if (!is_finite(c[1])) {
        context_.fail(fmt::format("the equation of {} gives {}", context_.name_of(variable),
                                  static_cast<double>(series[regime.tape.flows[i].rate]) > 0
                                      ? "infinity"
                                      : "no finite number"));
      }
      // A state that sets out from zero as a high power is steep while it underflows.
      if (closing_in && context_.creeps == 0 && abs(c[1]) > tolerance::smallest_exact &&
          abs(c[1]) > context_.largest[variable] * sqrt(epsilon<Real>()) / 64) {
        context_.fail(fmt::format("the equation of {} blows up", context_.name_of(variable)));
      }
      std::fill_n(c + 2, series.order() - 1, Real(0.0));
    }
    for (const Regime::Peak& peak : regime.peaks) {
      if (std::ranges::count(regime.tape.flows, peak.series, &Tape::Flow::state) == 0)
        std::fill_n(&series[peak.series] + 1, series.order(), Real(0.0));
    }
    if (scale > larger(context_.span, context_.elapsed()) * tolerance::longest_creep) {
      context_.fail(fmt::format(
          "the equation of {} has a singularity that the solution does not leave",
          context_.name_of(
              regime.flow_variables[std::min(std::max<std::size_t>(index_from(step_.limiting), 1),
                                             regime.flow_variables.size() - 1)])));
    }
    ++context_.creeps;
    context_.stalls = 0;
    step_.reach = Real(1.0);
    step_.open(context_.work(), limit);
    segment_.in_doubt = true;
    segment_.is_checked = false;
    if (close()) return;
    std::size_t flow = 1;
    while (is_finite(segment_.ends[flow].value)) ++flow;
    context_.fail(
        fmt::format("{} grows without bound", context_.name_of(regime.flow_variables[flow])));
  }

  Context<Real>& context_;
  TaylorStep<Real> step_;
  Segment<Real>& segment_ = step_.segment;
  bool finds_roots_;
};

}  // namespace carom::hybrid
