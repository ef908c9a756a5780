#include "kernel/symbolic/groups.hpp"

#include <algorithm>

namespace carom {

Groups::Groups(Graph& graph, std::size_t members,
               const std::function<std::size_t(std::size_t)>& member_of)
    : graph_(graph), sets_(members), numbers_(members, none), tied_(graph.size()) {
  for (Node node = 0; node < graph.size(); ++node) {
    const Graph::Term& term = graph[node];
    std::size_t member = term.op == Op::input ? member_of(term.a) : none;
    for (std::size_t i = 0; i < term.arity(); ++i)
      member = std::min(member, read_[term.operand(i)]);
    read_.push_back(member);
  }
}

void Groups::tie_to_formula(std::size_t member, Node formula) {
  if (read_[formula] == none) return;
  if (member != none) tie(member, read_[formula]);
  for (std::vector<Node> open{formula}; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    if (read_[node] == none) continue;
    tie(read_[formula], read_[node]);
    if (tied_[node]) continue;
    tied_[node] = true;
    for (std::size_t i = 0; i < graph_[node].arity(); ++i) open.push_back(graph_[node].operand(i));
  }
}

bool Groups::is_linear(const Graph::Term& term) const {
  return term.op == Op::add || term.op == Op::sub || term.op == Op::neg ||
         (term.op == Op::mul && read_[term.a] == none) ||
         ((term.op == Op::mul || term.op == Op::div) && read_[term.b] == none);
}

void Groups::keep_linear(std::span<const Node> formulas, const std::function<bool(Node)>& sources) {
  std::unordered_set<Node> dependent;
  for (const Node node : graph_.closure(formulas)) {
    if (read_[node] == none) continue;
    const Graph::Term& term = graph_[node];
    bool inherits = false;
    for (std::size_t i = 0; i < term.arity(); ++i)
      inherits = inherits || dependent.contains(term.operand(i));
    if (inherits && !is_linear(term)) tie_to_formula(none, node);
    if (inherits || sources(node)) dependent.insert(node);
  }
}

std::size_t Groups::settle() {
  std::size_t count = 0;
  for (std::size_t member = 0; member < numbers_.size(); ++member) {
    std::size_t& number = numbers_[leader(member)];
    if (number == none) number = count++;
    numbers_[member] = number;
  }
  for (Node node = 0; node < read_.size(); ++node) {
    if (read_[node] == none) continue;
    std::size_t group = numbers_[read_[node]];
    for (std::size_t i = 0; i < graph_[node].arity(); ++i) {
      const std::size_t other = read_[graph_[node].operand(i)];
      if (other != none && other != group) group = several;
    }
    read_[node] = group;
  }
  return count;
}

std::map<std::size_t, Node> Groups::shares_of(Node formula) {
  std::map<std::size_t, Node> shares;
  for (std::map<Node, Node, std::greater<>> weights{{formula, Graph::one}}; !weights.empty();) {
    const auto [node, weight] = *weights.begin();
    weights.erase(weights.begin());
    const std::size_t group = read_[node];
    if (group < several) shares[group] = graph_.add(shares[group], graph_.mul(weight, node));
    const Graph::Term term = graph_[node];
    for (std::size_t i = 0; group == several && i < term.arity(); ++i) {
      const Node slope = graph_.chain_rule(node, i == 0 ? Graph::one : Graph::zero,
                                           i == 1 ? Graph::one : Graph::zero, Graph::zero);
      Node& total = weights[term.operand(i)];
      total = graph_.add(total, graph_.mul(weight, slope));
    }
  }
  return shares;
}

}  // namespace carom
