#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// The derivatives of some functions along many directions. Each direction after the first costs
/// only what it changes, and all give the nodes that Graph::derivatives would.
class SparseDerivatives {
 public:
  /// The nonzero components of a vector.
  using Vector = std::map<std::size_t, Node>;

  SparseDerivatives(Graph& graph, std::span<const Node> functions);

  /// Of the functions from number `first` on. The direction is over the indices of the inputs.
  Vector along(const Vector& direction, std::size_t first = 0);

 private:
  using Place = std::uint32_t;  // In `entries_`.

  struct Entry {
    Node node;
    Node rate = Graph::zero;
    std::array<Place, 3> operands{};
    std::vector<Place> users{};            // The moving ones.
    std::vector<std::size_t> functions{};  // That it is.
    std::size_t last_function = 0;         // That depends on it.
    std::size_t chain = 0;
  };

  void find_chains();

  Graph& graph_;
  std::vector<Entry> entries_;  // Graph::zero and the closure of the functions.
  std::map<std::size_t, Place> inputs_;
  // Partial sums that only the next one reads. A rate passes along them unchanged.
  std::vector<std::vector<Place>> chains_;
  std::set<Place> pending_;
};

}  // namespace carom
