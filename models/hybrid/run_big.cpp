#include "models/hybrid/run/run.hpp"

namespace carom::hybrid {

void run_batch_with_digits(const Plan& plan, Runs& runs) {
  use_digits(plan.setup.options.digits);
  Workload<Big> workload(plan, runs);
  run_one_by_one(workload);
}

}  // namespace carom::hybrid
