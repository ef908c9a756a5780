// What the runs of a batch share: their inputs, the interpreters, and the table of their rows.
#pragma once

#include <deque>

#include "models/hybrid/constants.hpp"
#include "models/hybrid/engine/machine.hpp"

namespace carom::hybrid {

template <class Real>
class Batch {
 public:
  Batch(const Plan& shared_plan, Runs& these_runs)
      : plan(shared_plan),
        runs(these_runs),
        end(as_decimal<Real>(plan.until.value_or(infinity))),
        constants_(plan) {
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

  /// `stopped_by` is a part and its event.
  void write_row(std::size_t run, const std::deque<Machine<Real>>& parts, Status status,
                 const Real& time,
                 const std::optional<std::pair<std::size_t, std::size_t>>& stopped_by) {
    row_.assign({Real(static_cast<double>(status)), time});
    if (plan.has_stops) row_.emplace_back(missing);
    if (stopped_by) {
      const auto [part, event] = *stopped_by;
      const EventRule& rule = plan.system.parts[part].events[event];
      row_.back() = static_cast<double>(plan.first_events[part] + event);
      if (!rule.stop->empty()) runs.control.say(fmt::format("{}: {}", rule.name, *rule.stop));
    }
    Real events(0.0);
    for (const Machine<Real>& part : parts) {
      for (const Tally<Real>& tally : part.state.tallies) events += tally.count;
    }
    row_.push_back(events);
    for (const Machine<Real>& part : parts)
      row_.insert(row_.end(), part.state.x.begin() + 1,
                  part.state.x.begin() + 1 + std::ssize(part.state.part.states));
    for (const Machine<Real>& part : parts) {
      if (!part.state.part.mode_names.empty())
        row_.emplace_back(static_cast<double>(part.state.key.mode));
    }
    if (wants_outputs_) add_outputs(parts);
    write(run);
  }

  const Plan& plan;
  Runs& runs;
  const Real end;
  std::deque<Interpreters<Real>> interpreters;  ///< By part.

 private:
  void add_outputs(const std::deque<Machine<Real>>& parts) {
    shown_.resize(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts[i].state.read_shown(parts[i].state.x, shown_[i]);
    const std::size_t first_output = row_.size();
    for (const OutputForm& output : plan.system.outputs) {
      operands_.clear();
      for (const Probe& probe : output.operands)
        operands_.push_back(probe.kind == Probe::output ? row_[first_output + probe.index]
                                                        : value_of(probe, parts));
      const bool is_one_operand = output.expression.postfix().size() == 1 && operands_.size() == 1;
      row_.push_back(is_one_operand ? operands_.front()
                                    : output.expression.evaluate<Real>(operands_));
    }
  }

  [[nodiscard]] Real value_of(const Probe& probe, const std::deque<Machine<Real>>& parts) const {
    const State<Real>& state = parts[probe.part].state;
    if (probe.kind == Probe::shown) return shown_[probe.part][probe.index];
    if (probe.kind == Probe::peak) return state.peaks[probe.index];
    if (probe.kind == Probe::trough) return -state.peaks[probe.index];
    if (probe.kind == Probe::integral) return state.x[probe.index];
    Real total(0.0);
    if (probe.kind == Probe::count) {
      // Events in different modes may share a name.
      const std::vector<EventRule>& events = state.part.events;
      for (std::size_t i = 0; i < events.size(); ++i) {
        if (events[i].name == events[probe.index].name) total += state.tallies[i].count;
      }
      return total;
    }
    for (const Machine<Real>& each : parts)
      total += probe.kind == Probe::steps ? each.state.steps : each.state.evaluations;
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
  std::vector<std::vector<Real>> shown_;
};

}  // namespace carom::hybrid
