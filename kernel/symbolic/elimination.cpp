#include "kernel/symbolic/elimination.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace carom {

Elimination::Elimination(Graph& graph, std::vector<Row> rows, Kind kind)
    : graph_(graph),
      rows_(std::move(rows)),
      factors_(rows_.size()),
      steps_(rows_.size()),
      readers_(rows_.size()),
      symmetric_(kind == Kind::positive) {
  // Few entries make little fill, and a constant pivot makes no quotient of series.
  const auto cost = [&](std::size_t i) {
    return std::tuple(symmetric_ ? rows_[i].size() : 0, symmetric_ && graph[pivot(i)].moving, i);
  };
  std::set<std::tuple<std::size_t, bool, std::size_t>> left;
  std::vector<std::set<std::size_t>> columns(rows_.size());  // The rows left that have an entry.
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    std::erase_if(rows_[i], [](const auto& entry) { return entry.second == Graph::zero; });
    for (const auto& [j, value] : rows_[i]) columns[j].insert(i);
    left.insert(cost(i));
  }
  while (!left.empty()) {
    const std::size_t top = std::get<2>(left.extract(left.begin()).value());
    steps_[top] = order_.size();
    order_.push_back(top);
    for (const auto& [j, value] : rows_[top]) columns[j].erase(top);
    for (const std::size_t i : columns[top]) {
      left.erase(cost(i));
      const Node factor = factors_[top][i] = graph.div(rows_[i].extract(top).mapped(), pivot(top));
      for (const auto& [j, value] : rows_[top]) {
        if (j == top) continue;
        columns[j].insert(i);
        rows_[i][j] =
            symmetric_ && j < i ? rows_[j][i] : graph.sub(rows_[i][j], graph.mul(factor, value));
      }
      left.insert(cost(i));
    }
    for (const auto& [j, value] : symmetric_ ? factors_[top] : rows_[top]) {
      if (j != top) readers_[j].push_back(steps_[top]);
    }
  }
}

Node Elimination::pivot(std::size_t row) const {
  const auto found = rows_[row].find(row);
  return found != rows_[row].end() ? found->second : Graph::zero;
}

std::vector<Node> Elimination::solve(std::vector<Node> right) const {
  Row entries;
  for (std::size_t i = 0; i < right.size(); ++i) entries[i] = std::exchange(right[i], Graph::zero);
  for (const auto& [i, value] : solve_sparse(entries)) right[i] = value;
  return right;
}

Elimination::Row Elimination::solve_sparse(const Row& right) const {
  Row by_step;
  for (const auto& [i, value] : right) by_step[steps_[i]] = value;
  // Both passes add entries ahead of themselves.
  for (const auto& [step, value] : by_step) {
    for (const auto& [i, factor] : factors_[order_[step]])
      by_step[steps_[i]] = graph_.sub(by_step[steps_[i]], graph_.mul(factor, value));
  }
  Row solution;
  while (!by_step.empty()) {
    const std::size_t top = order_[by_step.rbegin()->first];
    Node value = by_step.extract(steps_[top]).mapped();
    if (symmetric_) value = graph_.div(value, pivot(top));
    for (const auto& [j, entry] : symmetric_ ? factors_[top] : rows_[top]) {
      if (const auto known = solution.find(j); known != solution.end())
        value = graph_.sub(value, graph_.mul(entry, known->second));
    }
    if (value == Graph::zero) continue;
    solution[top] = symmetric_ ? value : graph_.div(value, pivot(top));
    for (const std::size_t step : readers_[top]) by_step.try_emplace(step, Graph::zero);
  }
  return solution;
}

}  // namespace carom
