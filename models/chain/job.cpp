#include "models/chain/admission.hpp"
#include "models/chain/lanes/lanes.hpp"
#include "models/chain/settings.hpp"

namespace carom::chain {
namespace {

// With fewer runs than this, most lanes would idle.
constexpr std::size_t fewest_for_lanes = 4;

bool suits_lanes(const Job& job) {
  const Parameters<double>& p = job.base;
  // Such runs may have to be refused one by one.
  const bool may_never_end =
      !job.limits.until && !job.limits.max_events && (p.is_closed() || (p.left && p.g > 0));
  return job.options.simd != Simd::none && job.options.digits == 0 && job.records == nullptr &&
         job.count >= fewest_for_lanes && may_be_plain(p) && !may_never_end;
}

// That of a run from the middle, since a range often begins or ends at a gap or gravity of zero.
PlainShape usual_shape(const Job& job) {
  Parameters<double> p = job.base;
  for (std::size_t i = 0; i < job.slots.size(); ++i)
    p.set(job.slots[i], job.inputs[i]->values[job.count / 2]);
  PlainStart<double> start(p.n);
  start.read(p);
  PlainShape shape;
  start.find_shape(p, shape);
  return shape;
}

}  // namespace

void admit(const Job& job, std::size_t run, Parameters<double>& parameters) {
  for (std::size_t i = 0; i < job.slots.size(); ++i) {
    const double value = job.inputs[i]->values[run];
    parameter_of(job.slots[i].field).check(value);
    parameters.set(job.slots[i], value);
  }
  check_start(parameters, job.limits);
}

std::vector<Failure> run_job(const Job& job) {
  SingleRuns singles(job);
  if (suits_lanes(job)) {
    run_on_lanes(job.options.simd, job, usual_shape(job), singles);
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
