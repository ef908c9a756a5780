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
  /// Gives the value of a slot. Op::sin also puts the cosine into b.
  struct Instruction {
    Op op;
    Slot out, a, b, c;
  };
  using Code = std::vector<Instruction>;

  /// The degree of a series that is no polynomial in time.
  static constexpr unsigned unbounded = 1000;

  /// A steady multiple of a series, or of the product of two.
  struct Summand {
    Slot factor, slot;
  };
  struct Product {
    Slot factor, a, b;
    bool a_is_linear;  ///< In time, so that it has two coefficients.
  };
  /// A range of the summands, and one of the products.
  struct Sum {
    std::uint32_t first = 0, last = 0, first_product = 0, last_product = 0;
  };

  /// Gives the next Taylor coefficient of a slot.
  struct Recurrence {
    enum Kind : std::uint8_t {
      sum,
      product,
      square,
      quotient,    ///< The terms over b.
      power,       ///< a to the steady power b.
      turn,        ///< The sine of a, and its cosine in b.
      chain,       ///< out' = b a'
      chain_more,  ///< Adds b a' to the same.
      select,
    };
    Kind kind;
    bool a_is_linear = false;
    Slot out = 0, a = 0, b = 0, c = 0;
    unsigned degree = unbounded;
    Sum terms{};
    bool is_watched = false;  ///< Whether a series of the request depends on it at the same order.
    bool is_only_watched = false;  ///< A sum of summands, which only sums of that kind read.
  };

  /// x' = the sum, or the series of the rate itself if `is_copy`.
  struct Flow {
    Slot state, rate;
    unsigned degree;
    bool is_copy;
    Sum sum{};
  };

  /// The sine and cosine of an angle whose rate has a series, which then move as states do.
  struct Spin {
    Slot sine, cosine, rate;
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
    std::vector<Node> occasional{};  ///< Values that only code_for() computes.
  };

  Tape() = default;
  Tape(Graph& graph, const Request& request);

  /// The node must be one that the request depends on.
  [[nodiscard]] Slot slot(Node node) const { return slots.at(node); }

  /// The moving instructions that these values need: all, or the occasional ones alone.
  [[nodiscard]] Code code_for(std::vector<Slot> wanted, bool only_occasional) const;
  /// Those of `code` that depend on the `changed` slots, to which it adds their results.
  [[nodiscard]] static Code affected(const Code& code, std::unordered_set<Slot>& changed);

  std::unordered_map<Node, Slot> slots;
  Slot series_slots = 0;  ///< The slots below this have higher coefficients.
  std::vector<std::pair<Slot, std::string>> constants;
  std::vector<Input> steady_inputs, moving_inputs;
  std::vector<Node> latches;
  Code steady, moving, occasional;
  std::vector<Recurrence> recurrences;
  std::vector<Summand> summands;
  std::vector<Product> products;
  std::vector<Flow> flows;
  std::vector<Spin> spins;
  /// For each series of the request, what gives its coefficients after the first.
  std::vector<Summand> series;
  unsigned degree = 0;  ///< The highest of any series.

  // What limits a step besides the states and the guards.
  std::vector<Slot> singular;    ///< Series that may have a pole or a branch point nearby.
  std::vector<Slot> saturating;  ///< Operands of exponentials, whose series say nothing far from 0.
  std::vector<Slot> roots;       ///< Powers, whose series may go on below zero where they cannot.
  std::vector<Recurrence> long_products;  ///< Those that may vanish to more than a series' order.

 private:
  void add_instructions(Graph& graph, const std::vector<Node>& nodes, const Request& request,
                        const std::vector<Node>& regular);

  // By slot: its place in `moving`, or after those in `occasional`.
  std::unordered_map<Slot, std::size_t> makers_;
};

}  // namespace carom
