#include "kernel/symbolic/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>

namespace carom {

Graph::Graph() {
  constant("0");
  constant("1");
}

Node Graph::constant(const std::string& digits) {
  // 2.0 is 2, so that it makes a square.
  const std::size_t point = digits.find('.');
  const bool is_whole = point != 0 && point != std::string::npos &&
                        digits.find_first_not_of('0', point + 1) == std::string::npos;
  const auto [entry, fresh] =
      constants_.try_emplace(is_whole ? digits.substr(0, point) : digits, size());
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

Node Graph::truth(Node value) {
  return make(Op::select, terms_[value].moving ? unequal(value, zero) : value, one, zero);
}

Node Graph::input(std::size_t index, bool moving) {
  return intern({Op::input, static_cast<Node>(index), 0, 0, moving});
}

Node Graph::intern(Term term) {
  const auto [entry, fresh] = known_.try_emplace({term.op, term.a, term.b, term.c}, size());
  if (!fresh) return entry->second;
  const bool stepwise = term.op == Op::side || term.op == Op::floor;
  for (std::size_t i = 0; i < term.arity() && !stepwise; ++i) {
    term.moving = term.moving || terms_[term.operand(i)].moving;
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
  if (op == Op::neg && (a == zero || terms_[a].op == Op::neg)) return a == zero ? a : terms_[a].a;
  if (op == Op::select && (b == c || a <= one)) return a == zero ? c : b;
  return intern({op, a, b, c});
}

// a - b, b - a and their steady multiples are one surface.
Node Graph::side_of(Node value) {
  Node sign = one;
  for (;;) {
    const Term term = terms_[value];
    const bool scales =
        term.moving && (term.op == Op::mul || term.op == Op::div) && !terms_[term.b].moving;
    if (term.op == Op::neg || (term.op == Op::sub && term.b < term.a)) {
      value = term.op == Op::neg ? term.a : sub(term.b, term.a);
      sign = neg(sign);
    } else if (scales || (term.moving && term.op == Op::mul && !terms_[term.a].moving)) {
      value = scales ? term.a : term.b;
      sign = mul(sign, make(Op::side, scales ? term.b : term.a));
    } else {
      return mul(sign, make(Op::side, value));
    }
  }
}

Node Graph::unequal(Node a, Node b) {
  const Node side = side_of(sub(a, b));
  return mul(side, side);
}

Node Graph::power(Node base, Node exponent) {
  if (terms_[exponent].moving) return make(Op::exp, mul(exponent, make(Op::log, base)));
  const bool inverse = terms_[exponent].op == Op::neg;
  const Node size = inverse ? terms_[exponent].a : exponent;
  const bool is_whole = terms_[size].op == Op::constant && digits(size).size() <= 3 &&
                        digits(size).find_first_not_of("0123456789") == std::string::npos;
  if (!is_whole) return make(Op::pow, base, exponent);
  // Products have a series at zero, and a power has none.
  Node result = one;
  for (unsigned long left = std::stoul(digits(size)); left > 0; left /= 2) {
    if (left % 2 == 1) result = mul(result, base);
    if (left > 1) base = mul(base, base);
  }
  return inverse ? div(one, result) : result;
}

Node Graph::apply(Operation operation, std::span<const Node> operands) {
  const auto x = [&](std::size_t i) { return operands[i]; };
  const auto test = [&](std::size_t i) { return terms_[x(i)].moving ? unequal(x(i), zero) : x(i); };
  const auto choose = [&](Node condition, Node a, Node b) {
    return make(Op::select, condition, a, b);
  };
  // clang-format off
  switch (operation) {
    case Operation::pi: return make(Op::pi);
    case Operation::add: return add(x(0), x(1));
    case Operation::subtract: return sub(x(0), x(1));
    case Operation::multiply: return mul(x(0), x(1));
    case Operation::divide: return div(x(0), x(1));
    case Operation::power: return power(x(0), x(1));
    case Operation::negate: return neg(x(0));
    case Operation::less: return less(x(0), x(1));
    case Operation::greater: return less(x(1), x(0));
    case Operation::less_equal: return sub(one, less(x(1), x(0)));
    case Operation::greater_equal: return sub(one, less(x(0), x(1)));
    case Operation::equal: return sub(one, unequal(x(0), x(1)));
    case Operation::not_equal: return unequal(x(0), x(1));
    case Operation::both: { const Node second = truth(x(1)); return choose(test(0), second, zero); }
    case Operation::either: { const Node second = truth(x(1)); return choose(test(0), one, second); }
    case Operation::negation: return choose(test(0), zero, one);
    case Operation::choose: return choose(test(0), x(1), x(2));
    case Operation::sqrt: return make(Op::sqrt, x(0));
    case Operation::exp: return make(Op::exp, x(0));
    case Operation::log: return make(Op::log, x(0));
    case Operation::sin: return make(Op::sin, x(0));
    case Operation::cos: return make(Op::cos, x(0));
    case Operation::tan: return make(Op::tan, x(0));
    case Operation::asin: return make(Op::asin, x(0));
    case Operation::acos: return make(Op::acos, x(0));
    case Operation::atan: return make(Op::atan, x(0));
    case Operation::sinh: return make(Op::sinh, x(0));
    case Operation::cosh: return make(Op::cosh, x(0));
    case Operation::tanh: return make(Op::tanh, x(0));
    case Operation::abs: return *absolute_.insert(mul(side_of(x(0)), x(0))).first;
    case Operation::sign: return side_of(x(0));
    case Operation::min: return choose(less(x(1), x(0)), x(1), x(0));
    case Operation::max: return choose(less(x(0), x(1)), x(1), x(0));
    case Operation::floor: return make(Op::floor, x(0));
    case Operation::mod: return sub(x(0), mul(x(1), make(Op::floor, div(x(0), x(1)))));
    case Operation::atan2: {
      const Node above = make(Op::angle, x(0), x(1));
      const Node below = neg(make(Op::angle, neg(x(0)), x(1)));
      return choose(less(x(0), zero), below, above);
    }
    default: throw SyntaxError("peak, trough, integral, count, steps and evaluations are for [outputs] alone", 0);
  }
  // clang-format on
}

Node Graph::slope(Node function, std::size_t which) {
  const Term term = terms_[function];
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

std::vector<Node> Graph::derivatives(std::span<const Node> roots,
                                     const std::function<Node(std::size_t)>& rate_of_input) {
  std::unordered_map<Node, Node> rates;
  const auto d = [&](Node node) { return terms_[node].moving ? rates.at(node) : zero; };
  for (const Node node : closure(roots)) {
    const Term term = terms_[node];
    if (!term.moving) continue;
    const auto both = [&](Node by_a, Node by_b) {
      const Node first = mul(by_a, d(term.a));
      return add(first, mul(by_b, d(term.b)));
    };
    Node rate = zero;
    if (term.op == Op::input) {
      rate = rate_of_input(term.a);
    } else if (term.op == Op::add || term.op == Op::sub) {
      rate = make(term.op, d(term.a), d(term.b));
    } else if (term.op == Op::neg) {
      rate = neg(d(term.a));
    } else if (term.op == Op::mul) {
      rate = both(term.b, term.a);
    } else if (term.op == Op::div) {
      rate = div(sub(d(term.a), mul(node, d(term.b))), term.b);
    } else if (term.op == Op::select) {
      rate = make(Op::select, term.a, d(term.b), d(term.c));
    } else if (term.op == Op::angle) {
      const Node by_y = slope(node, 0);
      rate = both(by_y, slope(node, 1));
    } else {
      rate = mul(slope(node), d(term.a));
    }
    rates[node] = rate;
  }
  std::vector<Node> result;
  for (const Node root : roots) result.push_back(d(root));
  return result;
}

std::vector<Node> Graph::substitute(std::span<const Node> roots,
                                    const std::unordered_map<Node, Node>& replacements) {
  std::unordered_map<Node, Node> image = replacements;
  for (const Node node : closure(roots)) {
    if (image.contains(node)) continue;
    const Term term = terms_[node];
    const auto operand = [&](std::size_t i) {
      return i < term.arity() ? image.at(term.operand(i)) : zero;
    };
    const Node replaced =
        term.arity() == 0 ? node : make(term.op, operand(0), operand(1), operand(2));
    image[node] = replaced;
  }
  std::vector<Node> result;
  for (const Node root : roots) result.push_back(image.at(root));
  return result;
}

std::vector<Node> Graph::closure(std::span<const Node> roots) const {
  std::unordered_set<Node> seen;
  std::vector<Node> found;
  const auto visit = [&](Node node) {
    if (seen.insert(node).second) found.push_back(node);
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Term& term = terms_[found[next]];
    for (std::size_t i = 0; i < term.arity(); ++i) visit(term.operand(i));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace carom
