// The runs of a batch: the parts take their steps in time order, on one calendar.
#pragma once

#include "kernel/schedule/calendar.hpp"
#include "models/hybrid/recording.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {

template <class Real>
class BatchRun {
 public:
  BatchRun(const Plan& plan, Runs& runs) : plan_(plan), options_(plan.setup.options), runs_(runs) {
    if (runs.recorder != nullptr) writer_.emplace(plan.layout, *runs.recorder, runs.control);
  }

  void run_all() {
    for (std::size_t run = 0; run < runs_.count; ++run) {
      runs_.control.check();
      row_.assign(plan_.layout.outputs.size(), Real(missing));
      row_[0] = static_cast<double>(Status::failed);
      try {
        start(run);
        fill_row(go_to_end());
      } catch (const InputError& error) {
        runs_.failures.push_back({run, missing, error.what()});
      } catch (const RunFailure& error) {
        runs_.failures.push_back({run, error.time(), cause_of(error)});
      }
      for (std::size_t i = 0; i < runs_.wanted.size(); ++i) {
        const std::size_t column = runs_.wanted[i];
        const bool is_word = !plan_.layout.outputs[column].words.empty();
        is_word ? runs_.outputs[i].set(run, static_cast<double>(row_[column]))
                : write_cell(runs_.outputs[i], run, row_[column], options_.digits);
      }
    }
    if (writer_) writer_->flush();
  }

  /// Throws InputError if the run cannot start.
  void check(std::size_t run) { start(run); }

 private:
  struct LimitReached {};
  static constexpr std::uint64_t most_steps_without_end = 2'000'000;

  void start(std::size_t run) {
    const Solver solver = plan_.solver(runs_.inputs, run);
    const std::vector<Real> constants = plan_.constants<Real>(runs_.inputs, run);
    if (parts_.empty() || solver != solver_) {
      parts_.clear();
      for (std::size_t i = 0; i < plan_.system.parts.size(); ++i) {
        parts_.emplace_back(
            plan_.compiled->code[i], solver_ = solver, runs_.control,
            [this, i](std::size_t event, Happening what, const std::vector<Real>& before) {
              on_row(i, event, what, before);
            });
      }
    }
    start_ = constants[plan_.system.start_time];
    now_ = Time<Real>(start_);
    for (Machine<Real>& part : parts_)
      part.start(constants, start_,
                 plan_.until ? std::optional(as_decimal<Real>(*plan_.until)) : std::nullopt);
    rows_ = turns_ = turns_since_row_ = 0;
    stopped_by_.reset();
    if (!writer_) return;
    writer_->begin_run(run);
    recording_.emplace(plan_, parts_, *writer_, start_, solver.is_classical());
  }

  std::string cause_of(const RunFailure& error) {
    for (Machine<Real>& part : parts_) {
      if (const auto cause = part.instant.checks.diagnosis()) return *cause;
    }
    return error.what();
  }

  void on_row(std::size_t part, std::size_t event, Happening what,
              const std::vector<Real>& before) {
    if (recording_)
      recording_->add_event(part,
                            happening_suffixes.size() * (plan_.first_events[part] + event) +
                                static_cast<std::size_t>(what),
                            before);
    turns_since_row_ = 0;
    if (++rows_ == options_.max_events) throw LimitReached();
  }

  Status go_to_end() {
    Status status = Status::limit;
    try {
      if (options_.max_events != 0) status = take_turns();
    } catch (const LimitReached&) {
      if (recording_) recording_->leave(now_);
    }
    for (Machine<Real>& part : parts_) {
      part.move_to(now_);
      part.note_peaks();
    }
    if (recording_) recording_->approach(now_, true);
    return status;
  }

  Status take_turns() {
    Calendar<Real> calendar;
    const auto schedule = [&](EventId id) {
      calendar.schedule(id, parts_[id].due(), static_cast<std::int32_t>(id));
    };
    for (EventId id = 0; id < parts_.size(); ++id) schedule(id);
    while (!calendar.empty()) {
      const EventId id = calendar.top().id;
      Machine<Real>& part = parts_[id];
      now_ = part.due();
      if (recording_) recording_->approach(now_, false);
      part.move_to(now_);
      const std::uint64_t rows_before = rows_;
      if (part.resolve() && recording_ && (rows_ > rows_before || part.steps > 0))
        recording_->leave(now_);
      if (const auto& event = part.instant.stopped_by()) return stop(id, *event);
      if (!part.at_end()) part.plan();
      if (part.at_end() || (!plan_.until && all_eventless())) {
        if (!plan_.until) break;
        calendar.cancel(id);
      } else {
        schedule(id);
      }
      ++turns_since_row_;
      if (++turns_ % 64 == 0) keep_in_touch(part);
    }
    return Status::done;
  }

