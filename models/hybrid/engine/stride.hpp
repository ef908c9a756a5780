// One Taylor step, in each lane. Nothing changes the phase before commit().
#pragma once

#include "kernel/predict/step_control.hpp"
#include "models/hybrid/engine/first_root.hpp"

namespace carom::hybrid {

template <class Number, class Narrow = Number>
class Stride {
 public:
  using Mask = MaskOf<Number>;
  using Real = ScalarOf<Number>;

  Stride(Phase<Number>& phase, const Real& tolerance, double longest)
      : phase_(phase), tolerance_(tolerance), longest_(longest) {}

  /// The workspace must have the values of the phase.
  void expand(Workspace<Number>& work) {
    const std::vector<Tape::Flow>& flows = work.regime.tape.flows;
    rates_.clear();
    for (std::size_t i = 0; i < phase_.dead_zones.size(); ++i) {
      Number& rate = work.series[flows[i].rate];
      assign(abs(rates_.emplace_back(rate)) <= phase_.dead_zones[i], rate, Number(0.0));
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
    StepControl<Number> control(tolerance_, series.order());
    Mask good = lanes;
    limiting = Number(0.0);
    for (std::size_t i = 1; i < regime.flow_variables.size(); ++i) {
      const Number* c = &series[regime.tape.flows[i].state];
      good = good && is_finite(c[1]);
      const Mask worst = phase_.dead_zones.empty()
                             ? control.bound_error(c, series.order() + 1, lanes)
                             : control.bound_error(c, noise_of_flow(regime, i), lanes);
      if constexpr (lanes_in<Number> == 1)
        assign(worst, limiting, Number(static_cast<double>(regime.flow_variables[i])));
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
        bound(guard, lanes && phase_.sides[k] != 0.0);
    }
    for (const Regime::Peak& peak : regime.peaks) bound(peak, lanes);
    for (const Slot slot : regime.tape.singular)
      control.bound_error(&series[slot], series.order(), lanes && is_finite(series[slot]), 0x1p28);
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
      const Mask flat = lanes && size(product.out, 6) <= size(product.out, all) * 0x1p-30;
      if (any(flat))
        hidden = hidden || (flat && size(product.a, all) > 0.0 && size(product.b, all) > 0.0);
    }
    return hidden;
  }

  /// Whether no guard can ever change its sign.
  [[nodiscard]] Mask is_eventless(const Workspace<Number>& work) const {
    Mask eventless = reach > 0.0;
    for (std::size_t k = 0; k < work.regime.guards.size() && any(eventless); ++k) {
      const Guard& guard = work.regime.guards[k];
      if (!guard.moving || guard.held) continue;
      eventless = eventless && exact;
      for (const Number& term : work.series.series(guard.series).subspan(1)) {
        const Number change = term * work.series[guard.factor];
        eventless = eventless &&
                    !(change * phase_.sides[k] < 0.0 || (phase_.sides[k] == 0.0 && change != 0.0));
      }
    }
    return eventless;
  }

  [[nodiscard]] Mask is_stuck() const { return scale * reach <= phase_.rounding(); }

  /// The longest step that the series allow, up to `limit`.
  Step<Number> open_step(const Number& limit) {
    next_scale =
        smaller(Number(scale * reach), Number(larger(phase_.span, phase_.elapsed()) * 2.0));
    const Number length = smaller(Number(scale * reach), longest_);
    const Mask reaches_limit = !(length < limit);
    return {select(reaches_limit, limit, length), reaches_limit};
  }

  /// As FirstRoot::shorten.
  Mask shorten(Step<Number>& step, Workspace<Number>& work, const Mask& lanes) {
    return roots_.shorten(step, scale, phase_, work, lanes);
  }

  [[nodiscard]] Mask stalls(const Step<Number>& step) const {
    return step.length <= phase_.rounding() * 0x1p-10 && !step.reaches_limit;
  }

