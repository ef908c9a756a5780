#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "kernel/symbolic/expression.hpp"

namespace carom {

using Node = std::uint32_t;

// clang-format off
enum class Op : std::uint8_t {
  constant, pi, input,
  neg, sqrt, exp, log, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh,
  side,      ///< -1, 0 or 1
  floor,
  positive,  ///< 1 or 0
  add, sub, mul, div, pow,
  equal,     ///< 1 or 0, of operands that do not move. A difference cannot compare infinities.
  magnitude, ///< |a b|. Only a tape has it, for abs under a root, which rounding must not make negative.
  angle,     ///< atan2, with its cut along the negative y axis
  select,    ///< b if a is not 0, else c
};
// clang-format on

/// Formulas that share their common parts. A node's operands come before it.
///
/// Every kink and jump is made of `side` and `floor`. Where their operand moves they are switches:
/// constant between the instants at which it crosses a level, so that all else is smooth.
class Graph {
 public:
  struct Term {
    Op op;
    Node a = 0, b = 0, c = 0;  ///< The operands. Of a constant or an input, a is its index.
    bool moving = false;       ///< Whether it changes between events.

    [[nodiscard]] std::size_t arity() const {
      return op <= Op::input ? 0 : op <= Op::positive ? 1 : op == Op::select ? 3 : 2;
    }
    [[nodiscard]] Node operand(std::size_t i) const { return i == 0 ? a : i == 1 ? b : c; }
  };

  static constexpr Node zero = 0;
  static constexpr Node one = 1;

  Graph();

  /// Behaves as a copy of `base`, but costs nothing. The base must outlive it and stay as it is. It
  /// is only read, so threads may share it.
  static Graph extending(const Graph& base) { return Graph(&base); }

  [[nodiscard]] std::size_t size() const { return first_ + terms_.size(); }
  [[nodiscard]] const Term& operator[](Node node) const {
    const Graph& owner = owner_of(node);
    return owner.terms_[node - owner.first_];
  }
  [[nodiscard]] const std::string& digits(Node constant) const {
    return owner_of(constant).digits_[at(constant).a];
  }
  [[nodiscard]] bool is_switch(Node node) const {
    const Term& term = at(node);
    return (term.op == Op::side || term.op == Op::floor) && at(term.a).moving;
  }

  /// Whether it is x times the side of x.
  [[nodiscard]] bool is_absolute(Node node) const;

  Node constant(const std::string& digits);
  Node input(std::size_t index, bool moving);
  Node make(Op op, Node a = 0, Node b = 0, Node c = 0);
  Node add(Node a, Node b) { return make(Op::add, a, b); }
  Node sub(Node a, Node b) { return make(Op::sub, a, b); }
  Node mul(Node a, Node b) { return make(Op::mul, a, b); }
  Node div(Node a, Node b) { return make(Op::div, a, b); }
  Node neg(Node a) { return make(Op::neg, a); }

  Node whole(int number);
  /// 1 where the value is not 0, and else 0.
  Node truth(Node value);

  /// An operation of an Expression, other than a leaf or one that needs a model.
  Node apply(Operation operation, std::span<const Node> operands);

  /// The derivative of a smooth function with respect to its operand number `which`.
  Node slope(Node function, std::size_t which = 0);

  /// The rate of an operation, from those of its operands.
  Node chain_rule(Node node, Node of_a, Node of_b, Node of_c);

  /// The derivative along a direction, which gives the rate of each moving input by its index.
  Node derivative(Node root, const std::function<Node(std::size_t)>& rate_of_input) {
    return derivatives({&root, 1}, rate_of_input).front();
  }
  std::vector<Node> derivatives(std::span<const Node> roots,
                                const std::function<Node(std::size_t)>& rate_of_input);

  std::vector<Node> substitute(std::span<const Node> roots,
                               const std::unordered_map<Node, Node>& replacements);

  /// Brings formulas over from another graph. `stand_in` is asked once for each node on the way
  /// down, and may give one of this graph to take its place. It must do so for an input.
  std::vector<Node> copy(const Graph& source, std::span<const Node> roots,
                         const std::function<std::optional<Node>(Node)>& stand_in);

  /// The nodes that `roots` depend on, themselves included, operands first.
  [[nodiscard]] std::vector<Node> closure(std::span<const Node> roots) const;

 private:
  struct Algebra;

  explicit Graph(const Graph* base) : base_(base), first_(static_cast<Node>(base->size())) {}

  [[nodiscard]] const Graph& owner_of(Node node) const {
    const Graph* owner = this;
    while (node < owner->first_) owner = owner->base_;
    return *owner;
  }
  [[nodiscard]] const Term& at(Node node) const { return (*this)[node]; }
  Node intern(Term term);
  Node side_of(Node value);

  const Graph* base_ = nullptr;
  Node first_ = 0;  // The nodes below it are the base's.
  std::vector<Term> terms_;
  std::unordered_set<Node> absolute_;
  std::vector<std::string> digits_;
  std::map<std::string, Node> constants_;
  using Key = std::tuple<Op, Node, Node, Node>;
  std::unordered_map<Key, Node, boost::hash<Key>> known_;
};

}  // namespace carom
