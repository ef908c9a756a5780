#pragma once

#include <cstdint>

namespace carom::chain {

/// Ends the nested chatter of a tall column under gravity.
///
/// Each bounce of a sphere on the pile sets all below it bouncing to rest again, so the work grows
/// exponentially with the height. Once the count is infinite, a sphere that meets the pile slowly
/// enough stays there. That speed starts at rounding, and rises only while the run is spending its
/// time on collisions just above it.
template <class Fine>
class SoftLanding {
 public:
  void begin(const Fine& speed_at_rounding) {
    if (speed_ == Fine(0.0)) speed_ = speed_at_rounding;
  }

  /// Notes a collision, and says whether it is a landing.
  bool applies(const Fine& speed, bool on_pile) {
    if (speed >= speed_ * Fine(64.0)) return false;
    if (++slow_collisions_ % collisions_per_doubling == 0) speed_ = speed_ + speed_;
    return on_pile && speed <= speed_;
  }

 private:
  static constexpr std::uint64_t collisions_per_doubling = 1U << 18U;

  Fine speed_ = Fine(0.0);
  std::uint64_t slow_collisions_ = 0;
};

}  // namespace carom::chain
