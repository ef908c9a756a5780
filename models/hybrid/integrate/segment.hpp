// One step, as polynomials. It is all that roots, peaks and records know of the method that made
// it.
#pragma once

#include "kernel/predict/polynomial.hpp"
#include "models/hybrid/state/state.hpp"

namespace carom::hybrid {

/// `start`, plus `factor` times all of `terms` but the first. The stepper owns the terms.
template <class Number>
struct Curve {
  [[nodiscard]] Number at(const Number& x) const {
    return multiply_add(Number(x * *factor), value_over_x(terms, x), start);
  }

  Number start{0.0};
  const Number* factor = nullptr;
  std::span<const Number> terms{};
};

template <class Number>
struct Segment : Step<Number> {
  /// A moving variable at the end, with its error, and how large it has been on the way.
  struct End {
    Number value{0.0}, error{0.0}, size{0.0};
    Number slope{0.0};  ///< Of its curve, where the check needs it.
  };

  Number unit{0.0};  ///< The time at which the curves' argument is 1.
  std::vector<Curve<Number>> states, guards, peaks;  ///< The states go by flow.
  std::vector<Number>
      noises;  ///< By guard: its error at the start if it comes near zero, or else 0.
  std::vector<End> ends;
  Time<Number> end;
  Number next_unit{0.0};
  double overshoot = 0;     ///< As in PartState. It is 0 where roots are those of the curves.
  bool is_checked = false;  ///< If so, the workspace has the values at its end.
};

/// Moves a state along segments.
template <class Number>
class Follower {
 public:
  using Mask = MaskOf<Number>;
  using Real = ScalarOf<Number>;

  void follow(const Segment<Number>& segment, const Regime& regime, const Mask& lanes,
              State<Number>& state) {
    for (std::size_t i = 1; i < segment.ends.size(); ++i) {
      const std::size_t variable = regime.flow_variables[i];
      const auto& [value, error, size, slope] = segment.ends[i];
      assign(lanes, state.x[variable], value);
      assign(lanes, state.error[variable], error);
      assign(lanes, state.largest[variable], larger(state.largest[variable], size));
    }
    for (std::size_t k = 0; k < regime.guards.size(); ++k) {
      const Guard& guard = regime.guards[k];
      assign(lanes, state.known_roots[k], Number(0.0));
      if (guard.kind == Guard::event)
        assign(lanes, state.histories[guard.owner].offset,
               state.offset_near(guard, segment.guards[k].start));
    }
    for (std::size_t i = 0; i < segment.peaks.size(); ++i)
      raise_peak(segment.peaks[i], segment.length / segment.unit, lanes, state.peaks[i]);
    const Mask moves = regime.held.empty()
                           ? lanes
                           : lanes && segment.trigger >= 0.0 &&
                                 segment.trigger < static_cast<double>(regime.event_guards);
    assign(moves, state.longest_step, larger(state.longest_step, segment.length));
    assign(lanes, state.next_unit, segment.next_unit);
  }

 private:
  void raise_peak(const Curve<Number>& source, const Number& part, const Mask& lanes,
                  Number& peak) {
    curve_.assign(source.terms.begin(), source.terms.end());
    curve_[0] = source.start;
    scale_polynomial<Number>(curve_, part, *source.factor);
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

  std::vector<Number> curve_;
  std::vector<Real> alone_, slope_;
  RootIsolator<Real> isolator_;
};

}  // namespace carom::hybrid
