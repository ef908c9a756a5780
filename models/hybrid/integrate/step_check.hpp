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
    const Number part = part_ = segment.length / segment.unit;

    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const auto& [start, factor, c] = segment.states[i];
      auto& [value, error, size, slope] = segment.ends[i];
      const Tape::Flow& flow = regime.tape.flows[i];
      const bool needs_slope = !flow.is_copy && flow.degree >= c.size();
      value = multiply_add(part, needs_slope ? value_over_x(c, part, slope) : value_over_x(c, part),
                           start);
      lanes = lanes && (is_finite(value) || abs(start) == infinity);  // A sum may have piled up.
      size = larger(Number(abs(start) + spread_of(segment.states[i], part)), Number(abs(value)));
      // A value that was all rounding stays so, however short the step.
      const Number& before = state_.error[regime.flow_variables[i]];
      const Number kept = select(abs(start) <= before * 2.0,
                                 smaller(before, Number(abs(value) * 2.0)), Number(0.0));
      error = larger(Number(epsilon<Number>() * 2.0 * size), kept);
    }
    for (const auto& [guard, flow, slot] : regime.landings) {
      auto& [value, error, size, slope] = segment.ends[flow];
      assign(segment.trigger == static_cast<double>(guard) &&
                 abs(value - work.series[slot]) <= error * 2.0,
             value, work.series[slot]);
    }
    segment.end = state_.end_of(segment);
    segment.ends[0].value = segment.end.value();
    return lanes;
  }

  /// Closes the segment, and returns those of `lanes` in which it holds. For those, the workspace
  /// is left with the values at its end, which the next step starts from.
  Mask holds(Segment<Number>& segment, Workspace<Number>& work, Mask lanes) {
    for (Number last_move = segment.length * (1.0 / 32);;) {
      lanes = passes(segment, work, close(segment, work, lanes));
      if (!is_loose_ || !refine_root(segment, work, lanes, last_move)) return lanes;
    }
  }

  /// Where the last check failed with the operand of a root below zero by rounding alone.
  Mask on_branch_point{};

 private:
  // With a loose tolerance, the root of a guard's curve is not that of its formula, which the rules
  // go by. Returns whether a Newton step has moved the end in any lane.
  bool refine_root(Segment<Number>& segment, const Workspace<Number>& work, const Mask& lanes,
                   Number& last_move) {
    Mask moved{};
    for (std::size_t k = 0; k < work.regime.guards.size(); ++k) {
      if (!work.regime.guards[k].is_curved) continue;
      Mask ends = lanes && segment.trigger == static_cast<double>(k) && !segment.reaches_limit;
      if (!any(ends)) continue;
      const Guard& guard = work.regime.guards[k];
      const auto& [start, factor, terms] = segment.guards[k];
      const Number move = (work.series[guard.slot] - state_.offset_near(guard, start)) *
                          segment.unit / (*factor * slope_at(terms, part_));
      const Number length = segment.length - move;
      ends = ends && abs(move) > epsilon<Number>() * segment.length &&
             abs(move) * 2.0 < last_move && length < state_.limit - state_.clock;
      assign(ends, segment.length, length);
      assign(ends, last_move, Number(abs(move)));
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
      return larger(flow == 0 ? State<Number>::error_of(segment.end) : segment.ends[flow].error,
                    state_.error[work.regime.flow_variables[flow]]);
    });
    return lanes && (!suspect || agrees<true>(segment, work));
  }

  static Number spread_of(const Curve<Number>& curve, const Number& part) {
    return part * size_at(curve.terms.subspan(1, 3), part);
  }

  // `with_errors` says that the workspace has the errors of all its values.
  template <bool with_errors>
  Mask agrees(const Segment<Number>& segment, const Workspace<Number>& work) {
    const Regime& regime = work.regime;
    const Number part = part_;
    const std::size_t terms = segment.states[0].terms.size();
    const Number last_weight = whole_power(part, terms - 1) * segment.length;
    const Number least(tolerance::smallest_checked);
    Mask good = part >= 0.0;
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const Tape::Flow& flow = regime.tape.flows[i];
      if (flow.degree < terms) continue;
      // Near an equilibrium forces cancel, and leave a few roundings of what the state has been.
      Number slack = multiply_add(segment.ends[i].size, allowed_,
                                  multiply_add(state_.largest[regime.flow_variables[i]],
                                               epsilon<Number>() * tolerance::slope, least));
      if (with_errors) slack = slack + work.error(flow.rate) * noise_factor_ * segment.length;
      if (!state_.dead_zones.empty())
        slack = slack + state_.noise_of_flow(regime, i, segment.length) * noise_factor_;
      // The slope of a state whose rate is another state lacks only that one's last term.
      const Number miss =
          flow.is_copy ? work.series.series(flow.rate).back() * last_weight
                       : segment.ends[i].slope * part - segment.length * work.series[flow.rate];
      good = good && abs(miss) <= slack;
    }
    // Neighbours often are multiples of one series. They may have no value where they do not apply.
    const Number* last = nullptr;
    Number gain(0.0);
    Number spread(0.0);
    const auto matches = [&](const Curve<Number>& curve, Slot slot, const Number& noise,
                             const Mask& is_asleep) {
      if (std::exchange(last, curve.terms.data()) != curve.terms.data()) {
        gain = part * value_over_x(curve.terms, part);
        spread = spread_of(curve, part);
      }
      const Number& value = work.series[slot];
      const Number size =
          multiply_add(Number(abs(*curve.factor)), spread, Number(abs(curve.start)));
      const Number slack = multiply_add(with_errors ? larger(noise, work.error(slot)) : noise,
                                        noise_factor_, multiply_add(size, allowed_, least));
      const Number end = multiply_add(*curve.factor, gain, curve.start);
      return abs(end - value) <= multiply_add(Number(abs(end)), allowed_, slack) ||
             !is_finite(curve.start) || (is_asleep && abs(curve.start - value) <= slack);
    };
    // The curve of a guard that stays at zero is all rounding.
    for (const std::size_t k : regime.checked_guards)
      good = good && matches(segment.guards[k], regime.guards[k].slot, segment.noises[k],
                             state_.sides[k] == 0.0);
    for (std::size_t i = 0; i < regime.peaks.size(); ++i)
      good = good && matches(segment.peaks[i], regime.peaks[i].slot, Number(0.0), Mask{});
    return good;
  }

  const State<Number>& state_;
  Number allowed_, noise_factor_;
  Number part_{0.0};  // The closed segment's length, in its unit.
  bool is_loose_;
};

}  // namespace carom::hybrid
