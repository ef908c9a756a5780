#pragma once

#include <cstdint>
#include <vector>

#include "kernel/numeric/wide.hpp"
#include "models/chain/plain/links.hpp"

namespace carom::chain {

/// Neighbouring gaps whose collisions may never end, apart from the rest of their chain.
struct Suspect {
  std::vector<Link<Wide>> links;  ///< From left to right, with their errors if they are checked.
  std::vector<double> e;          ///< For each link.
  /// The link that goes first in a tie. It is not the first one if they cross gap n of a ring.
  std::size_t first_in_tie = 0;
  /// The collisions of its burst so far. A gap may sit out about as many, and still take part.
  std::uint64_t burst = 0;
};

}  // namespace carom::chain
