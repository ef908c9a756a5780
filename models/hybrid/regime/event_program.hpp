#pragma once

#include <vector>

#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

/// The nonzero components of a vector over the variables.
using Components = std::vector<std::pair<std::size_t, Slot>>;

/// What an event or a contact computes at its instant.
struct EventProgram {
  /// As in ContactForm. The acceleration is that without contact forces.
  struct Axis {
    Slot speed = 0, acceleration = 0, mobility = 0;
    Components gradient, response;
  };
  struct Kink {
    Node node;
    Components gradient;  ///< Of its operand's rate, by the velocities.
  };

  EventProgram(const Part& part, std::size_t mode, std::size_t event);

  Tape tape;
  Slot condition = 0, guard = 0, speed = 0;  ///< The speed is the guard's rate of change.
  std::vector<Slot> values;
  std::vector<Slot> speed_slopes;  ///< By each assigned state.
  std::vector<Slot> branches;
  std::vector<std::pair<Op, Slot>> switches;  ///< For each latch, its kind and its operand.
  std::vector<std::pair<Node, Slot>> condition_switches;
  bool sets_speed = false, sets_guard = false, sets_moving_state = false;

  // Of a contact.
  Axis normal, tangent;
  Slot restitution = 0, friction = 0, cross_mobility = 0;
  std::vector<Kink> kinks;
};

/// Those components that the event assigns to.
Direction assigned_part(Direction direction, const EventRule& rule);

}  // namespace carom::hybrid
