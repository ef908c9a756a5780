// One Taylor step, in each lane. Nothing changes the state before its segment is followed.
#pragma once

#include "kernel/predict/step_control.hpp"
#include "models/hybrid/integrate/first_root.hpp"
#include "models/hybrid/integrate/step_check.hpp"

namespace carom::hybrid {

template <class Number, class Narrow = Number>
class TaylorStep {
 public:
  using Mask = MaskOf<Number>;
  using Real = ScalarOf<Number>;

  TaylorStep(State<Number>& state, const Real& tolerance, double longest)
      : check(state, tolerance), state_(state), tolerance_(tolerance), longest_(longest) {}

  /// The workspace must have the values of the state.
  void expand(Workspace<Number>& work) {
    const std::vector<Tape::Flow>& flows = work.regime.tape.flows;
    rates_.clear();
    for (std::size_t i = 0; i < state_.dead_zones.size(); ++i) {
      Number& rate = work.series[flows[i].rate];
      assign(abs(rates_.emplace_back(rate)) <= state_.dead_zones[i], rate, Number(0.0));
    }
    work.series.expand(scale, 1, work.series.order());
    // A steady rate would keep the zero beyond this step.
    for (std::size_t i = rates_.size(); i-- > 0;) {
      if (!flows[i].is_copy) work.series[flows[i].rate] = rates_[i];
    }
  }

  /// Sets `reach`. Returns those of `lanes` in which the solution has a series.
  Mask measure(const Workspace<Number>& work, const Mask& lanes) {
    const Regime& regime = work.regime;
    const auto& series = work.series;
    StepControl<Number> control(tolerance_, series.order(), !regime.tape.long_products.empty());
    Mask good = lanes;
    limiting = Number(0.0);
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const Number* c = &series[regime.tape.flows[i].state];
      good = good && is_finite(c[1]);
      const Mask worst =
          state_.dead_zones.empty()
              ? control.bound_error(c, lanes)
              : control.bound_error(c, state_.noise_of_flow(regime, i, scale), lanes);
      if constexpr (lanes_in<Number> == 1) assign(worst, limiting, Number(static_cast<double>(i)));
    }
    // A guard may have no value where it does not apply, as in the untaken branch of an if.
    const auto bound = [&](const auto& traced, const Mask& counts) {
      const Number& value = series[traced.slot];
      control.bound_error(value, series[traced.factor], &series[traced.series],
                          counts && is_finite(value));
    };
    for (std::size_t k = 0; k < regime.guards.size(); ++k) {
      const Guard& guard = regime.guards[k];
      if (guard.moving && !guard.held && guard.kind != Guard::domain)
        bound(guard, lanes && state_.sides[k] != 0.0);
    }
    for (const Regime::Peak& peak : regime.peaks) bound(peak, lanes);
    for (const Slot slot : regime.tape.singular)
      control.bound_warning(&series[slot], lanes && is_finite(series[slot]));
    for (const Slot slot : regime.tape.saturating) control.bound_approach(&series[slot]);
    reach = control.reach();
    exact = regime.tape.saturating.empty() ? control.exact() : Mask{};
    return good && !control.broken() && reach > 0.0;
  }

  /// Whether a product starts so flatly that its series may show nothing of it.
  [[nodiscard]] Mask hides_a_product(const Workspace<Number>& work, const Mask& lanes) const {
    Mask hidden{};
    const auto size = [&](Slot slot, std::size_t terms) {
      return size_at(work.series.series(slot).first(terms), reach);
    };
    const std::size_t all = work.series.order() + 1;
    for (std::size_t i = 0; i < work.regime.tape.long_products.size() && any(lanes); ++i) {
      const Tape::Recurrence& product = work.regime.tape.long_products[i];
      const Mask flat =
          lanes && size(product.out, 6) <= size(product.out, all) * tolerance::flat_product;
      if (any(flat))
        hidden = hidden || (flat && size(product.a, all) > 0.0 && size(product.b, all) > 0.0);
    }
    return hidden;
  }

  /// Whether no guard can ever change its sign.
  [[nodiscard]] Mask is_eventless(const Workspace<Number>& work) const {
    Mask eventless = reach > 0.0;
    if (!work.regime.guards.empty()) eventless = !hides_a_product(work, eventless);
    for (std::size_t k = 0; k < work.regime.guards.size() && any(eventless); ++k) {
      const Guard& guard = work.regime.guards[k];
      if (!guard.moving || guard.held) continue;
      eventless = eventless && exact;
      for (const Number& term : work.series.series(guard.series).subspan(1)) {
        const Number change = term * work.series[guard.factor];
        eventless = eventless &&
                    !(change * state_.sides[k] < 0.0 || (state_.sides[k] == 0.0 && change != 0.0));
      }
    }
    return eventless;
  }

  [[nodiscard]] Mask is_stuck() const { return scale * reach <= state_.rounding(); }

  /// Makes the longest segment that the series allow, up to `limit`.
  void open(const Workspace<Number>& work, const Number& limit) {
    const Number length = smaller(Number(scale * reach), longest_);
    const Mask reaches_limit = !(length < limit);
    static_cast<Step<Number>&>(segment) = {select(reaches_limit, limit, length), reaches_limit};
    segment.unit = scale;
    segment.next_unit =
        smaller(Number(scale * reach), Number(larger(state_.span, state_.elapsed()) * 2.0));
    const Regime& regime = work.regime;
    const auto& series = work.series;
    if (std::exchange(traced_, work.serial) != work.serial) trace(work);
    for (Curve<Number>& state : segment.states) state.start = state.terms[0];
    for (std::size_t k = 0; k < regime.guards.size(); ++k)
      segment.guards[k].start = series[regime.guards[k].slot];
    for (std::size_t i = 0; i < regime.peaks.size(); ++i)
      segment.peaks[i].start = series[regime.peaks[i].slot];
  }

  /// As FirstRoot::shorten.
  Mask shorten(Workspace<Number>& work, const Mask& lanes) {
    return roots_.shorten(segment, state_, work, lanes);
  }

  [[nodiscard]] Mask stalls() const {
    return segment.length <= state_.rounding() * tolerance::stall && !segment.reaches_limit;
  }

  Segment<Number> segment;
  StepCheck<Number> check;
  Number scale{0.0};
  Number reach{0.0};     ///< How many scales the series are good for.
  Number limiting{0.0};  ///< The flow that sets it, or 0.
  Mask exact{};          ///< Whether every series is a polynomial.

 private:
  // Points the curves at their series.
  void trace(const Workspace<Number>& work) {
    const auto& series = work.series;
    const auto curves_of = [&](const auto& sources, std::vector<Curve<Number>>& curves) {
      curves.clear();
      for (const auto& source : sources)
        curves.push_back({one_, &series[source.factor], series.series(source.series)});
    };
    curves_of(work.regime.guards, segment.guards);
    curves_of(work.regime.peaks, segment.peaks);
    segment.states.clear();
    for (const Tape::Flow& flow : work.regime.tape.flows)
      segment.states.push_back({one_, &one_, series.series(flow.state)});
    segment.ends.resize(segment.states.size());
    segment.noises.assign(segment.guards.size(), Number(0.0));
  }

  const State<Number>& state_;
  std::uint64_t traced_ = 0;
  Number tolerance_, longest_, one_{1.0};
  FirstRoot<Number, Narrow> roots_;
  std::vector<Number> rates_;
};

}  // namespace carom::hybrid
