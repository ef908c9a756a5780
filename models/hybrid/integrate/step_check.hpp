// Checks a segment against the equations at its end.
//
// The last terms of a series say nothing where it has gaps, or where its terms cancel. But a
// polynomial that has left the solution no longer has the slope that the equations give, nor has
// that of a guard or a peak the value of its formula.
#pragma once

#include "models/hybrid/integrate/segment.hpp"
#include "models/hybrid/state/workspace.hpp"

namespace carom::hybrid {

template <class Number>
class StepCheck {
 public:
  using Mask = MaskOf<Number>;

  StepCheck(const State<Number>& state, const ScalarOf<Number>& tolerance)
      : state_(state),
        allowed_(tolerance * tolerance::slope +
                 epsilon<ScalarOf<Number>>() * tolerance::harmless_miss),
        noise_factor_(tolerance * 8.0 / epsilon<ScalarOf<Number>>()),
        is_loose_(tolerance > epsilon<ScalarOf<Number>>()) {}

  /// Sets the segment's ends. Returns those of `lanes` in which they are finite.
  Mask close(Segment<Number>& segment, const Workspace<Number>& work, Mask lanes) {
    const Regime& regime = work.regime;
    const Number part = segment.length / segment.unit;
    segment.ends.resize(segment.states.size());
    slopes_.resize(segment.states.size());
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const auto& [start, factor, c] = segment.states[i];
      auto& [value, error, size] = segment.ends[i];
      const Tape::Flow& flow = regime.tape.flows[i];
      const bool needs_slope = !flow.is_copy && flow.degree >= c.size();
      value = multiply_add(
          part, needs_slope ? value_over_x(c, part, slopes_[i]) : value_over_x(c, part), start);
      lanes = lanes && (is_finite(value) || abs(start) == infinity);  // A sum may have piled up.
      size = larger(size_of(segment.states[i], part, part), Number(abs(value)));
      // A value that was all rounding stays so, however short the step.
      const Number& before = state_.error[regime.flow_variables[i]];
      const Number kept = select(abs(start) <= before * 2.0,
                                 smaller(before, Number(abs(value) * 2.0)), Number(0.0));
      error = larger(Number(epsilon<Number>() * 2.0 * size), kept);
    }
    for (const auto& [guard, flow, slot] : regime.landings) {
      auto& [value, error, size] = segment.ends[flow];
      assign(segment.trigger == static_cast<double>(guard) &&
                 abs(value - work.series[slot]) <= error * 2.0,
             value, work.series[slot]);
    }
    const Time<Number> time = state_.end_of(segment);
    segment.ends[0] = {time.value(), State<Number>::error_of(time)};
    return lanes;
  }

  /// Closes the segment, and returns those of `lanes` in which it holds. For those, the workspace
  /// is left with the values at its end, which the next step starts from.
  Mask holds(Segment<Number>& segment, Workspace<Number>& work, Mask lanes) {
    for (int round = 0;; ++round) {
      lanes = passes(segment, work, close(segment, work, lanes));
      if (!is_loose_ || round == 4 || !refine_root(segment, work, lanes)) return lanes;
    }
  }

  /// Where the last check failed with the operand of a root below zero by rounding alone.
  Mask on_branch_point{};

 private:
  // With a loose tolerance, the root of a guard's curve is not that of its formula, which the rules
  // go by. Returns whether a Newton step has moved the end in any lane.
  bool refine_root(Segment<Number>& segment, const Workspace<Number>& work, const Mask& lanes) {
    Mask moved{};
    for (const std::size_t k : work.regime.curved_guards) {
      Mask ends = lanes && segment.trigger == static_cast<double>(k) && !segment.reaches_limit;
      if (!any(ends)) continue;
      const Guard& guard = work.regime.guards[k];
      const auto& [start, factor, terms] = segment.guards[k];
      const Number move = (work.series[guard.slot] - state_.offset_near(guard, start)) *
                          segment.unit /
                          (*factor * slope_at(terms, Number(segment.length / segment.unit)));
      const Number length = segment.length - move;
      ends = ends && abs(move) > epsilon<Number>() * segment.length &&
             abs(move) * 64.0 < segment.length && length < state_.limit - state_.clock;
      assign(ends, segment.length, length);
      moved = moved || ends;
    }
    return any(moved);
  }

