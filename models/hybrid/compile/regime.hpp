// The smooth system that holds between two events: a mode, with the surfaces that the state is held
// on.
#pragma once

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "kernel/symbolic/tape.hpp"
#include "models/hybrid/compile/system.hpp"

namespace carom::hybrid {

/// A surface that the state stays on. The rates gain the multiple of one direction that keeps it
/// there.
struct Hold {
  enum Kind {
    rest,          ///< On an event's guard, along the jump of its reset.
    clamp,         ///< The same, where the reset puts a state back and leaves its rate alone.
    switch_slide,  ///< Between the two levels of a switch.
    event_slide,   ///< Between what holds before an event and after it.
  };

  Kind kind = rest;
  std::size_t owner = 0;        ///< The event, or the switch's node.
  int side = 1;                 ///< The sign of the guard where the state is free.
  unsigned order = 2;           ///< Which derivative of the guard the direction acts on.
  std::vector<int> branches{};  ///< Of the reset's own switches, on approach.
  std::size_t other_mode = 0;
  std::vector<std::size_t> other_states{};

  [[nodiscard]] bool is_slide() const { return kind >= switch_slide; }
  // NOLINTNEXTLINE(modernize-use-nullptr)
  friend auto operator<=>(const Hold&, const Hold&) = default;
};

struct RegimeKey {
  std::size_t mode = 0;
  std::vector<Hold> holds{};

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
    pull,    ///< A hold's multiple, which must not be negative.
    push,    ///< What a slide's multiple lacks of 1.
    domain,  ///< A root, which must not be negative.
  };

  Kind kind;
  std::size_t owner;  ///< The event, the latch, or the hold.
  Slot slot;
  bool moving = true;
  bool held = false;

  [[nodiscard]] bool is_switch() const { return kind >= sign && kind <= floor_above; }
};

/// What an event computes at its instant.
struct EventProgram {
  Tape tape;
  Slot condition = 0, guard = 0, speed = 0;  ///< The speed is the guard's rate of change.
  std::vector<Slot> values;
  std::vector<Slot> speed_slopes;  ///< By each assigned state.
  std::vector<Slot> branches;
  std::vector<std::pair<Op, Slot>> switches;  ///< For each latch, its kind and its operand.
  std::vector<std::pair<Node, Slot>> condition_switches;
  bool sets_speed = false, sets_guard = false, sets_moving_state = false;
};

struct Regime {
  /// How to put the state back where `value` is zero: along `direction`, which has the slope 1.
  struct Projection {
    Slot value;
    std::vector<std::pair<std::size_t, Slot>> direction{};
  };

  Regime(const Part& part, const RegimeKey& key);

  Tape tape;
  std::vector<std::size_t> flow_variables;  ///< One for each of tape.flows.
  std::vector<Guard> guards;
  std::vector<Slot> peaks;
  std::vector<std::vector<Projection>> projections;  ///< By hold.
  std::vector<std::size_t> event_modes;  ///< The mode in which each event is live, or none.
  std::vector<Slot> event_slots;         ///< A timed event's time, or a held one's condition.

  Tape shown_tape;
  std::vector<std::optional<Slot>> shown;

  static constexpr std::size_t none = SIZE_MAX;
};

/// Compiles each regime and event program when a run first needs it. Safe on any thread.
class PartCode {
 public:
  explicit PartCode(const Part& source) : part(source) {}

  const Regime& regime(const RegimeKey& key) const;
  const EventProgram& program(std::size_t mode, std::size_t event) const;

  const Part& part;

 private:
  mutable std::mutex mutex_;
  mutable std::map<RegimeKey, Regime> regimes_;
  mutable std::map<std::pair<std::size_t, std::size_t>, EventProgram> programs_;
};

}  // namespace carom::hybrid
