#pragma once

#include <cstdint>

#include "models/chain/engine/motion.hpp"

namespace carom::chain {

/// Ends the nested chatter of a column under gravity.
///
/// Each bounce of a sphere on the pile sets all below it bouncing to rest again, so the work grows
/// exponentially with the height. Once the count is infinite, a sphere that meets the pile slowly
/// enough stays there. That speed starts at rounding, and rises only while the run is spending its
/// time on collisions just above it.
template <class Real>
class SoftLanding {
 public:
  SoftLanding(const Row<Real>& row, const Motion<Real>& motion)
      : row_(row), motion_(motion), unseen_(sqrt(motion.resolution())) {
    const Parameters<Real>& p = row.parameters();
    if (p.law == Law::newton || p.law == Law::cluster)
      least_loss_ = Wide(1 - larger(p.e, p.wall_restitution()));
  }

  void begin(const Wide& speed_at_rounding) {
    if (speed_ == Wide()) speed_ = speed_at_rounding;
  }

  /// Notes the collision at gap j, and says whether it is a landing.
  bool applies(SiteIndex j, const Wide& speed, const Wide& fastest, const Time<Real>& now) {
    if (speed_ == Wide()) return false;
    const bool on_pile = j == motion_.support() && motion_.accelerates(j) &&
                         !(j == 0 && row_.parameters().left_temperature);
    if (on_pile && speed <= fastest * unseen_ && rests_undisturbed(j, speed, now)) return true;
    if (speed >= speed_ * Wide(64.0)) return false;
    if (++slow_collisions_ % collisions_per_doubling == 0) speed_ = speed_ + speed_;
    return on_pile && speed <= speed_;
  }

 private:
  static constexpr std::uint64_t collisions_per_doubling = 1U << 18U;

  // Bounces whose height is below rounding change nothing, if they are over before the next body
  // arrives. Those of the top body give the time at which the run ends.
  [[nodiscard]] bool rests_undisturbed(SiteIndex j, const Wide& speed,
                                       const Time<Real>& now) const {
    const SiteIndex above = row_.next(j);
    if (above >= row_.size()) return false;
    const Wide weight(motion_.weight(now));
    if (weight * least_loss_ == Wide()) return false;
    const Wide time = Wide(4.0) * speed / (weight * least_loss_);
    return Wide(row_[above].gap) > time * (abs(Wide(row_[above].rate)) + speed + weight * time);
  }

  const Row<Real>& row_;
  const Motion<Real>& motion_;
  Wide unseen_;  // As a part of the fastest collision.
  Wide least_loss_;
  Wide speed_;
  std::uint64_t slow_collisions_ = 0;
};

}  // namespace carom::chain
