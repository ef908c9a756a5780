// The smooth system that holds between two events: a mode, with the surfaces that the state is held
// on.
#pragma once

#include <algorithm>
#include <compare>

#include <vector>

#include "kernel/laws/lasting_contact.hpp"
#include "models/hybrid/regime/fast_code.hpp"

namespace carom::hybrid {

/// A surface that the state stays on. The rates gain the multiple of one direction that keeps it
/// there.
struct Constraint {
  enum Kind {
    rest,          ///< On an event's guard, along the jump of its reset.
    clamp,         ///< The same, where the reset puts a state back on it.
    contact,       ///< On a face of a contact's gap, through the mass matrix.
    switch_slide,  ///< Between the two levels of a switch.
    event_slide,   ///< Between what holds before an event and after it.
  };

  Kind kind = rest;
  std::size_t owner = 0;  ///< The event, or the switch's node.
  int side = 1;           ///< The sign of the guard where the state is free.
  unsigned order = 2;     ///< Which derivative of the guard the direction acts on.
  /// The levels of a reset's own switches on approach, or how those of a face differ from the
  /// present.
  std::vector<int> branches{};
  std::size_t other_mode = 0;
  std::vector<std::size_t> other_states{};
  Grip grip = Grip::open;
  Surface surface{};  ///< Of a rest or a clamp.

  [[nodiscard]] bool only_watches() const { return kind == contact && grip == Grip::open; }
  [[nodiscard]] bool is_slide() const { return kind >= switch_slide; }
  // NOLINTNEXTLINE(modernize-use-nullptr)
  friend auto operator<=>(const Constraint&, const Constraint&) = default;
};

struct RegimeKey {
  std::size_t mode = 0;
  std::vector<Constraint> constraints{};

  [[nodiscard]] bool has_only_contacts() const {
    return std::ranges::count(constraints, Constraint::contact, &Constraint::kind) ==
           std::ssize(constraints);
  }

  /// The mode in which an event is live, or SIZE_MAX. In a slide between two, those of both are.
  [[nodiscard]] std::size_t mode_of(const Part& part, std::size_t event) const {
    if (part.modes[mode].events[event]) return mode;
    for (const Constraint& slide : constraints) {
      if (slide.kind == Constraint::event_slide && part.modes[slide.other_mode].events[event])
        return slide.other_mode;
    }
    return SIZE_MAX;
  }

  // NOLINTNEXTLINE(modernize-use-nullptr)
  friend auto operator<=>(const RegimeKey&, const RegimeKey&) = default;
};

/// A quantity whose change of sign ends a step.
struct Guard {
  enum Kind {
    event,
    sign,
    floor_below,
    floor_above,
    pull,          ///< A constraint's multiple, which must not be negative.
    push,          ///< What a slide's multiple lacks of 1.
    press,         ///< A contact's normal force.
    cone_forward,  ///< The friction that a stuck contact has to spare against that slip.
    cone_backward,
    other_face,  ///< The gap of a face that is not held, beside two that are.
    slip,        ///< The speed of a sliding contact.
    domain,      ///< A root, which must not be negative.
  };

  Kind kind;
  std::size_t owner;  ///< The event, the latch, or the constraint.
  Slot slot;
  bool moving = true;
  bool held = false;

  Slot series = 0,
       factor = 0;  ///< Unless it is held, its later coefficients are this multiple of these.
  bool is_curved =
      false;  ///< Whether it is not linear in the states, whose check then says nothing of it.
  bool makes_jump = false;  ///< Of a switch: whether the guard of an event may jump with it.

  [[nodiscard]] bool is_of_contact() const { return kind >= press && kind <= slip; }
  [[nodiscard]] bool is_switch() const { return kind >= sign && kind <= floor_above; }
};

class PartCode;

struct Regime {
  struct Held {
    Slot gap, level;  ///< Both are to be zero. The level is the gap or its rate.
    Slot condition;   ///< The `if` of its event.
    Slot give;        ///< How much of its force's effect on the gap sliding friction leaves.
  };

  struct Peak {
    Slot slot, series, factor;  ///< As in Guard.
  };

  /// A guard that depends on one state alone is zero where that has the value in `slot`.
  struct Landing {
    std::size_t guard, flow;
    Slot slot;
  };

  Regime(const PartCode& code, const RegimeKey& key);

  [[nodiscard]] bool is_event(std::size_t guard) const { return guard < event_guards; }
  /// Or none.
  [[nodiscard]] std::size_t guard_of(std::size_t event) const {
    const auto first = std::span(guards).first(event_guards);
    const auto found = std::ranges::lower_bound(first, event, {}, &Guard::owner);
    return found != first.end() && found->owner == event
               ? static_cast<std::size_t>(found - first.begin())
               : none;
  }
  /// In slots, with a share for what every regime has.
  [[nodiscard]] std::size_t size() const {
    return tape.slots.size() + shown_tape.slots.size() + 64;
  }

  Tape tape;
  std::vector<std::size_t> flow_variables;  ///< One for each of tape.flows.
  std::vector<std::size_t>
      rate_flows;             ///< For each, the flow of the state that is its rate, or none.
  std::vector<Guard> guards;  ///< Those of events first, and those of domains last.
  std::size_t event_guards = 0;
  Tape::Code guard_code;                    ///< The moving instructions that they depend on.
  std::vector<std::size_t> checked_guards;  ///< The curved ones, and of a floor only one.
  std::vector<std::size_t> jumping_guards;  ///< Those of events that jump with a switch.
  std::vector<Landing> landings;
  std::optional<FastCode> fast;
  std::vector<Peak> peaks;
  std::vector<Held> held;  ///< By constraint.
  /// What to take from the variables to put them back on the surfaces: for gaps, then for levels.
  std::vector<Components> corrections;
  Components forces;             ///< The variables that stand for them, if an event reads any.
  std::vector<Slot> continuous;  ///< As in Inertia.
  /// The time or the period of each timed event that is live, and is no appointment.
  std::vector<std::pair<std::size_t, Slot>> timers;

  Tape shown_tape;
  std::vector<std::optional<Slot>> shown;

  static constexpr std::size_t none = SIZE_MAX;
};

}  // namespace carom::hybrid
