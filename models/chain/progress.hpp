#pragma once

#include <algorithm>

#include "models/chain/parameters.hpp"
#include "models/model.hpp"

namespace carom::chain {

inline constexpr std::uint64_t steps_between_reports = 4096;

/// Tells the watcher how far a run is. Throws Interrupted.
template <class Real>
void report_progress(Control& control, const Limits<Real>& limits, const Real& time,
                     std::uint64_t events) {
  control.check();
  const double by_time = limits.until ? static_cast<double>(time / *limits.until) : 0;
  control.fraction.store(std::max(by_time, static_cast<double>(events) / limits.most_events()),
                         std::memory_order_relaxed);
  control.events.store(events, std::memory_order_relaxed);
}

}  // namespace carom::chain
