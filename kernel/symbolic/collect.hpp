// Multiplying formulas out and collecting their terms.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// The same formulas with like terms collected, sin^2 + cos^2 as 1, and common factors taken out.
/// They are left as they are unless that makes their Taylor series cheaper.
///
/// The sums in `whole` are not multiplied out: a difference of large numbers would lose its digits.
std::vector<Node> collected(Graph& graph, std::span<const Node> roots,
                            const std::unordered_set<Node>& whole);

}  // namespace carom
