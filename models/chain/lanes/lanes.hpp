// Many plain runs at once, a run to a SIMD lane.
#pragma once

#include "models/chain/single_runs.hpp"

namespace carom::chain {

/// Does all runs of the job. Those that lack the shape, stop being plain or end in doubt go to
/// `singles`. `level` must not be Simd::none.
void run_on_lanes(Simd level, const Job& job, const PlainShape& shape, SingleRuns& singles);

}  // namespace carom::chain
