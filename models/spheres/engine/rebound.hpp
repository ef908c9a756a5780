// How fast two bodies part: by the law of restitution, unless their collisions are piling up.
// docs/spheres.md gives the rule and its reasons.
#pragma once

#include "kernel/laws/restitution.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

struct Encounter {
  double e;
  double speed;       ///< Of approach.
  double own_speed;   ///< Of the bodies, which sets the rounding error of `speed`.
  double since_last;  ///< Since the last collision of either body.
  double since_both;  ///< The longer of the two bodies' flights.
  double diameter;    ///< The smaller one.
};

class Rebound {
 public:
  /// Collisions in a row, of one body, that make a pile-up.
  static constexpr std::uint8_t streak_of_pile_up = 32;

  explicit Rebound(const State& state)
      : physics_(state.physics),
        // Elastic bodies pile up only if they start at rest on one another.
        short_flight_(physics_.e == 1 && physics_.e_wall == 1 ? 1e-12 : physics_.pile_gap),
        pressing_(state.felt_gravity() + state.floor().peak_acceleration()) {}

  /// Whether a collision follows the last ones so closely that it adds to a streak.
  [[nodiscard]] bool is_close(const Encounter& at) const {
    return at.speed * at.since_both < short_flight_ * at.diameter;
  }

  /// Adds to the streak or ends it, and returns whether the body is in a pile-up.
  static bool count(std::uint8_t& streak, bool close) {
    streak = close ? std::min<std::uint8_t>(streak + 1, streak_of_pile_up + 1) : 0;
    return streak > streak_of_pile_up;
  }

  [[nodiscard]] double restitution(const Encounter& at) const {
    const Approach<double> approach{std::max(0.0, at.speed), at.since_last};
    if (physics_.law == Law::newton) return NewtonLaw<double>{at.e}(approach);
    if (physics_.law == Law::tc) return ContactTimeLaw<double>{at.e, physics_.tc}(approach);
    return ViscoelasticLaw<double>{at.e, physics_.v_ref}(approach);
  }

  /// A slower parting would be lost in rounding, and the same collision would come again.
  static double least_speed(const Encounter& at) { return 4 * epsilon<double>() * at.own_speed; }

  /// Elastic, and fast enough to rise by an eighth of `pile_gap` against what presses the bodies.
  [[nodiscard]] double speed_in_pile_up(const Encounter& at) const {
    return std::max(at.speed, std::sqrt(pressing_ * physics_.pile_gap * at.diameter) / 2);
  }

 private:
  Physics physics_;
  double short_flight_;
  double pressing_;
};

}  // namespace carom::spheres
