// Derivatives by a part's variables, of which the first is time.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "kernel/symbolic/sparse_derivatives.hpp"

namespace carom::hybrid {

/// The nonzero components of a vector over the variables.
using Direction = std::map<std::size_t, Node>;

inline std::vector<Node> along(Graph& graph, std::span<const Node> functions,
                               const Direction& direction) {
  return graph.derivatives(functions, [&](std::size_t variable) {
    const auto found = direction.find(variable);
    return found != direction.end() ? found->second : Graph::zero;
  });
}

inline Node along(Graph& graph, Node function, const Direction& direction) {
  return along(graph, {&function, 1}, direction).front();
}

/// Row i has the nonzero entries along(functions[i], directions[j]), by j.
inline std::vector<std::map<std::size_t, Node>> jacobian_product(
    Graph& graph, std::span<const Node> functions, std::span<const Direction> directions) {
  std::vector<std::map<std::size_t, Node>> rows(functions.size());
  SparseDerivatives derivatives(graph, functions);
  for (std::size_t j = 0; j < directions.size(); ++j) {
    for (const auto& [i, entry] : derivatives.along(directions[j])) rows[i][j] = entry;
  }
  return rows;
}

/// A force counts as constant.
inline Node in_time(Graph& graph, Node function, const std::vector<Node>& rates) {
  return graph.derivative(function, [&](std::size_t variable) {
    return variable == 0              ? Graph::one
           : variable <= rates.size() ? rates[variable - 1]
                                      : Graph::zero;
  });
}

/// By the moving states that the function depends on.
inline Direction gradient(Graph& graph, Node function) {
  Direction result;
  SparseDerivatives derivatives(graph, {&function, 1});
  for (const Node node : graph.closure({&function, 1})) {
    const Graph::Term term = graph[node];
    if (term.op != Op::input || !term.moving || term.a == 0) continue;
    for (const auto& [row, slope] : derivatives.along({{term.a, Graph::one}}))
      result[term.a] = slope;
  }
  return result;
}

inline std::vector<Node> switches_in(const Graph& graph, std::span<const Node> roots) {
  std::vector<Node> nodes = graph.closure(roots);
  std::erase_if(nodes, [&](Node node) { return !graph.is_switch(node); });
  return nodes;
}

/// Whether any of the formulas reads one of the variables.
inline bool depends_on(const Graph& graph, std::span<const Node> roots,
                       const std::vector<std::size_t>& variables) {
  return std::ranges::any_of(graph.closure(roots), [&](Node node) {
    return graph[node].op == Op::input && std::ranges::count(variables, graph[node].a) > 0;
  });
}

}  // namespace carom::hybrid
