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
  event,    ///< The count is already infinite.
  nothing,  ///< The same, and this group has collapsed before.
};

enum class Finding {
  ends,  ///< As a whole, the group does not collapse.
  proved,
  presumed,
  /// The copy did not end, but the run may, since the two part in chaos. Only more precision tells.
  unconfirmed,
};

/// It gives up, with `unconfirmed`, once it has run `allowance` collisions.
Finding try_for_collapse(const Suspect& group, Stakes stakes, std::uint64_t allowance,
                         const Control& control);

}  // namespace carom::chain
