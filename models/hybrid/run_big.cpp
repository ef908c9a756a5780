#include "models/hybrid/run.hpp"

namespace carom::hybrid {

void run_batch_with_digits(const Plan& plan, Runs& runs) {
  use_digits(plan.setup.options.digits);
  Batch<Big> batch(plan, runs);
  run_one_by_one(batch);
}

}  // namespace carom::hybrid
