#include "models/hybrid/run.hpp"

namespace carom::hybrid {

void run_batch_with_digits(const Plan& plan, Runs& runs) {
  use_digits(plan.setup.options.digits);
  BatchRun<Big>(plan, runs).run_all();
}

}  // namespace carom::hybrid
