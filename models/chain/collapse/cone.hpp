// A proof of collapse that holds whatever the order of the collisions. docs/collapse.md explains.
#pragma once

#include <optional>
#include <vector>

#include "models/chain/collapse/suspect.hpp"

namespace carom::chain {

/// Closing speeds whose sum is positive under all weights with certain ratios between neighbours.
/// No impact leads out of that set, and within it some gap is always closing.
class InvariantCone {
 public:
  /// Nothing if the restitution is too high for any ratios to do.
  static std::optional<InvariantCone> of(const Suspect& group);

  /// With `despite_errors`, for any rates within their errors.
  [[nodiscard]] bool holds(const Suspect& group, bool despite_errors) const;

 private:
  /// The least ratio of a weight to the one before it, and of that to it.
  struct Ratios {
    double forward, backward;
  };

  static std::optional<InvariantCone> with_product(const Suspect& group, double product);

  std::vector<Ratios> ratios_;
};

}  // namespace carom::chain
