#pragma once

#include <map>
#include <optional>

#include "kernel/symbolic/tape.hpp"

namespace carom {

/// Plans a tape's recurrences, with nodes in place of slots. This may add nodes to the graph.
///
/// Values are computed as they were written. Higher coefficients are not: a tree of sums and steady
/// factors becomes one sum, its constant terms drop out, and products leave steady factors to it.
class SeriesPlan {
 public:
  SeriesPlan(Graph& graph, const Tape::Request& request, Tape& tape);

  std::vector<Node> with_series;  ///< The nodes whose coefficients are read.
  std::vector<Node> factors;

 private:
  using Recurrence = Tape::Recurrence;
  using Form = std::map<Node, Node>;  // The steady factor of each series in a sum.

  [[nodiscard]] bool moves(Node node) const { return graph_[node].moving; }
  [[nodiscard]] bool is_linear(Node node) const;
  [[nodiscard]] unsigned degree(Node node) const;
  [[nodiscard]] std::pair<Node, Node> without_factor(Node node);

  void find_degrees(const Tape::Request& request, const std::vector<Node>& nodes);
  Node product_of(Node a, Node b);
  void survey(Node node);
  Form linear_form(Node node);
  Form take_form(Node node, bool for_good = false);
  void need(Node node);
  Tape::Sum add_sum(const Form& form);
  std::optional<Node> rate_of_angle(Node angle);
  void emit(Recurrence::Kind kind, Node out, Node a, Node b, Node c = Graph::zero);
  void plan(Node node);

  Graph& graph_;
  Tape& tape_;
  std::unordered_map<Node, unsigned> uses_, degree_, factors_;
  std::unordered_map<Node, Form> forms_;  // Of the nodes that are sums of other series.
  std::unordered_map<Node, Node> rates_;  // Of the states.
  std::unordered_set<Node> needed_;
  std::vector<Node> waiting_;
};

}  // namespace carom
