#include "kernel/symbolic/graph.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/symbolic/meaning.hpp"
#include "kernel/symbolic/simple_roots.hpp"

namespace carom {
namespace {

// A value for each node of a closure.
class NodeValues {
 public:
  explicit NodeValues(std::vector<Node> closure)
      : nodes(std::move(closure)), values_(nodes.size(), Graph::zero) {}

  Node& operator[](Node node) {
    return values_[static_cast<std::size_t>(std::ranges::lower_bound(nodes, node) - nodes.begin())];
  }
  Node of_operand(const Graph::Term& term, std::size_t i) {
    return i < term.arity() ? (*this)[term.operand(i)] : Graph::zero;
  }
  std::vector<Node> of(std::span<const Node> roots) {
    std::vector<Node> result;
    for (const Node root : roots) result.push_back((*this)[root]);
    return result;
  }

  const std::vector<Node> nodes;

 private:
  std::vector<Node> values_;
};

// The closure, without what lies only under nodes that `is_leaf`. That must not walk a graph
// itself.
template <class IsLeaf>
std::vector<Node> walk(const Graph& graph, std::span<const Node> roots, const IsLeaf& is_leaf) {
  // An entry counts only if `found` agrees with it, so the table never needs clearing.
  thread_local std::vector<Node> places;
  if (places.size() < graph.size()) places.resize(graph.size());
  std::vector<Node> found;
  const auto visit = [&, &place = places](Node node) {
    if (place[node] < found.size() && found[place[node]] == node) return;
    place[node] = static_cast<Node>(found.size());
    found.push_back(node);
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size(); ++next) {
    if (is_leaf(found[next])) continue;
    const Graph::Term& term = graph[found[next]];
    for (std::size_t i = 0; i < term.arity(); ++i) visit(term.operand(i));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

struct Graph::Algebra {
  using Value = Node;

  static Node zero() { return Graph::zero; }
  static Node one() { return Graph::one; }
  [[nodiscard]] Node make(Op op, Node a, Node b = 0, Node c = 0) const {
    return graph.make(op, a, b, c);
  }
  [[nodiscard]] Node side_of(Node x) const { return graph.side_of(x); }
  [[nodiscard]] Node absolute(Node x) const { return *graph.absolute_.insert(x).first; }
  [[nodiscard]] bool moves(Node x) const { return graph[x].moving; }
  [[nodiscard]] std::optional<int> whole_exponent_of(Node x) const {
    const bool negative = graph[x].op == Op::neg;
    const Node size = negative ? graph[x].a : x;
    if (graph[size].op != Op::constant) return std::nullopt;
    const std::optional<int> whole = whole_exponent(graph.digits(size));
    return whole && negative ? -*whole : whole;
  }

  Graph& graph;
};

Graph::Graph() {
  constant("0");
  constant("1");
}

bool Graph::is_absolute(Node node) const {
  for (const Graph* graph = this; graph != nullptr; graph = graph->base_) {
    if (graph->absolute_.contains(node)) return true;
  }
  return false;
}

Node Graph::constant(const std::string& digits) {
  const std::string key(without_zero_fraction(digits));
  for (const Graph* base = base_; base != nullptr; base = base->base_) {
    if (const auto found = base->constants_.find(key); found != base->constants_.end())
      return found->second;
  }
  const auto [entry, fresh] = constants_.try_emplace(key, size());
  if (fresh) {
    terms_.push_back({Op::constant, static_cast<Node>(digits_.size())});
    digits_.push_back(entry->first);
  }
  return entry->second;
}

Node Graph::whole(int number) {
  const Node size = constant(std::to_string(std::abs(number)));
  return number < 0 ? neg(size) : size;
}

Node Graph::truth(Node value) { return Meaning(Algebra{*this}).truth(value); }

Node Graph::input(std::size_t index, bool moving) {
  return intern({Op::input, static_cast<Node>(index), 0, 0, moving});
}

Node Graph::intern(Term term) {
  const Key key{term.op, term.a, term.b, term.c};
  for (const Graph* base = base_; base != nullptr; base = base->base_) {
    if (const auto found = base->known_.find(key); found != base->known_.end())
      return found->second;
  }
  const auto [entry, fresh] = known_.try_emplace(key, size());
  if (!fresh) return entry->second;
  const bool stepwise = term.op == Op::side || term.op == Op::floor;
  for (std::size_t i = 0; i < term.arity() && !stepwise; ++i) {
    term.moving = term.moving || at(term.operand(i)).moving;
  }
  terms_.push_back(term);
  return entry->second;
}

// Only rewritings that change no bit of a finite result.
Node Graph::make(Op op, Node a, Node b, Node c) {
  if ((op == Op::add || op == Op::mul) && b < a) std::swap(a, b);
  if (op == Op::add && a == zero) return b;
  if (op == Op::sub && (b == zero || a == b)) return a == b ? zero : a;
  if (op == Op::sub && a == zero) {
    op = Op::neg;
    std::swap(a, b);
  }
  if (op == Op::mul && a <= one) return a == zero ? zero : b;
  if (op == Op::div && (a == zero || b == one)) return a;
  if (op == Op::neg && (a == zero || at(a).op == Op::neg)) return a == zero ? a : at(a).a;
  if (op == Op::select && (b == c || a <= one)) return a == zero ? c : b;
  return intern({op, a, b, c});
}

// a - b, b - a and their steady multiples are one surface.
Node Graph::side_of(Node value) {
  if (at(value).moving) value = with_simple_roots(*this, value);
  Node sign = one;
  for (;;) {
    const Term term = at(value);
    const bool scales =
        term.moving && (term.op == Op::mul || term.op == Op::div) && !at(term.b).moving;
    if (term.op == Op::neg || (term.op == Op::sub && term.b < term.a)) {
      value = term.op == Op::neg ? term.a : sub(term.b, term.a);
      sign = neg(sign);
    } else if (scales || (term.moving && term.op == Op::mul && !at(term.a).moving)) {
      value = scales ? term.a : term.b;
      sign = mul(sign, make(Op::side, scales ? term.b : term.a));
    } else {
      return mul(sign, make(Op::side, value));
    }
  }
}

Node Graph::apply(Operation operation, std::span<const Node> operands) {
  if (const auto node = Meaning(Algebra{*this}).of(operation, operands)) return *node;
  throw SyntaxError("peak, trough, integral, count, steps and evaluations are for [outputs] alone",
                    0);
}

Node Graph::slope(Node function, std::size_t which) {
  const Term term = at(function);
  const Node x = term.a;
  // clang-format off
  switch (term.op) {
    case Op::sqrt: return div(constant("0.5"), function);
    case Op::exp: return function;
    case Op::log: return div(one, x);
    case Op::sin: return make(Op::cos, x);
    case Op::cos: return neg(make(Op::sin, x));
    case Op::tan: return add(one, mul(function, function));
    case Op::asin: return div(one, make(Op::sqrt, sub(one, mul(x, x))));
    case Op::acos: return neg(div(one, make(Op::sqrt, sub(one, mul(x, x)))));
    case Op::atan: return div(one, add(one, mul(x, x)));
    case Op::sinh: return make(Op::cosh, x);
    case Op::cosh: return make(Op::sinh, x);
    case Op::tanh: return sub(one, mul(function, function));
    case Op::pow: return mul(term.b, make(Op::pow, x, sub(term.b, one)));
    default: break;
  }
  // clang-format on
  const Node first = mul(term.a, term.a);
  const Node radius_squared = add(first, mul(term.b, term.b));
  return div(which == 0 ? term.b : neg(term.a), radius_squared);
}

Node Graph::chain_rule(Node node, Node of_a, Node of_b, Node of_c) {
  const Term term = at(node);
  const auto both = [&](Node by_a, Node by_b) {
    const Node first = mul(by_a, of_a);
    return add(first, mul(by_b, of_b));
  };
  // clang-format off
  switch (term.op) {
    case Op::add: case Op::sub: return make(term.op, of_a, of_b);
    case Op::neg: return neg(of_a);
    case Op::mul: return both(term.b, term.a);
    case Op::div: return div(sub(of_a, mul(node, of_b)), term.b);
    case Op::select: return make(Op::select, term.a, of_b, of_c);
    case Op::angle: { const Node by_y = slope(node, 0); return both(by_y, slope(node, 1)); }
    default: return mul(slope(node), of_a);
  }
  // clang-format on
}

std::vector<Node> Graph::derivatives(std::span<const Node> roots,
                                     const std::function<Node(std::size_t)>& rate_of_input) {
  NodeValues rates(closure(roots));
  for (const Node node : rates.nodes) {
    const Term term = at(node);
    if (!term.moving) continue;
    const auto d = [&](std::size_t i) { return rates.of_operand(term, i); };
    rates[node] = term.op == Op::input ? rate_of_input(term.a) : chain_rule(node, d(0), d(1), d(2));
  }
  return rates.of(roots);
}

std::vector<Node> Graph::substitute(std::span<const Node> roots,
                                    const std::unordered_map<Node, Node>& replacements) {
  NodeValues images(closure(roots));
  for (const Node node : images.nodes) {
    const Term term = at(node);
    const auto x = [&](std::size_t i) { return images.of_operand(term, i); };
    const auto given = replacements.find(node);
    images[node] = given != replacements.end() ? given->second
                   : term.arity() == 0         ? node
                                               : make(term.op, x(0), x(1), x(2));
  }
  return images.of(roots);
}

std::vector<Node> Graph::copy(const Graph& source, std::span<const Node> roots,
                              const std::function<std::optional<Node>(Node)>& stand_in) {
  std::unordered_map<Node, Node> given;
  NodeValues images(walk(source, roots, [&](Node node) {
    const std::optional<Node> other = stand_in(node);
    if (other) given[node] = *other;
    return other.has_value();
  }));
  for (const Node node : images.nodes) {
    const Term& term = source[node];
    const auto x = [&](std::size_t i) { return images.of_operand(term, i); };
    images[node] = given.contains(node)      ? given[node]
                   : term.op == Op::constant ? constant(source.digits(node))
                                             : make(term.op, x(0), x(1), x(2));
    if (source.is_absolute(node)) absolute_.insert(images[node]);
  }
  return images.of(roots);
}

std::vector<Node> Graph::closure(std::span<const Node> roots) const {
  return walk(*this, roots, [](Node) { return false; });
}

}  // namespace carom
