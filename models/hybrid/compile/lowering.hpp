#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kernel/symbolic/graph.hpp"
#include "models/hybrid/compile/formula.hpp"

namespace carom::hybrid {

/// Turns formulas into nodes, following definitions in any order.
class Lowering {
 public:
  /// `rate_of` gives the rate of a moving input, for a derivative.
  Lowering(Graph& graph, std::function<Node(std::size_t)> rate_of)
      : graph_(graph), rate_of_(std::move(rate_of)) {}

  void bind(const std::string& name, Node node) { entries_[name] = {nullptr, node}; }
  /// The formula must outlive this.
  void define(const std::string& name, const Formula& formula) {
    entries_[name] = {&formula, std::nullopt};
  }
  /// Using the name is then an error, with this cause.
  void forbid(const std::string& name, const std::string& cause) { forbidden_[name] = cause; }
  [[nodiscard]] bool knows(const std::string& name) const { return entries_.contains(name); }

  // These throw InputError.
  Node lower(const Formula& formula);
  Node named(const std::string& name);

 private:
  struct Entry {
    const Formula* formula;
    std::optional<Node> node;
  };

  Node look_up(const Formula& formula, const Expression::Term& term);

  Graph& graph_;
  std::function<Node(std::size_t)> rate_of_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> forbidden_;
  std::vector<std::string> open_;  // The definitions that wait for one another.
};

}  // namespace carom::hybrid
