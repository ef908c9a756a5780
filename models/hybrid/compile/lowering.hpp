#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kernel/symbolic/graph.hpp"
#include "models/hybrid/language/formula.hpp"

namespace carom::hybrid {

inline constexpr std::size_t most_nodes = 5'000'000;

/// Turns formulas into nodes, following definitions in any order.
class Lowering {
 public:
  /// `rate_of` gives the rate of a moving input, for a derivative.
  Lowering(Graph& graph, std::function<Node(std::size_t)> rate_of)
      : graph_(graph), rate_of_(std::move(rate_of)) {}

  void bind(const std::string& name, Node node) { entries_[name] = {nullptr, node}; }
  /// The formula must outlive this.
  void define(const std::string& name, const Formula& formula) { entries_[name] = {&formula}; }
  /// For a node that is made when it is first needed.
  void define(const std::string& name, std::function<Node()> make) {
    entries_[name] = {nullptr, std::nullopt, std::move(make)};
  }
  /// Forgets the last mode's definitions, and all that was made of them.
  void begin_mode(const std::string& mode) {
    mode_ = mode;
    of_mode_.clear();
  }
  void define_in_mode(const std::string& name, const Formula& formula) {
    of_mode_[name] = {&formula};
  }
  /// Using the name is then an error, with this cause, until it is bound or defined.
  void forbid(const std::string& name, const std::string& cause) {
    entries_.erase(name);
    forbidden_[name] = cause;
  }
  [[nodiscard]] bool knows(const std::string& name) const {
    return entries_.contains(name) || of_mode_.contains(name);
  }

  // These throw InputError.
  Node lower(const Formula& formula);
  Node named(const std::string& name);

  std::set<std::string> modal;  ///< All names that any mode is going to define.
  const std::map<std::string, std::size_t>* more_choices = nullptr;  ///< To suggest for a mistake.

 private:
  struct Entry {
    const Formula* formula;
    std::optional<Node> node{};
    std::function<Node()> make{};
  };

  Node look_up(const Formula& formula, const Expression::Term& term);

  Graph& graph_;
  std::function<Node(std::size_t)> rate_of_;
  std::map<std::string, Entry> entries_, of_mode_;
  std::string mode_;
  std::size_t modal_reads_ = 0;  // Rises whenever something may depend on the mode.
  std::map<std::string, std::string> forbidden_;
  std::vector<std::string> open_;  // The definitions that wait for one another.
};

}  // namespace carom::hybrid
