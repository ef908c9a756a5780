#pragma once

#include <memory>

#include "models/hybrid/engine/classical_stepper.hpp"
#include "models/hybrid/engine/instant.hpp"

namespace carom::hybrid {

/// One part during a run. It plans a step, and takes it when its turn on the calendar comes. Until
/// then it can be read at any time in between.
template <class Real>
class Machine {
 public:
  Machine(const PartCode& code, const Solver& solver, const Control& control,
          typename Instant<Real>::Listener listener)
      : state(code, order_for(solver), control),
        instant(state, solver.is_classical(), std::move(listener)) {
    if constexpr (std::is_same_v<Real, double>) {
      if (solver.is_classical()) stepper = std::make_unique<ClassicalStepper>(state, solver);
    }
    if (!stepper)
      stepper = std::make_unique<TaylorStepper<Real>>(state, tolerance_of(solver), solver.step);
  }

  void start(const std::vector<Real>& constants, const Real& time, const std::optional<Real>& end) {
    state.start(constants, time);
    instant.start();
    end_.reset();
    if (end) end_ = Time<Real>(*end);
    stepper->start(end && *end > time ? Real(*end - time) : Real(1.0));
    peaks.assign(state.part.modes.front().peaks.size(), Real(-infinity));
    step_ = {Real(0.0), false, std::nullopt, true};
    due_ = state.clock;
    planned_ = false;
    steps = 0;
  }

  /// The end of the planned step.
  [[nodiscard]] const Time<Real>& due() const { return due_; }
  [[nodiscard]] bool at_end() const { return end_ && !(state.clock < *end_); }

  /// Moves to `time`, which lies in the planned step.
  void move_to(const Time<Real>& time) {
    if (!std::exchange(planned_, false)) return;
    stepper->commit(time == due_ ? step_.length : larger<Real>(time - state.clock, Real(0.0)),
                    peaks);
    state.set_clock(time);
    ++steps;
  }

  /// Deals with the events at the end of the step. Returns whether there may have been any.
  bool resolve() {
    judged_ = step_.trigger || step_.reaches_limit || step_.needs_judging;
    if (judged_) instant.resolve(step_.trigger, step_.length, stepper->scale(), at_end());
    return judged_;
  }

  void plan() {
    std::optional<Time<Real>> limit = instant.next_timed();
    if (end_ && (!limit || *end_ < *limit)) limit = end_;
    step_ = stepper->plan(limit ? Real(*limit - state.clock) : Real(infinity), judged_);
    due_ = step_.reaches_limit ? *limit : state.clock + step_.length;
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
    if (peaks.empty()) return;
    const Taylor<Real>& values = state.values(state.x);
    for (std::size_t i = 0; i < peaks.size(); ++i)
      peaks[i] = larger(peaks[i], values[state.regime().peaks[i]]);
  }

  State<Real> state;
  Instant<Real> instant;
  std::unique_ptr<Stepper<Real>> stepper;
  std::vector<Real> peaks;
  double steps = 0;

 private:
  static Real tolerance_of(const Solver& solver) {
    return larger<Real>(Real(solver.tolerance.value_or(0)), epsilon<Real>());
  }

  static std::size_t order_for(const Solver& solver) {
    using std::frexp;
    int exponent = 0;
    static_cast<void>(frexp(tolerance_of(solver), &exponent));
    return taylor_order(1 - exponent);
  }

  std::optional<Time<Real>> end_;
  Step<Real> step_;
  Time<Real> due_;
  bool planned_ = false;
  bool judged_ = false;
};

}  // namespace carom::hybrid
