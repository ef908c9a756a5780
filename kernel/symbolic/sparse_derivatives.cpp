#include "kernel/symbolic/sparse_derivatives.hpp"

#include <algorithm>

namespace carom {

SparseDerivatives::SparseDerivatives(Graph& graph, std::span<const Node> functions)
    : graph_(graph), entries_{{Graph::zero}} {
  const auto place_of = [&](Node node) {
    return static_cast<Place>(std::ranges::lower_bound(entries_, node, {}, &Entry::node) -
                              entries_.begin());
  };
  for (const Node node : graph.closure(functions)) {
    if (node == Graph::zero) continue;
    const auto place = static_cast<Place>(entries_.size());
    const Graph::Term& term = graph[node];
    Entry& entry = entries_.emplace_back(Entry{node});
    for (std::size_t i = 0; i < term.arity(); ++i) {
      entry.operands.at(i) = place_of(term.operand(i));
      if (term.moving) entries_[entry.operands.at(i)].users.push_back(place);
    }
    if (term.moving && term.op == Op::input) inputs_[term.a] = place;
    // Visiting all once makes the slopes in the order that Graph::derivatives has.
    if (term.moving) pending_.insert(pending_.end(), place);
  }
  for (std::size_t i = 0; i < functions.size(); ++i) {
    Entry& entry = entries_[place_of(functions[i])];
    entry.functions.push_back(entry.last_function = i);
  }
  for (std::size_t place = entries_.size(); place-- > 0;) {
    for (const Place operand : entries_[place].operands) {
      std::size_t& last = entries_[operand].last_function;
      last = std::max(last, entries_[place].last_function);
    }
  }
  find_chains();
}

void SparseDerivatives::find_chains() {
  for (Place place = 0; place < entries_.size(); ++place) {
    Entry& entry = entries_[place];
    const Op op = graph_[entry.node].op;
    std::size_t longest = 0;
    entry.chain = chains_.size();
    for (std::size_t i = 0; i < (op == Op::add ? 2U : op == Op::sub ? 1U : 0U); ++i) {
      const Entry& operand = entries_[entry.operands.at(i)];
      const bool is_read_here_alone = operand.users.size() == 1 && operand.users[0] == place;
      if (!is_read_here_alone || !operand.functions.empty() ||
          chains_[operand.chain].size() <= longest)
        continue;
      entry.chain = operand.chain;
      longest = chains_[entry.chain].size();
    }
    (longest > 0 ? chains_[entry.chain] : chains_.emplace_back()).push_back(place);
  }
}

SparseDerivatives::Vector SparseDerivatives::along(const Vector& direction, std::size_t first) {
  for (const auto& [index, rate] : direction) {
    if (const auto input = inputs_.find(index); input != inputs_.end())
      pending_.insert(input->second);
  }
  Vector result;
  std::vector<Place> changed;
  while (!pending_.empty()) {
    const Entry& entry = entries_[pending_.extract(pending_.begin()).value()];
    if (entry.last_function < first) continue;
    const Graph::Term term = graph_[entry.node];
    const auto d = [&](std::size_t i) { return entries_[entry.operands.at(i)].rate; };
    const Node rate = term.op != Op::input         ? graph_.chain_rule(entry.node, d(0), d(1), d(2))
                      : direction.contains(term.a) ? direction.at(term.a)
                                                   : Graph::zero;
    if (rate == Graph::zero) continue;
    const std::vector<Place>& chain = chains_[entry.chain];
    const auto beyond =
        pending_.empty() ? chain.end() : std::ranges::lower_bound(chain, *pending_.begin());
    Entry& last = entries_[changed.emplace_back(*std::prev(beyond))];
    last.rate = rate;
    pending_.insert(last.users.begin(), last.users.end());
    for (const std::size_t function : last.functions) {
      if (function >= first) result[function] = rate;
    }
  }
  for (const Place place : changed) entries_[place].rate = Graph::zero;
  return result;
}

}  // namespace carom
