#pragma once

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// A formula with the same sign everywhere, in which odd powers and signs of a factor have become
/// that factor: x^3 y, x |x| y and sign(x) y all give x y. Any other comes back as it is.
///
/// A multiple root has no slope, so nothing can be reflected by it or held on it.
Node with_simple_roots(Graph& graph, Node formula);

}  // namespace carom
