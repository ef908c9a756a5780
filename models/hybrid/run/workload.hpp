// What the runs of a batch share: their inputs, the interpreters, and the table of their rows.
#pragma once

#include "models/hybrid/run/constants.hpp"
#include "models/hybrid/run/readings.hpp"

namespace carom::hybrid {

template <class Real>
class Workload {
 public:
  Workload(const Plan& shared_plan, Runs& these_runs)
      : plan(shared_plan),
        runs(these_runs),
        end(as_decimal<Real>(plan.until.value_or(infinity))),
        constants_(plan),
        readings_(plan.system) {
    const Solver accuracy{.tolerance = plan.setup.options.tolerance};
    for (const PartCode& code : plan.compiled->code)
      interpreters.emplace_back(code, accuracy.order_in<Real>());
    const std::size_t first_output = plan.layout.outputs.size() - plan.system.outputs.size();
    wants_outputs_ = std::ranges::any_of(
        runs.wanted, [&](std::size_t column) { return column >= first_output; });
  }

  // These throw InputError.
  const Solver& solver(std::size_t run) {
    if (!solver_ || plan.varies_solver) solver_ = plan.solver(runs.inputs, run);
    return *solver_;
  }
  const std::vector<Real>& constants(std::size_t run) { return constants_.read(runs.inputs, run); }

  void write_failure(const Failure& failure) {
    runs.failures.insert(std::ranges::upper_bound(runs.failures, failure.run, {}, &Failure::run),
                         failure);
    row_.assign(plan.layout.outputs.size(), Real(missing));
    row_[0] = static_cast<double>(Status::failed);
    write(failure.run);
  }

  void write_row(std::size_t run, std::deque<PartRun<Real>>& parts, Status status,
                 const Time<Real>& time, const std::optional<Place>& stopped_by) {
    row_.assign({Real(static_cast<double>(status)), time.value()});
    if (plan.has_stops) row_.emplace_back(missing);
    if (stopped_by) {
      const auto [part, event] = *stopped_by;
      const EventRule& rule = plan.system.parts[part].events[event];
      row_.back() = static_cast<double>(plan.system.parts[part].event_numbers[event]);
      if (!rule.stop->empty()) runs.control.say(fmt::format("{}: {}", rule.name, *rule.stop));
    }
    Real events(0.0);
    for (const PartRun<Real>& part : parts) {
      for (const EventHistory<Real>& history : part.context.histories) events += history.count;
    }
    row_.push_back(events);
    for (const auto& [part, variable] : plan.system.states)
      row_.push_back(parts[part].context.x[variable]);
    for (const PartRun<Real>& part : parts) {
      if (!part.context.part.mode_names.empty())
        row_.emplace_back(static_cast<double>(part.context.key.mode));
    }
    if (wants_outputs_) add_outputs(parts, time);
    write(run);
  }

  const Plan& plan;
  Runs& runs;
  const Real end;
  std::deque<Interpreters<Real>> interpreters;  ///< By part.

 private:
  void add_outputs(std::deque<PartRun<Real>>& parts, const Time<Real>& time) {
    readings_.show(parts, time);
    steps_ = evaluations_ = 0.0;
    for (const PartRun<Real>& part : parts) {
      steps_ += part.context.steps;
      evaluations_ += part.context.evaluations;
    }
    const std::size_t first_output = row_.size();
    for (const OutputForm& output : plan.system.outputs) {
      operands_.clear();
      for (const Probe& probe : output.operands)
        operands_.push_back(probe.kind == Probe::output ? row_[first_output + probe.places[0].index]
                                                        : value_of(probe, parts));
      const bool is_one_operand = output.expression.postfix().size() == 1 && operands_.size() == 1;
      row_.push_back(is_one_operand ? operands_.front()
                                    : output.expression.evaluate<Real>(operands_));
    }
  }

  [[nodiscard]] Real value_of(const Probe& probe, const std::deque<PartRun<Real>>& parts) const {
    if (probe.places.empty()) return probe.kind == Probe::steps ? steps_ : evaluations_;
    const Place place = probe.places.front();
    if (probe.kind == Probe::shown) return readings_.shown(place);
    if (probe.kind == Probe::peak) return parts[place.part].context.peaks[place.index];
    if (probe.kind == Probe::trough) return -parts[place.part].context.peaks[place.index];
    if (probe.kind == Probe::integral) return readings_.variable(place);
    Real total(0.0);
    for (const auto& [part, event] : probe.places)
      total += parts[part].context.histories[event].count;
    return total;
  }

  void write(std::size_t run) {
    for (std::size_t i = 0; i < runs.wanted.size(); ++i) {
      const std::size_t column = runs.wanted[i];
      const bool is_word = !plan.layout.outputs[column].words.empty();
      is_word ? runs.outputs[i].set(run, static_cast<double>(row_[column]))
              : write_cell(runs.outputs[i], run, row_[column], plan.setup.options.digits);
    }
  }

  Constants<Real> constants_;
  std::optional<Solver> solver_;
  bool wants_outputs_ = false;
  std::vector<Real> row_, operands_;
  Readings<Real> readings_;
  Real steps_{0.0}, evaluations_{0.0};  // Of all parts.
};

}  // namespace carom::hybrid
