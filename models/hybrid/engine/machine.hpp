#pragma once

#include <memory>

#include "models/hybrid/engine/classical_stepper.hpp"
#include "models/hybrid/engine/instant.hpp"
#include "models/hybrid/engine/plain_instant.hpp"

namespace carom::hybrid {

/// One part during a run. It plans a step, and takes it when its turn on the calendar comes. Until
/// then it can be read at any time in between.
template <class Real>
class Machine {
 public:
  Machine(Interpreters<Real>& interpreters, const Solver& solver, const Control& control,
          RowListener<Real> listener)
      : state(interpreters, control),
        instant(state, solver.is_classical(), std::move(listener)),
        plain_(state.part, state),
        classical_(solver.is_classical()) {
    if constexpr (std::is_same_v<Real, double>) {
      if (classical_) stepper = std::make_unique<ClassicalStepper>(state, solver);
    }
    if (!stepper)
      stepper =
          std::make_unique<TaylorStepper<Real>>(state, solver.tolerance_in<Real>(), solver.step);
  }

  /// `end` may be infinite. Throws InputError.
  void start(const std::vector<Real>& constants, const Real& time, const Real& end) {
    state.start(constants, time, end);
    instant.start();
    stepper->start();
    due_ = state.clock;
    planned_ = false;
  }

  /// The end of the planned step.
  [[nodiscard]] const Time<Real>& due() const { return due_; }

  /// Moves to `time`, which lies in the planned step.
  void move_to(const Time<Real>& time) {
    if (!std::exchange(planned_, false)) return;
    if (time != due_) stepper->cut(larger<Real>(time - state.clock, Real(0.0)));
    fused<Real>([&] { follower_.follow(*segment_, state.regime(), true, state); });
    state.arrive(true, *segment_, time);
    if (segment_->is_checked) state.note_checked_step();
    state.project();
  }

  /// Deals with the events at the end of the step. Returns whether there may have been any.
  bool resolve() {
    if (state.stage <= stage::settled) return false;
    if (state.stage == stage::arrived && !classical_) {
      state.evaluate_for_step();
      fused<Real>([&] { plain_.begin(state.work(), true); });
      state.note_plain_change();
    }
    if (state.stage == stage::fired) {
      const Regime* regime = &state.regime();
      instant.conclude_plain_event();
      if (instant.stopped_by()) return true;
      if (regime == &state.regime()) state.work().reload(state, regime->plain->after_reset);
    }
    if (state.stage == stage::acted && !classical_) {
      state.evaluate_for_step();
      fused<Real>([&] { plain_.finish(state.work(), true); });
      state.note_plain_change();
    }
    if (state.stage != stage::settled) instant.resolve(stepper->scale());
    return true;
  }

  void plan() {
    segment_ = &stepper->plan(state.limit - state.clock);
    due_ = state.end_of(*segment_);
    planned_ = true;
  }

  /// The variables at `time`, which lies in the planned step, or else now.
  void read(const Time<Real>& time, std::vector<Real>& x) {
    x = state.x;
    if (!planned_) return;
    stepper->read(larger<Real>(time - state.clock, Real(0.0)), x);
    x[0] = time.value();
  }

  /// Counts the present values among the peaks.
  void note_peaks() {
    if (state.peaks.empty()) return;
    state.touch_steady();
    const Taylor<Real>& values = state.values(state.x);
    for (std::size_t i = 0; i < state.peaks.size(); ++i)
      state.peaks[i] = larger(state.peaks[i], values[state.regime().peaks[i].slot]);
  }

  State<Real> state;
  Instant<Real> instant;
  std::unique_ptr<Stepper<Real>> stepper;

 private:
  PlainInstant<Real> plain_;
  bool classical_;
  const Segment<Real>* segment_ = nullptr;
  Follower<Real> follower_;
  Time<Real> due_;
  bool planned_ = false;
};

}  // namespace carom::hybrid
