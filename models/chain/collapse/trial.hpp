// Whether the collisions of an isolated group go on for ever, from a copy that runs far ahead.
// docs/collapse.md gives the reasoning.
#pragma once

#include <cstdint>

#include "models/chain/collapse/suspect.hpp"
#include "models/model.hpp"

namespace carom::chain {

inline constexpr std::uint64_t longest_trial = 10'000'000;

/// What depends on a trial.
enum class Stakes {
  checked_count,  ///< The count, in a run whose order has been certain so far.
  count,
  clarity,  ///< Only whether a criterion holds in the first leg.
  event,    ///< The count is already infinite.
  nothing,  ///< The same, and this group has collapsed before.
};

enum class Finding {
  ends,  ///< As a whole, the group does not collapse.
  proved,
  clear,  ///< A criterion held in the first leg, so it is far from its threshold.
  presumed,
  // The copy did not end, but the run may, since the two part in chaos. More precision tells.
  unconfirmed,  ///< The copy has reached a pattern that goes on for ever.
  undecided,
};

/// It gives up, with `undecided`, after the leg in which it passes `allowance` collisions.
Finding try_for_collapse(const Suspect& group, Stakes stakes, std::uint64_t allowance,
                         const Control& control);

}  // namespace carom::chain