  /// Moves the variables to the end of the step, in those of `lanes` in which all stay finite, and
  /// returns these.
  Mask commit(const Step<Number>& step, const Workspace<Number>& work, Mask lanes) {
    const Regime& regime = work.regime;
    const Number part = step.length / scale;
    ends_.resize(regime.flow_variables.size());
    for (std::size_t i = 1; i < ends_.size(); ++i) {
      ends_[i] = value_at(work.series.series(regime.tape.flows[i].state), part);
      lanes = lanes && is_finite(ends_[i]);
    }
    for (std::size_t i = 1; i < ends_.size(); ++i) {
      const std::span<const Number> c = work.series.series(regime.tape.flows[i].state);
      const std::size_t variable = regime.flow_variables[i];
      const Number size = larger(size_at(c.first(4), part), Number(abs(ends_[i])));
      Number& error = phase_.error[variable];
      // A value that was all rounding stays so, however short the step.
      const Number kept = select(abs(c[0]) <= error * 2.0,
                                 smaller(error, Number(abs(ends_[i]) * 2.0)), Number(0.0));
      assign(lanes, error, larger(Number(epsilon<Number>() * 2.0 * size), kept));
      assign(lanes, phase_.x[variable], ends_[i]);
      assign(lanes, phase_.largest[variable], larger(phase_.largest[variable], size));
    }
    for (const auto& [guard, variable, slot] : regime.landings) {
      const Number& root = work.series[slot];
      const Mask lands = step.trigger == static_cast<double>(guard) &&
                         abs(phase_.x[variable] - root) <= phase_.error[variable] * 2.0;
      assign(lanes && lands, phase_.x[variable], root);
    }
    for (std::size_t k = 0; k < regime.guards.size(); ++k) {
      const Guard& guard = regime.guards[k];
      assign(lanes, phase_.known_roots[k], Number(0.0));
      if (guard.kind == Guard::event)
        assign(lanes, phase_.tallies[guard.owner].offset,
               phase_.offset_near(guard, work.series[guard.slot]));
    }
    for (std::size_t i = 0; i < regime.peaks.size(); ++i)
      raise_peak(regime.peaks[i], work, part, lanes, phase_.peaks[i]);
    assign(lanes, phase_.next_scale, next_scale);
    return lanes;
  }

  Number scale{0.0}, next_scale{0.0};
  Number reach{0.0};     ///< How many scales the series are good for.
  Number limiting{0.0};  ///< The variable that sets it, or 0.
  Mask exact{};          ///< Whether every series is a polynomial.

 private:
  // Where forces cancel, a series is all rounding, and would hold the steps down for nothing.
  [[nodiscard]] Number noise_of_flow(const Regime& regime, std::size_t flow) const {
    const std::size_t source = regime.rate_flows[flow];
    const Number own = phase_.dead_zones[flow] * scale;
    return source == Regime::none ? own
                                  : larger(own, Number(phase_.dead_zones[source] * scale * scale));
  }

  void raise_peak(const Regime::Peak& source, const Workspace<Number>& work, const Number& part,
                  const Mask& lanes, Number& peak) {
    const std::span<const Number> c = work.series.series(source.series);
    curve_.assign(c.begin(), c.end());
    curve_[0] = work.series[source.slot];
    scale_polynomial<Number>(curve_, part, work.series[source.factor]);
    Number bound = curve_[0];
    Number bend(0.0);
    for (std::size_t k = 1; k < curve_.size(); ++k) {
      bound = bound + larger(curve_[k], Number(0.0));
      if (k > 1) bend = bend + abs(curve_[k]) * static_cast<double>(k);
    }
    assign(lanes, peak, larger(larger(peak, curve_[0]), value_at<Number>(curve_, Number(1.0))));
    for_each_lane(lanes && bound > peak && bend > abs(curve_[1]),
                  [&](std::size_t lane) { raise_to_crests(lane, lane_of(peak, lane)); });
  }

  [[gnu::noinline]] void raise_to_crests(std::size_t lane, Real& peak) {
    alone_.clear();
    slope_.clear();
    for (std::size_t k = 0; k < curve_.size(); ++k) {
      const Real& term = alone_.emplace_back(lane_of(curve_[k], lane));
      if (k > 0 && (term != 0 || !slope_.empty())) slope_.push_back(term * static_cast<double>(k));
    }
    fused<Real>([&] {
      for (const Real& x : isolator_.sign_changes(slope_))
        peak = larger(peak, value_at<Real>(alone_, x));
    });
  }

  Phase<Number>& phase_;
  Number tolerance_, longest_;
  FirstRoot<Number, Narrow> roots_;
  std::vector<Number> rates_, ends_, curve_;
  std::vector<Real> alone_, slope_;
  RootIsolator<Real> isolator_;
};

}  // namespace carom::hybrid
