#include "models/hybrid/run.hpp"

namespace carom::hybrid {

void run_batch(const Plan& plan, Runs& runs) { BatchRun<double>(plan, runs).run_all(); }

}  // namespace carom::hybrid
