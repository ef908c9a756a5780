// One run: its parts take their steps in time order, on one calendar.
#pragma once

#include "kernel/schedule/calendar.hpp"
#include "models/hybrid/run/recording.hpp"
#include "models/hybrid/run/shared_instant.hpp"
#include "models/hybrid/run/workload.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {

template <class Real>
class Run {
 public:
  /// `recorder` takes its records, if there are any.
  Run(Workload<Real>& workload, Recorder* recorder)
      : workload_(workload), plan_(workload.plan), options_(plan_.setup.options) {
    if (recorder != nullptr) writer_.emplace(plan_.layout, *recorder, workload.runs.control);
  }

  /// Takes run `index` of the batch from its start to its row.
  void complete(std::size_t index) {
    attempt([&] {
      start(index);
      finish();
    });
    close();
  }

  /// Throws InputError.
  void start(std::size_t index) {
    index_ = index;
    status_.reset();
    failure_.reset();
    stopped_by_.reset();
    recording_.reset();
    if (writer_) writer_->begin_run(index);
    const Solver solver = workload_.solver(index);
    const std::vector<Real>& constants = workload_.constants(index);
    if (parts.empty() || solver != solver_) make_parts(solver);
    start_ = constants[plan_.system.start_time];
    for (PartRun<Real>& part : parts) {
      own_constants_.clear();
      for (const std::size_t i : part.context.part.constants)
        own_constants_.push_back(constants[i]);
      part.start(own_constants_, start_, workload_.end);
    }
    shared_ = {};
    eventless_.clear();
    rows_ = steps_since_row_ = 0;
    now_ = Time<Real>(start_);
    if (options_.max_events == 0) status_ = Status::limit;
    if (writer_) recording_.emplace(plan_, parts, *writer_, start_, solver.is_classical());
  }

