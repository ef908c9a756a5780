#pragma once

#include <memory>

#include "models/hybrid/events/fast_instant.hpp"
#include "models/hybrid/integrate/classical_stepper.hpp"
#include "models/hybrid/run/instant.hpp"
#include "models/hybrid/run/progress.hpp"

namespace carom::hybrid {

/// One part during a run. It plans a step, and takes it when its turn on the calendar comes. Until
/// then it can be read at any time in between.
template <class Real>
class PartRun {
 public:
  PartRun(Interpreters<Real>& interpreters, const Solver& solver, const Control& control,
          RowListener<Real> listener)
      : context(interpreters, control),
        instant(context, std::move(listener)),
        progress(context),
        fast_(context.part, context) {
    if constexpr (std::is_same_v<Real, double>) {
      if (solver.is_classical()) stepper = std::make_unique<ClassicalStepper>(context, solver);
    }
    if (!stepper)
      stepper =
          std::make_unique<TaylorStepper<Real>>(context, solver.tolerance_in<Real>(), solver.step);
  }

  /// `end` may be infinite. Throws InputError.
  void start(const std::vector<Real>& constants, const Real& time, const Real& end) {
    context.start(constants, time, end);
    stepper->start();
    instant.start();
    progress.start();
    due_ = context.clock;
    segment_ = nullptr;
  }

  /// Goes on from a copy of the state of any run of this part.
  void restore(const PartState<Real>& state) {
    context.restore(state);
    due_ = context.clock;
    segment_ = nullptr;
  }

  void plan() {
    segment_ = &stepper->plan(context.limit - context.clock);
    due_ = segment_->end;
  }

  /// The end of the planned step.
  [[nodiscard]] const Time<Real>& due() const { return due_; }

  /// Moves to `time`, which lies in the planned step.
  void move_to(const Time<Real>& time) {
    const Segment<Real>* segment = std::exchange(segment_, nullptr);
    if (segment == nullptr) return;
    if (time != due_) stepper->cut(larger<Real>(time - context.clock, Real(0.0)));
    fused<Real>([&] { follower_.follow(*segment, context.regime(), true, context); });
    context.arrive(true, *segment, time);
    context.overshoot = segment->overshoot;
    if (segment->is_checked) context.note_checked_step();
    context.project();
  }

  /// Deals with the events at the end of the step. Returns whether there may have been any.
  bool resolve() {
    if (context.stage <= stage::settled) return false;
    const bool may_be_simple = context.overshoot == 0 && context.coarseness == 0;
    if (context.stage == stage::arrived && may_be_simple) {
      context.evaluate_for_step();
      fused<Real>([&] { fast_.begin(context.work(), true); });
      context.note_fast_change();
    }
    if (context.stage == stage::fired) {
      const std::size_t mode = context.key.mode;
      instant.conclude_simple_event();
      if (context.stopped_by) return true;
      if (mode == context.key.mode)
        context.work().reload(context, context.regime().fast->after_reset);
    }
    if (context.stage == stage::acted && may_be_simple) {
      context.evaluate_for_step();
      fused<Real>([&] { fast_.finish(context.work(), true); });
      context.note_fast_change();
    }
    if (context.stage != stage::settled) instant.resolve();
    return true;
  }

  /// The variables at `time`, which lies in the planned step, or else now.
  void read(const Time<Real>& time, std::vector<Real>& x) {
    x = context.x;
    if (segment_ == nullptr) return;
    stepper->read(larger<Real>(time - context.clock, Real(0.0)), x);
    x[0] = time.value();
  }

  /// Counts the last values among the peaks, and tells of what has never been able to fire.
  void finish() {
    const Regime& regime = context.regime();
    for (std::size_t k = 0; regime.is_event(k); ++k) {
      const std::size_t event = regime.guards[k].owner;
      if (context.events[event].started_true && context.histories[event].count == 0 &&
          context.sides[k] < 0 && context.steps > 0)
        context.remark(fmt::format(
            "the condition of the event {} is true from the start and never turns false, so the "
            "event does not fire",
            context.part.events[event].name));
    }
    if (context.peaks.empty()) return;
    context.touch_steady();
    const Taylor<Real>& values = context.values(context.x);
    for (std::size_t i = 0; i < context.peaks.size(); ++i)
      context.peaks[i] = larger(context.peaks[i], values[regime.peaks[i].slot]);
  }

  Context<Real> context;
  Instant<Real> instant;
  ProgressReview<Real> progress;
  std::unique_ptr<Stepper<Real>> stepper;

 private:
  FastInstant<Real> fast_;
  Follower<Real> follower_;
  const Segment<Real>* segment_ = nullptr;  // If one is planned.
  Time<Real> due_;
};

}  // namespace carom::hybrid