  Mask passes(const Segment<Number>& segment, Workspace<Number>& work, const Mask& lanes) {
    const std::vector<Tape::Flow>& flows = work.regime.tape.flows;
    for (std::size_t i = 0; i < flows.size(); ++i)
      work.series[flows[i].state] = select(lanes, segment.ends[i].value, segment.states[i].start);
    work.update_moving();
    const Mask suspect = lanes && !agrees<false>(segment, work);
    on_branch_point = Mask{};
    if (!any(suspect)) return lanes;
    on_branch_point = work.find_all_errors(state_, [&](std::size_t flow) {
      return larger(segment.ends[flow].error, state_.error[work.regime.flow_variables[flow]]);
    });
    return lanes && (!suspect || agrees<true>(segment, work));
  }

  static Number size_of(const Curve<Number>& curve, const Number& part, const Number& weight) {
    return multiply_add(weight, size_at(curve.terms.subspan(1, 3), part), Number(abs(curve.start)));
  }

  // `with_errors` says that the workspace has the errors of all its values.
  template <bool with_errors>
  Mask agrees(const Segment<Number>& segment, const Workspace<Number>& work) {
    const Regime& regime = work.regime;
    const Number part = segment.length / segment.unit;
    const std::size_t terms = segment.states[0].terms.size();
    const Number last_weight = whole_power(part, terms - 1) * segment.length;
    const Number least(tolerance::smallest_checked);
    Mask good = part >= 0.0;
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const Tape::Flow& flow = regime.tape.flows[i];
      if (flow.degree < terms) continue;
      Number slack = multiply_add(segment.ends[i].size, allowed_, least);
      if (with_errors) slack = slack + work.error(flow.rate) * noise_factor_ * segment.length;
      if (!state_.dead_zones.empty())
        slack = slack + state_.noise_of_flow(regime, i, segment.length) * noise_factor_;
      // The slope of a state whose rate is another state lacks only that one's last term.
      const Number miss = flow.is_copy
                              ? work.series.series(flow.rate).back() * last_weight
                              : slopes_[i] * part - segment.length * work.series[flow.rate];
      good = good && abs(miss) <= slack;
    }
    // A guard or a peak may have no value where it does not apply.
    const auto matches = [&](const Curve<Number>& curve, Slot slot, const Number& noise,
                             const Mask& is_asleep) {
      const Number& value = work.series[slot];
      const Number size = size_of(curve, part, Number(abs(part * *curve.factor)));
      const Number slack = multiply_add(with_errors ? larger(noise, work.error(slot)) : noise,
                                        noise_factor_, multiply_add(size, allowed_, least));
      const Number end = curve.at(part);
      return abs(end - value) <= multiply_add(Number(abs(end)), allowed_, slack) ||
             !is_finite(curve.start) || (is_asleep && abs(curve.start - value) <= slack);
    };
    // The curve of a guard that stays at zero is all rounding.
    for (const std::size_t k : regime.curved_guards)
      good = good && matches(segment.guards[k], regime.guards[k].slot, segment.noises[k],
                             state_.sides[k] == 0.0);
    for (std::size_t i = 0; i < regime.peaks.size(); ++i)
      good = good && matches(segment.peaks[i], regime.peaks[i].slot, Number(0.0), Mask{});
    return good;
  }

  const State<Number>& state_;
  Number allowed_, noise_factor_;
  bool is_loose_;
  std::vector<Number> slopes_;  // By flow, at the end.
};

}  // namespace carom::hybrid