  /// Calls `action`, and ends the run if that fails or reaches --max-events.
  template <class Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const LimitReached&) {
      if (recording_) recording_->leave(now_);
      status_ = Status::limit;
    } catch (const InputError& error) {
      failure_ = {index_, missing, error.what()};
    } catch (const RunFailure& error) {
      failure_ = {index_, error.time(), cause_of(error)};
    }
  }

  /// Whether anything has ended the run before its end time.
  [[nodiscard]] bool is_over() const { return status_ || failure_; }
  [[nodiscard]] std::size_t index() const { return index_; }

  /// Goes on to the end. With several parts, none may have moved yet.
  void finish() {
    if (parts.size() == 1) {
      while (!is_over() && !has_ended(0)) advance(0);
      return;
    }
    Calendar<Real> calendar;
    for (EventId id = 0; id < parts.size(); ++id)
      calendar.schedule(id, now_, static_cast<std::int32_t>(id));
    while (!is_over() && !calendar.empty()) {
      due_.assign(1, calendar.pop().id);
      move(due_.front());
      if (plan_.system.is_split) gather_instant(calendar);
      due_.size() > 1 ? resolve_together() : resolve(due_.front());
      for (const EventId id : due_) {
        if (is_over() || has_ended(id)) continue;
        plan(id);
        calendar.schedule(id, at(id).due(), static_cast<std::int32_t>(id));
      }
    }
    if (status_ == Status::stopped) complete_instant(calendar);
  }

  /// Takes one part through its instant if it is at one, and else through a step.
  void advance(std::size_t id) {
    now_ = at(id).context.clock;
    if (at(id).context.stage > stage::settled) {
      if (recording_ && at(id).context.steps == 0) recording_->approach(now_, false);
      return resolve(id);
    }
    plan(id);
    if (!is_over()) move(id);
  }

  /// Gives a simple event its row and its goto, and leaves the rest of the instant.
  void conclude(std::size_t id) {
    now_ = at(id).context.clock;
    at(id).instant.conclude_simple_event();
    note_stop(id);
  }

  [[nodiscard]] bool has_ended(std::size_t id) const {
    return at(id).context.stage <= stage::settled && at(id).context.at_end();
  }

  /// Writes the row, or the failure.
  void close() {
    attempt([&] {
      if (failure_) return;
      if (!status_) now_ = parts.front().context.clock;
      for (PartRun<Real>& part : parts) {
        part.move_to(now_);
        part.finish();
      }
      if (recording_) recording_->approach(now_, true);
    });
    if (writer_) writer_->flush();
    if (failure_) return workload_.write_failure(*failure_);
    workload_.write_row(index_, parts, status_.value_or(Status::done), now_, stopped_by_);
  }

  [[nodiscard]] PartRun<Real>& at(std::size_t id) const { return *places_[id]; }

  std::deque<PartRun<Real>> parts;

 private:
  struct LimitReached {};

  void make_parts(const Solver& solver) {
    parts.clear();
    places_.clear();
    solver_ = solver;
    for (std::size_t i = 0; i < plan_.system.parts.size(); ++i) {
      parts.emplace_back(
          workload_.interpreters[i], solver, workload_.runs.control,
          [this, i](std::size_t event, Happening what, const std::vector<Real>& before) {
            on_row({i, event}, what, before);
          });
      places_.push_back(&parts.back());
      if (options_.record[Record::events])
        parts.back().context.before.resize(1 + plan_.system.parts[i].states.size());
    }
  }

  std::string cause_of(const RunFailure& error) {
    for (PartRun<Real>& part : parts) {
      part.context.touch_steady();
      if (const auto cause = part.instant.checks.diagnosis()) return *cause;
    }
    return error.what();
  }

  [[nodiscard]] double rows() const {
    // Rows in the lanes are counted only in the state.
    return parts.size() == 1 ? static_cast<double>(parts.front().context.rows) : rows_;
  }

  void on_row(Place event, Happening what, const std::vector<Real>& before) {
    Context<Real>& context = at(event.part).context;
    context.count_row(true);
    shared_.is_open() ? shared_.hold(context, event, what, before)
                      : give_row(context.clock, event, what, before);
  }

  void give_row(const Time<Real>& time, Place event, Happening what,
                const std::vector<Real>& before) {
    if (recording_) recording_->add_event(time, event, what, before);
    ++rows_;
    steps_since_row_ = 0;
    if (options_.max_events && rows() == static_cast<double>(*options_.max_events))
      throw LimitReached();
  }

  // Adds the parts that are due within rounding of the first.
  void gather_instant(Calendar<Real>& calendar) {
    const Time<Real> last = now_ + at(due_.front()).context.slack();
    while (!calendar.empty() && !(last < calendar.top().time)) {
      PartRun<Real>& part = at(due_.emplace_back(calendar.pop().id));
      part.move_to(part.due());
    }
  }

  void resolve_together() {
    const bool order_shows = recording_ || options_.max_events || plan_.has_stops;
    bool has_two_sides = false;
    for (const EventId id : due_) {
      if (order_shows && at(id).context.stage > stage::settled) shared_.begin(at(id).context);
      has_two_sides = take_instant(id) || has_two_sides;
    }
    stopped_by_ = shared_.play(std::bind_front(&Run::give_row, this, now_));
    if (stopped_by_) status_ = Status::stopped;
    if (has_two_sides && recording_) recording_->leave(now_);
  }

  // A stop ends the run after the events that other parts have at that instant.
  void complete_instant(Calendar<Real>& calendar) {
    const auto stopped_by = stopped_by_;
    const Time<Real> last = now_ + at(stopped_by->part).context.slack();
    while (!calendar.empty() && !(last < calendar.top().time)) {
      const EventId id = calendar.pop().id;
      move(id);
      resolve(id);
    }
    stopped_by_ = stopped_by;
  }

  void move(std::size_t id) {
    now_ = at(id).due();
    if (recording_) recording_->approach(now_, false);
    at(id).move_to(now_);
  }

  // Returns whether a trajectory shows both sides of it.
  bool take_instant(std::size_t id) {
    const Context<Real>& context = at(id).context;
    const Real rows_before = context.rows;
    return at(id).resolve() && (context.rows > rows_before || context.steps > 0);
  }

  void resolve(std::size_t id) {
    if (take_instant(id) && recording_) recording_->leave(now_);
    note_stop(id);
  }

  void note_stop(std::size_t id) {
    const std::optional<std::size_t>& event = at(id).context.stopped_by;
    if (!event) return;
    stopped_by_ = Place{id, *event};
    status_ = Status::stopped;
  }

  void plan(std::size_t id) {
    PartRun<Real>& part = at(id);
    part.plan();
    if (!plan_.until) {
      const bool is_eventless = part.context.stage <= stage::settled &&
                                !is_finite(part.context.limit.value()) &&
                                part.stepper->is_eventless();
      if (is_eventless) eventless_.insert(id);
      if (!is_eventless) eventless_.erase(id);
      if (eventless_.size() == parts.size()) status_ = Status::done;
    }
    if (!status_) part.progress.review(*part.stepper, options_.max_events.has_value());
    ++steps_since_row_;
    if (!status_ && index_from(at(id).context.steps) % 64 == 63) keep_in_touch(at(id));
  }

  void keep_in_touch(const PartRun<Real>& part) {
    Control& control = workload_.runs.control;
    control.check();
    const double fraction =
        plan_.until ? static_cast<double>((now_.value() - start_) / (*plan_.until - start_)) : 0;
    control.fraction.store(fraction, std::memory_order_relaxed);
    control.events.store(static_cast<std::uint64_t>(rows()), std::memory_order_relaxed);
    auto since = static_cast<double>(part.context.steps -
                                     (options_.max_events ? part.context.steps_at_row : Real(0.0)));
    if (options_.max_events && parts.size() > 1) since = std::min(since, steps_since_row_);
    if (!plan_.until &&
        (since > most_steps_without_end || !(abs(now_.value()) < latest_time_without_end)))
      part.context.fail("the run shows no sign of ending: give --until");
  }

  Workload<Real>& workload_;
  const Plan& plan_;
  const RunOptions& options_;
  Solver solver_;
  std::vector<PartRun<Real>*> places_;  // A deque is slow to index.
  std::optional<RecordWriter> writer_;
  std::optional<Recording<Real>> recording_;
  std::size_t index_ = 0;
  Real start_;
  Time<Real> now_;
  std::optional<Status> status_;
  std::optional<Failure> failure_;
  std::optional<Place> stopped_by_;
  std::vector<Real> own_constants_;
  std::vector<EventId> due_;  // The parts of the present instant.
  SharedInstant<Real> shared_;
  std::unordered_set<std::size_t> eventless_;  // The parts that have no event left.
  double rows_ = 0, steps_since_row_ = 0;
};

template <class Real>
void run_one_by_one(Workload<Real>& workload, std::size_t first = 0) {
  Run<Real> run(workload, workload.runs.recorder);
  for (std::size_t index = first; index < workload.runs.count; ++index) {
    workload.runs.control.check();
    run.complete(index);
  }
}

}  // namespace carom::hybrid
