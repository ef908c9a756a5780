// Many short chains at once, a run to a SIMD lane. The lanes do the same operations in the same
// order as a single Run, so the results have the same bits.
#pragma once

#include <cfenv>
#include <optional>
#include <span>
#include <vector>

#include "kernel/numeric/simd.hpp"
#include "models/chain/engine/midway.hpp"
#include "models/chain/engine/trial.hpp"
#include "models/chain/job.hpp"

namespace carom::chain {

/// A run that the lanes leave unfinished, with its state unless it must start afresh.
struct Handover {
  std::size_t run = 0;
  std::optional<Midway> midway{};
};

/// `level` must not be Simd::none, and the chain must have a lane shape.
std::vector<Handover> run_on_lanes(Simd level, const Job<double>& job);

/// Runs and judges the next leg of trials that are not patient, with equal numbers of links and of
/// steps. Returns those that it could not keep within the range of a double, unchanged.
std::vector<Trial<Wide>*> run_legs_on_lanes(Simd level, std::span<Trial<Wide>* const> trials,
                                            const Control& control);

/// The lanes rescale to stay in range, and this proves that they did.
class RangeCheck {
 public:
  RangeCheck() {
    if (failed()) std::feclearexcept(flags);
  }
  [[nodiscard]] static bool failed() { return std::fetestexcept(flags) != 0; }

 private:
  static constexpr int flags = FE_UNDERFLOW | FE_OVERFLOW;
};

}  // namespace carom::chain
