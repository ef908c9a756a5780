#include "models/chain/single_runs.hpp"

namespace carom::chain {

template Parameters<Big> admitted_parameters(const Job<Big>&, std::size_t);

std::vector<Failure> run_job(const Job<Big>& job) {
  SingleRuns<Big> singles(job);
  for (std::size_t run = 0; run < job.count; ++run) singles.run(run);
  return singles.take_failures();
}

}  // namespace carom::chain
