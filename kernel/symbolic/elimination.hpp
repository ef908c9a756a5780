#pragma once

#include <map>
#include <vector>

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// Gaussian elimination on a sparse matrix of formulas. The steps become nodes, so a solution has
/// as many nodes as a numerical one has operations.
class Elimination {
 public:
  using Row = std::map<std::size_t, Node>;

  enum class Kind {
    in_order,  ///< The pivots are the diagonal, from the top.
    positive,  ///< Symmetric and positive definite, so that the cheapest pivot can go first.
  };

  Elimination(Graph& graph, std::vector<Row> rows, Kind kind);

  [[nodiscard]] std::vector<Node> solve(std::vector<Node> right) const;
  /// The same for the nonzero entries, at the cost of the rows that they reach.
  [[nodiscard]] Row solve_sparse(const Row& right) const;

  /// What the solution divides by in that row.
  [[nodiscard]] Node pivot(std::size_t row) const;

 private:
  Graph& graph_;
  std::vector<Row> rows_;     // Each as it was when it became the pivot's.
  std::vector<Row> factors_;  // By pivot: the multiples of its row that were taken from others.
  std::vector<std::size_t> order_, steps_;  // The row of each step, and the step of each row.
  std::vector<std::vector<std::size_t>> readers_;  // The earlier steps that need a row's unknown.
  bool symmetric_;
};

}  // namespace carom
