#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kernel/symbolic/graph.hpp"

namespace carom {

using Slot = std::uint32_t;

/// Part of a graph as straight-line code over numbered slots. It holds no number, so one tape
/// serves every number type and every lane.
struct Tape {
  /// Gives the value of a slot.
  struct Instruction {
    Op op;
    Slot out, a, b, c;
  };

  /// Gives the next Taylor coefficient of a slot.
  struct Recurrence {
    enum Kind : std::uint8_t {
      sum,  ///< Of the summands from a to b.
      product,
      square,
      quotient,
      power,       ///< a to the steady power b.
      chain,       ///< out' = b a'
      chain_more,  ///< Adds b a' to the same.
      select,
    };
    Kind kind;
    bool a_is_linear = false;  ///< In time, so that it has two coefficients.
    Slot out = 0, a = 0, b = 0, c = 0;
  };

  struct Summand {
    Slot factor, slot;
  };

  /// x' = the sum of the summands from `first` to `last`.
  struct Flow {
    Slot state, rate;
    std::uint32_t first, last;
  };

  struct Input {
    Slot slot;
    std::uint32_t index;
  };

  struct Request {
    std::vector<Node> values{};
    std::vector<Node> series{};
    std::vector<std::pair<Node, Node>> flows{};  ///< A moving input and its rate. Time's is one.
    /// Switches whose level is given. Any other takes the level of its operand's value.
    std::unordered_set<Node> latched{};
  };

  Tape() = default;
  Tape(Graph& graph, const Request& request);

  /// The node must be one that the request depends on.
  [[nodiscard]] Slot slot(Node node) const { return slots.at(node); }

  std::unordered_map<Node, Slot> slots;
  std::vector<std::pair<Slot, std::string>> constants;
  std::vector<Input> steady_inputs, moving_inputs;
  std::vector<Node> latches;
  std::vector<Instruction> steady, moving;
  std::vector<Recurrence> recurrences;
  std::vector<Summand> summands;
  std::vector<Flow> flows;

  // What limits a step besides the states and the guards.
  std::vector<Slot> singular;    ///< Series that may have a pole or a branch point nearby.
  std::vector<Slot> saturating;  ///< Operands of exponentials, whose series say nothing far from 0.
  std::vector<Slot> roots;       ///< Powers, whose series may go on below zero where they cannot.
  std::vector<Recurrence> long_products;  ///< Those that may vanish to more than a series' order.
};

}  // namespace carom
