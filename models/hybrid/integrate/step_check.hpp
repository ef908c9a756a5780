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
        noise_factor_(tolerance * 8.0 / epsilon<ScalarOf<Number>>()) {}

  /// Sets the segment's ends. Returns those of `lanes` in which they are finite.
  Mask close(Segment<Number>& segment, const Workspace<Number>& work, Mask lanes) {
    const Regime& regime = work.regime;
    const Number part = segment.length / segment.unit;
    segment.ends.resize(segment.states.size());
    slopes_.resize(segment.states.size());
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const auto& [start, factor, c] = segment.states[i];
      auto& [value, error, size] = segment.ends[i];
      value = multiply_add(part, value_over_x(c, part, slopes_[i]), start);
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

  /// Returns those of `lanes` in which a closed segment holds. For those, the workspace is left
  /// with the values at its end, which the next step starts from.
  Mask passes(const Segment<Number>& segment, Workspace<Number>& work, const Mask& lanes) {
    const std::vector<Tape::Flow>& flows = work.regime.tape.flows;
    for (std::size_t i = 0; i < flows.size(); ++i)
      work.series[flows[i].state] = select(lanes, segment.ends[i].value, segment.states[i].start);
    work.update_moving();
    const Mask suspect =
        lanes && !agrees(segment, work, [](Slot) { return Number(tolerance::smallest_exact); });
    on_branch_point = Mask{};
    if (!any(suspect)) return lanes;
    on_branch_point = work.find_all_errors(state_, [&](std::size_t flow) {
      return larger(segment.ends[flow].error, state_.error[work.regime.flow_variables[flow]]);
    });
    const auto noise = [&](Slot slot) {
      return multiply_add(work.error(slot), noise_factor_, Number(tolerance::smallest_exact));
    };
    return lanes && (!suspect || agrees(segment, work, noise));
  }

  /// Where the last check failed with the operand of a root below zero by rounding alone.
  Mask on_branch_point{};

 private:
  static Number size_of(const Curve<Number>& curve, const Number& part, const Number& weight) {
    return multiply_add(weight, size_at(curve.terms.subspan(1, 3), part), Number(abs(curve.start)));
  }

  template <class Noise>
  Mask agrees(const Segment<Number>& segment, const Workspace<Number>& work, const Noise& noise) {
    const Regime& regime = work.regime;
    const Number part = segment.length / segment.unit;
    Mask good = part >= 0.0;
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const Slot rate = regime.tape.flows[i].rate;
      Number slack = multiply_add(segment.ends[i].size, allowed_,
                                  Number(noise(rate) * larger(segment.length, Number(0.0))));
      if (!state_.dead_zones.empty())
        slack = slack + state_.noise_of_flow(regime, i, segment.length) * noise_factor_;
      good = good && abs(slopes_[i] * part - segment.length * work.series[rate]) <=
                         slack + tolerance::smallest_exact;
    }
    // A guard or a peak may have no value where it does not apply.
    const auto matches = [&](const Curve<Number>& curve, Slot slot, const Mask& is_asleep) {
      const Number& value = work.series[slot];
      const Number size = size_of(curve, part, Number(abs(part * *curve.factor)));
      const Number slack =
          multiply_add(larger(Number(abs(value)), size), allowed_, Number(noise(slot)));
      return abs(curve.at(part) - value) <= slack || !is_finite(Number(curve.start - value)) ||
             (is_asleep && abs(curve.start - value) <= slack);
    };
    // The curve of a guard that stays at zero is all rounding.
    for (const std::size_t k : regime.curved_guards)
      good = good && matches(segment.guards[k], regime.guards[k].slot, state_.sides[k] == 0.0);
    for (std::size_t i = 0; i < regime.peaks.size(); ++i)
      good = good && matches(segment.peaks[i], regime.peaks[i].slot, Mask{});
    return good;
  }

  const State<Number>& state_;
  Number allowed_, noise_factor_;
  std::vector<Number> slopes_;  // By flow, at the end.
};

}  // namespace carom::hybrid
