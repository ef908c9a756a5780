#include "kernel/symbolic/elimination.hpp"

#include <algorithm>
#include <numeric>

namespace carom {

Elimination::Elimination(Graph& graph, std::vector<Row> rows, Kind kind)
    : graph_(graph),
      rows_(std::move(rows)),
      factors_(rows_.size()),
      symmetric_(kind == Kind::positive) {
  for (Row& row : rows_)
    std::erase_if(row, [](const auto& entry) { return entry.second == Graph::zero; });
  std::vector<std::size_t> left(rows_.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const std::size_t top = order_.emplace_back(symmetric_ ? cheapest(left) : left.front());
    std::erase(left, top);
    for (const std::size_t i : left) {
      const auto entry = rows_[i].extract(top);
      if (entry.empty()) continue;
      const Node factor = factors_[top][i] = graph.div(entry.mapped(), pivot(top));
      for (const auto& [j, value] : rows_[top]) {
        if (j == top) continue;
        rows_[i][j] =
            symmetric_ && j < i ? rows_[j][i] : graph.sub(rows_[i][j], graph.mul(factor, value));
      }
    }
  }
}

// Few entries make little fill, and a constant pivot makes no quotient of series.
std::size_t Elimination::cheapest(const std::vector<std::size_t>& left) const {
  return std::ranges::min(
      left, {}, [&](std::size_t i) { return std::pair(rows_[i].size(), graph_[pivot(i)].moving); });
}

Node Elimination::pivot(std::size_t row) const {
  const auto found = rows_[row].find(row);
  return found != rows_[row].end() ? found->second : Graph::zero;
}

std::vector<Node> Elimination::solve(std::vector<Node> right) const {
  for (const std::size_t top : order_) {
    for (const auto& [i, factor] : factors_[top])
      right[i] = graph_.sub(right[i], graph_.mul(factor, right[top]));
  }
  for (std::size_t step = order_.size(); step-- > 0;) {
    const std::size_t top = order_[step];
    if (symmetric_) right[top] = graph_.div(right[top], pivot(top));
    for (const auto& [j, value] : symmetric_ ? factors_[top] : rows_[top]) {
      if (j != top) right[top] = graph_.sub(right[top], graph_.mul(value, right[j]));
    }
    if (!symmetric_) right[top] = graph_.div(right[top], pivot(top));
  }
  return right;
}

}  // namespace carom
