#pragma once

#include <memory>

#include "models/hybrid/events/fast_instant.hpp"
#include "models/hybrid/integrate/classical_stepper.hpp"
#include "models/hybrid/run/instant.hpp"

namespace carom::hybrid {

/// One part during a run. It plans a step, and takes it when its turn on the calendar comes. Until
/// then it can be read at any time in between.
template <class Real>
class PartRun {
 public:
  PartRun(Interpreters<Real>& interpreters, const Solver& solver, const Control& control,
          RowListener<Real> listener)
      : context(interpreters, control),
        instant(context, solver.is_classical(), std::move(listener)),
        plain_(context.part, context),
        classical_(solver.is_classical()) {
    if constexpr (std::is_same_v<Real, double>) {
      if (classical_) stepper = std::make_unique<ClassicalStepper>(context, solver);
    }
    if (!stepper)
      stepper =
          std::make_unique<TaylorStepper<Real>>(context, solver.tolerance_in<Real>(), solver.step);
  }

  /// `end` may be infinite. Throws InputError.
  void start(const std::vector<Real>& constants, const Real& time, const Real& end) {
    context.start(constants, time, end);
    instant.start();
    stepper->start();
    due_ = context.clock;
    planned_ = false;
  }

  /// The end of the planned step.
  [[nodiscard]] const Time<Real>& due() const { return due_; }

  /// Moves to `time`, which lies in the planned step.
  void move_to(const Time<Real>& time) {
    if (!std::exchange(planned_, false)) return;
    if (time != due_) stepper->cut(larger<Real>(time - context.clock, Real(0.0)));
    fused<Real>([&] { follower_.follow(*segment_, context.regime(), true, context); });
    context.arrive(true, *segment_, time);
    if (segment_->is_checked) context.note_checked_step();
    context.project();
  }

  /// Deals with the events at the end of the step. Returns whether there may have been any.
  bool resolve() {
    if (context.stage <= stage::settled) return false;
    if (context.stage == stage::arrived && !classical_) {
      context.evaluate_for_step();
      fused<Real>([&] { plain_.begin(context.work(), true); });
      context.note_plain_change();
    }
    if (context.stage == stage::fired) {
      const Regime* regime = &context.regime();
      instant.conclude_plain_event();
      if (instant.stopped_by()) return true;
      if (regime == &context.regime()) context.work().reload(context, regime->plain->after_reset);
    }
    if (context.stage == stage::acted && !classical_) {
      context.evaluate_for_step();
      fused<Real>([&] { plain_.finish(context.work(), true); });
      context.note_plain_change();
    }
    if (context.stage != stage::settled) instant.resolve(stepper->scale());
    return true;
  }

  void plan() {
    segment_ = &stepper->plan(context.limit - context.clock);
    due_ = context.end_of(*segment_);
    planned_ = true;
  }

  /// The variables at `time`, which lies in the planned step, or else now.
  void read(const Time<Real>& time, std::vector<Real>& x) {
    x = context.x;
    if (!planned_) return;
    stepper->read(larger<Real>(time - context.clock, Real(0.0)), x);
    x[0] = time.value();
  }

  /// Counts the present values among the peaks.
  void note_peaks() {
    if (context.peaks.empty()) return;
    context.touch_steady();
    const Taylor<Real>& values = context.values(context.x);
    for (std::size_t i = 0; i < context.peaks.size(); ++i)
      context.peaks[i] = larger(context.peaks[i], values[context.regime().peaks[i].slot]);
  }

  Context<Real> context;
  Instant<Real> instant;
  std::unique_ptr<Stepper<Real>> stepper;

 private:
  FastInstant<Real> plain_;
  bool classical_;
  const Segment<Real>* segment_ = nullptr;
  Follower<Real> follower_;
  Time<Real> due_;
  bool planned_ = false;
};

}  // namespace carom::hybrid
