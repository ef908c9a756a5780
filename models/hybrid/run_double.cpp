#include "models/hybrid/lanes/pool.hpp"

namespace carom::hybrid {

void check_start(const Plan& plan, std::span<const Cells> inputs, std::size_t run) {
  Control control;
  Runs runs{0, inputs, {}, {}, control};
  Workload<double> workload(plan, runs);
  Run<double>(workload, nullptr).start(run);
}

std::size_t lanes_of(const Plan& plan) {
  const RunOptions& options = plan.setup.options;
  if (options.digits > 0 || plan.varies_solver || plan.solver({}, 0).is_classical() ||
      options.record[Record::trajectory] || options.animate)
    return 1;
  // These tie the parts to one another.
  const bool tied = options.record[Record::events] || options.max_events || !plan.until;
  // A large model would fill the memory, and gain little outside the cache.
  constexpr std::size_t most_nodes_in_lanes = 50'000;
  std::size_t nodes = 0;
  for (const Part& part : plan.system.parts)
    nodes += part.graph.size() + part.events.size() * part.modes.size() / 4;
  return (tied && plan.system.parts.size() > 1) || nodes > most_nodes_in_lanes
             ? 1
             : lane_count(options.simd, *plan.compiled->code.back().regime({}));
}

void run_batch(const Plan& plan, Runs& runs) {
  Workload<double> workload(plan, runs);
  if (runs.count > 1 && lanes_of(plan) > 1) return Pool(workload).run_all();
  run_one_by_one(workload);
}

}  // namespace carom::hybrid