  [[nodiscard]] bool all_eventless() const {
    return turns_ + 1 >= parts_.size() &&
           std::ranges::all_of(parts_, [](const Machine<Real>& part) {
             return !part.instant.next_timed() && part.stepper->is_eventless();
           });
  }

  Status stop(std::size_t part, std::size_t event) {
    stopped_by_ = plan_.first_events[part] + event;
    const EventRule& rule = plan_.system.parts[part].events[event];
    if (!rule.stop->empty()) runs_.control.say(fmt::format("{}: {}", rule.name, *rule.stop));
    return Status::stopped;
  }

  void keep_in_touch(const Machine<Real>& part) {
    Control& control = runs_.control;
    control.check();
    const double fraction =
        plan_.until ? static_cast<double>((now_.value() - start_) / (*plan_.until - start_)) : 0;
    control.fraction.store(fraction, std::memory_order_relaxed);
    control.events.store(rows_, std::memory_order_relaxed);
    if (!plan_.until &&
        ((options_.max_events ? turns_since_row_ : turns_) > most_steps_without_end ||
         !(abs(now_.value()) < 1e200))) {
      part.state.fail("the run shows no sign of ending: give --until");
    }
    constexpr std::uint64_t steps_before_doubt = 1U << 16U;
    if (turns_ % steps_before_doubt != 0 || static_cast<double>(turns_) < 1e6 * fraction) return;
    if (const auto variable = part.stepper->stiff_variable()) {
      control.say(
          fmt::format("the model is stiff: the equation of {} keeps the steps short while little "
                      "changes, so the run is slow",
                      part.state.name_of(*variable)));
    }
  }

  void fill_row(Status status) {
    std::vector<Real> row{Real(static_cast<double>(status)), now_.value()};
    if (plan_.has_stops)
      row.emplace_back(stopped_by_ ? static_cast<double>(*stopped_by_) : missing);
    double events = 0;
    for (const Machine<Real>& part : parts_) {
      for (std::size_t event = 0; event < part.state.part.events.size(); ++event)
        events += part.instant.count(event);
    }
    row.emplace_back(events);
    for (const Machine<Real>& part : parts_) {
      row.insert(row.end(), part.state.x.begin() + 1,
                 part.state.x.begin() + 1 + std::ssize(part.state.part.states));
    }
    shown_.resize(parts_.size());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const State<Real>& state = parts_[i].state;
      if (!state.part.mode_names.empty()) row.emplace_back(static_cast<double>(state.key.mode));
      state.read_shown(state.x, shown_[i]);
    }
    const std::size_t first_output = row.size();
    for (const OutputForm& output : plan_.system.outputs) {
      std::vector<Real> operands;
      for (const Probe& probe : output.operands)
        operands.push_back(probe.kind == Probe::output ? row[first_output + probe.index]
                                                       : value_of_probe(probe));
      row.push_back(output.expression.evaluate<Real>(operands));
    }
    row_ = std::move(row);
  }

  [[nodiscard]] Real value_of_probe(const Probe& probe) const {
    const Machine<Real>& part = parts_[probe.part];
    if (probe.kind == Probe::shown) return shown_[probe.part][probe.index];
    if (probe.kind == Probe::peak) return part.peaks[probe.index];
    if (probe.kind == Probe::trough) return -part.peaks[probe.index];
    if (probe.kind == Probe::integral) return part.state.x[probe.index];
    double total = 0;
    if (probe.kind == Probe::count) {
      // Events in different modes may share a name.
      const std::vector<EventRule>& events = part.state.part.events;
      for (std::size_t i = 0; i < events.size(); ++i)
        total += events[i].name == events[probe.index].name ? part.instant.count(i) : 0;
      return Real(total);
    }
    for (const Machine<Real>& each : parts_)
      total += probe.kind == Probe::steps ? each.steps : each.stepper->evaluations;
    return Real(total);
  }

  const Plan& plan_;
  const RunOptions& options_;
  Runs& runs_;
  Solver solver_;
  std::deque<Machine<Real>> parts_;
  std::optional<RecordWriter> writer_;
  std::optional<Recording<Real>> recording_;
  Real start_;
  Time<Real> now_;
  std::uint64_t rows_ = 0, turns_ = 0, turns_since_row_ = 0;
  std::optional<std::size_t> stopped_by_;
  std::vector<Real> row_;
  std::vector<std::vector<Real>> shown_;
};

}  // namespace carom::hybrid
