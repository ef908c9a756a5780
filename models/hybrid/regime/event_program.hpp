#pragma once

#include <vector>

#include "models/hybrid/regime/transition.hpp"

namespace carom::hybrid {

/// A transition on a tape of its own, with what the rules of rest and contact ask about it.
struct EventProgram {
  /// As in ContactForm. The acceleration is that without contact forces.
  struct Axis {
    Slot acceleration = 0;
    Components gradient;
  };
  struct Kink {
    Node node;
    Components gradient;  ///< Of its operand's rate, by the velocities.
  };

  struct Switch {
    Op op;
    Slot operand;
    /// The operand's rate, where an assignment takes the side of a jump that the motion does.
    std::optional<Slot> drift{};
  };

  EventProgram(const Part& part, std::size_t mode, std::size_t event, const Surface& surface,
               Graph&& graph);

  Transition transition;
  Tape tape;
  Slot speed = 0;                         ///< The guard's rate of change.
  Components gradient;                    ///< Of the guard.
  Components guard_slopes, speed_slopes;  ///< As in Slopes.
  std::vector<Slot> branches;             ///< The switches in the assignments.
  std::vector<Switch> switches;           ///< By latch.
  std::vector<std::pair<Node, Slot>> condition_switches;

  // Of a contact. A surface with Laplacians has the normal acceleration too.
  Axis normal, tangent;
  std::vector<Kink> kinks;
};

}  // namespace carom::hybrid
