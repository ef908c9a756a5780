#include "models/hybrid/run.hpp"

namespace carom::hybrid {

void check_start(const Plan& plan, std::span<const Cells> inputs, std::size_t run) {
  Control control;
  Runs runs{0, inputs, {}, {}, control};
  BatchRun<double>(plan, runs).check(run);
}

void run_batch(const Plan& plan, Runs& runs) { BatchRun<double>(plan, runs).run_all(); }

}  // namespace carom::hybrid
