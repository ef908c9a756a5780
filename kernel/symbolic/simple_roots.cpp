#include "kernel/symbolic/simple_roots.hpp"

#include <map>

namespace carom {
namespace {

struct Power {
  bool is_odd = false;
  bool is_simple = true;  // Whether it has come up once, and not under a sign.
};

}  // namespace

Node with_simple_roots(Graph& graph, Node formula) {
  // A node comes after its operands, so the last has had all its uses.
  std::map<Node, Power> waiting{{formula, {true}}};
  const auto add = [&](Node node, const Power& power) {
    const auto [entry, fresh] = waiting.try_emplace(node, power);
    if (!fresh) entry->second = {entry->second.is_odd != power.is_odd, false};
  };
  std::vector<std::pair<Op, Node>> factors;
  bool gains = false;
  while (!waiting.empty()) {
    const auto [node, power] = *waiting.rbegin();
    waiting.erase(node);
    const Graph::Term term = graph[node];
    if (term.op == Op::mul || term.op == Op::div || term.op == Op::neg || term.op == Op::tanh ||
        term.op == Op::atan || term.op == Op::sinh) {
      add(term.a, power);
      if (term.op == Op::mul) add(term.b, power);
      if (power.is_odd && (term.op == Op::div || term.op == Op::neg))
        factors.emplace_back(term.op, term.b);
    } else if (term.op == Op::side) {
      add(term.a, {power.is_odd, false});
    } else {
      gains = gains || (term.moving && power.is_odd && !power.is_simple);
      factors.insert(factors.end(), power.is_odd ? 1 : 2, {Op::mul, node});
    }
  }
  if (!gains) return formula;
  Node result = Graph::one;
  for (auto factor = factors.rbegin(); factor != factors.rend(); ++factor)
    result = graph.make(factor->first, result, factor->second);
  return result;
}

}  // namespace carom
