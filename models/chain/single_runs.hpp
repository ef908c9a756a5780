// The runs of a job, one at a time.
#pragma once

#include <memory>

#include "models/chain/admission.hpp"
#include "models/chain/job.hpp"
#include "models/chain/recording.hpp"
#include "models/chain/settings.hpp"

namespace carom::chain {

template <class Real>
Parameters<Real> admitted_parameters(const Job<Real>& job, std::size_t run) {
  Parameters<Real> parameters = job.base;
  for (std::size_t i = 0; i < job.slots.size(); ++i) {
    parameter_of(job.slots[i].field).check(job.inputs[i]->values[run]);
    parameters.set(job.slots[i], read_cell<Real>(*job.inputs[i], run));
  }
  check_start(parameters, job.limits);
  return parameters;
}

/// A run of a job, with the parameters that it refers to.
template <class Real>
struct Member {
  Member(const Job<Real>& job, std::size_t number)
      : index(number),
        parameters(admitted_parameters(job, number)),
        run(parameters, job.limits, job.control) {}

  std::size_t index;
  Parameters<Real> parameters;
  Run<Real> run;
};

template <class Real>
class SingleRuns {
 public:
  explicit SingleRuns(const Job<Real>& job) : job_(job) {}

  void run(std::size_t index) {
    attempt(index, [&] {
      Member<Real> member(job_, index);
      if (job_.records != nullptr) {
        job_.records->begin_run(job_.first_run + index);
        Recording<Real>(member.run, job_.options, job_.shown, *job_.records).run();
      }
      while (member.run.has_next()) member.run.step();
      write_row(member);
    });
  }

  /// Calls `action`, and turns its error into a failure of the run.
  template <class Action>
  void attempt(std::size_t index, const Action& action) {
    job_.control.check();
    try {
      return action();
    } catch (const InputError& error) {
      failures_.push_back({index, missing, error.what()});
    } catch (const RunFailure& error) {
      failures_.push_back({index, error.time(), error.what()});
    }
    write_failure(job_.outputs, job_.results, index);
  }

  void write_row(const Member<Real>& member) {
    const Run<Real>& run = member.run;
    const auto is_state = [](const Output& output) { return output.kind >= Output::x; };
    if (std::ranges::any_of(job_.outputs, is_state)) end_.take(run, run.end_time(), job_.shown);
    for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
      const auto put = [&](const auto& value) {
        write_cell(job_.results[i], member.index, value, job_.options.digits);
      };
      const auto [kind, sphere] = job_.outputs[i];
      // clang-format off
      switch (kind) {
        case Output::status: put(static_cast<double>(run.at_limit() ? Status::limit : Status::done)); break;
        case Output::t: put(run.end_time()); break;
        case Output::collisions: put(run.collisions()); break;
        case Output::collapse_time: put(run.collapse_time().value_or(Real(missing))); break;
        case Output::x: put(end_.of(sphere, &Sphere<Real>::x)); break;
        case Output::v: put(end_.of(sphere, &Sphere<Real>::v)); break;
        case Output::energy: put(end_.energy); break;
        case Output::momentum: put(end_.momentum); break;
      }
      // clang-format on
    }
  }

  std::vector<Failure> take_failures() {
    std::ranges::sort(failures_, {}, &Failure::run);
    return std::move(failures_);
  }

 private:
  const Job<Real>& job_;
  Snapshot<Real> end_;
  std::vector<Failure> failures_;
};

}  // namespace carom::chain
