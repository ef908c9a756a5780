// What an event or a contact does when it fires, as formulas.
#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "kernel/laws/rough_impact.hpp"
#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

/// The nonzero components of a vector over the variables.
using Components = std::vector<std::pair<std::size_t, Slot>>;

/// Where an event fires, as a formula with a slope. That is its guard, unless the guard has none.
struct Surface {
  /// Of a guard that jumps: the switch whose operand, less `level`, has this `sign` on the free
  /// side.
  std::optional<Node> kink{};
  int level = 0, sign = 1;
  /// Of a guard with a multiple root. Each Laplacian takes two from its multiplicity.
  unsigned laplacians = 0;

  [[nodiscard]] Node formula(Graph& graph, Node guard) const;
  // NOLINTNEXTLINE(modernize-use-nullptr)
  friend auto operator<=>(const Surface&, const Surface&) = default;
};

/// How a surface and its speed change with the states that an event assigns to. A state that moves
/// the surface itself is not among those of the speed.
struct Slopes {
  Slopes(Graph& graph, Node surface, const Mode& mode, const EventRule& rule);

  Node speed;
  Direction of_surface, of_speed;
};

/// It is made with nodes in place of slots, and can then go onto any tape.
struct Transition {
  struct Assignment {
    std::size_t variable;
    Slot value;
    bool is_speed;  ///< Whether the guard's rate depends on it.
  };

  struct Impact {
    AtContact<Slot> speed;
    Mobility<Slot> mobility;
    Slot restitution, friction;
    AtContact<Components> response;
  };

  Transition(const Part& part, std::size_t mode, std::size_t index, Graph& graph,
             const Surface& surface = {});

  [[nodiscard]] std::vector<Slot*> slots();
  /// Those that it may change.
  [[nodiscard]] std::vector<std::size_t> variables() const;

  std::size_t event;
  Slot guard, condition;
  std::vector<Assignment> assignments;
  std::optional<Impact> impact;
  bool sets_speed = false, sets_guard = false;
};

}  // namespace carom::hybrid
