// The columns of a chain's tables.
#pragma once

#include <cstddef>

#include "models/model.hpp"

namespace carom::chain {

inline constexpr std::size_t most_spheres_in_columns = 64;

/// What kind of answer a count is. docs/counts.md defines each.
enum class Verdict { exact, proved, presumed, rounded };

struct Output {
  /// Those from `energy` on need the state at the end.
  enum Kind {
    status,
    t,
    collisions,
    collapse_time,
    verdict,
    left_heat,
    right_heat,
    energy,
    momentum,
    pressure,
    v,
    x
  };
  Kind kind = status;
  std::size_t sphere = 0;
};

/// What the runs of a study have between them.
struct Contents {
  /// The spheres with columns of their own: those of the longest chain, or 0 if that is too long.
  std::size_t shown = 0;
  bool closed = false;  ///< A ring, or two walls.
  bool heated = false;
  bool shaken = false;
};

/// Also gives what stands in each of Layout::outputs.
Layout make_layout(const Contents& contents, std::vector<Output>& outputs);

}  // namespace carom::chain
