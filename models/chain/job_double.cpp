#include <map>
#include <tuple>

#include "models/chain/lanes/lanes.hpp"
#include "models/chain/single_runs.hpp"

namespace carom::chain {
namespace {

// With fewer runs than this, most lanes would idle.
constexpr std::size_t fewest_for_lanes = 4;
constexpr std::size_t most_parked = 512;

/// Finishes the runs that the lanes hand over. A run that needs a trial is parked until others do,
/// since trials take nearly all the steps of a collapse and can go back onto the lanes.
class Finisher {
 public:
  Finisher(const Job<double>& job, SingleRuns<double>& singles) : job_(job), singles_(singles) {}

  void add(const Handover& handover) {
    singles_.attempt(handover.run, [&] {
      auto member = std::make_unique<Member<double>>(job_, handover.run);
      if (handover.midway) member->run.resume(*handover.midway);
      go_on(std::move(member));
    });
    while (parked_.size() >= most_parked) run_trials();
  }

  void finish() {
    while (!parked_.empty()) run_trials();
  }

 private:
  void go_on(std::unique_ptr<Member<double>> member) {
    for (Run<double>& run = member->run; run.open_trial() == nullptr; run.step()) {
      if (!run.has_next()) return singles_.write_row(*member);
    }
    parked_.push_back(std::move(member));
  }

  void run_trials() {
    std::map<std::tuple<std::size_t, std::uint64_t, bool>, std::vector<Trial<Wide>*>> alike;
    for (const auto& member : parked_) {
      Trial<Wide>* trial = member->run.open_trial();
      alike[{trial->links.size(), trial->leg_steps(), trial->patient()}].push_back(trial);
    }
    for (auto& [shape, trials] : alike) {
      const std::size_t fewest = trials.front()->touching() ? 8 : 2;
      if (trials.size() >= fewest && !trials.front()->patient()) {
        trials = run_legs_on_lanes(job_.options.simd, trials, job_.control);
      }
      for (Trial<Wide>* trial : trials) trial->run_leg([&] { job_.control.check(); });
    }
    for (auto& member : std::exchange(parked_, {})) {
      singles_.attempt(member->index, [&] { go_on(std::move(member)); });
    }
  }

  const Job<double>& job_;
  SingleRuns<double>& singles_;
  std::vector<std::unique_ptr<Member<double>>> parked_;
};

}  // namespace

template Parameters<double> admitted_parameters(const Job<double>&, std::size_t);

std::vector<Failure> run_job(const Job<double>& job) {
  SingleRuns<double> singles(job);
  if (job.options.simd != Simd::none && job.records == nullptr && job.count >= fewest_for_lanes &&
      has_lane_shape(job.base)) {
    Finisher finisher(job, singles);
    for (const Handover& handover : run_on_lanes(job.options.simd, job)) finisher.add(handover);
    finisher.finish();
  } else {
    for (std::size_t run = 0; run < job.count; ++run) singles.run(run);
  }
  return singles.take_failures();
}

void write_failure(std::span<const Output> outputs, std::span<Cells> results, std::size_t run) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool is_status = outputs[i].kind == Output::status;
    results[i].set(run, is_status ? static_cast<double>(Status::failed) : missing);
  }
}

}  // namespace carom::chain
