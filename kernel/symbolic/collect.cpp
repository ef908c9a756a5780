#include "kernel/symbolic/collect.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include <fmt/format.h>

#include "kernel/symbolic/operations.hpp"

namespace carom {
namespace {

using Monomial = std::vector<Node>;  // Its factors in order, each as often as its power.
using Terms = std::map<Monomial, double>;

constexpr std::size_t most_work = 200'000;

// Coefficients are kept to those that a double multiplies and adds without rounding.
bool is_short(double value) {
  const double scaled = value * 0x1p10;
  return std::abs(scaled) < 0x1p24 && scaled == std::floor(scaled);
}

void add_to(Terms& terms, const Monomial& monomial, double coefficient) {
  if ((terms[monomial] += coefficient) == 0) terms.erase(monomial);
}

Monomial without(Monomial monomial, Node factor, std::ptrdiff_t power) {
  const auto first = std::ranges::find(monomial, factor);
  monomial.erase(first, first + power);
  return monomial;
}

Monomial product(const Monomial& a, const Monomial& b) {
  Monomial result;
  std::ranges::merge(a, b, std::back_inserter(result));
  return result;
}

class Collector {
 public:
  Collector(Graph& graph, const std::unordered_set<Node>& whole) : graph_(graph), whole_(whole) {}

  std::optional<std::vector<Node>> collect(std::span<const Node> roots) {
    for (const Node node : graph_.closure(roots)) {
      Terms terms = expand(node);
      merge_squares(terms);
      fingerprints_[node] = fingerprint(node);
      work_ += terms.size();
      const auto exact = [](const auto& term) { return is_short(term.second); };
      if (work_ > most_work) return std::nullopt;
      expanded_[node] = std::ranges::all_of(terms, exact) ? std::move(terms) : atom(node);
    }
    std::vector<Node> result;
    for (const Node root : roots) result.push_back(nested(expanded_.at(root)));
    return result;
  }

 private:
  static Terms atom(Node node) { return {{{node}, 1}}; }

  Terms expand(Node node) {
    const Graph::Term term = graph_[node];
    if (node == Graph::zero) return {};
    if (term.op == Op::constant && is_short_constant(node))
      return {{{}, number_from<double>(graph_.digits(node))}};
    if (term.op == Op::neg) return times(expanded_.at(term.a), {{{}, -1}});
    if (term.op == Op::mul) return times(expanded_.at(term.a), expanded_.at(term.b));
    if (term.op == Op::div) return times(expanded_.at(term.a), reciprocal(term.b));
    if ((term.op != Op::add && term.op != Op::sub) || whole_.contains(node)) return atom(node);
    Terms sum = expanded_.at(term.a);
    for (const auto& [monomial, coefficient] : expanded_.at(term.b))
      add_to(sum, monomial, term.op == Op::add ? coefficient : -coefficient);
    return sum;
  }

  Terms reciprocal(Node node) {
    const Terms& terms = expanded_.at(node);
    const bool is_number = terms.size() == 1 && terms.begin()->first.empty();
    if (is_number && is_short(1 / terms.begin()->second)) return {{{}, 1 / terms.begin()->second}};
    return atom(graph_.div(Graph::one, graph_[node].moving ? nested(terms) : node));
  }

  Terms times(const Terms& a, const Terms& b) {
    Terms result;
    work_ += a.size() * b.size();
    if (work_ > most_work) return result;
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) add_to(result, product(first, second), x * y);
    }
    return result;
  }

  void merge_squares(Terms& terms) {
    for (auto term = terms.begin(); term != terms.end();) {
      ++work_;
      term = merge_square(terms, Monomial(term->first), term->second) ? terms.begin()
                                                                      : std::next(term);
    }
  }

  bool merge_square(Terms& terms, const Monomial& monomial, double coefficient) {
    for (std::size_t i = 1; i < monomial.size(); ++i) {
      if (monomial[i] != monomial[i - 1] || graph_[monomial[i]].op != Op::cos) continue;
      const Node sine = graph_.make(Op::sin, graph_[monomial[i]].a);
      const Monomial rest = without(monomial, monomial[i], 2);
      const Monomial partner = product(rest, {sine, sine});
      const auto found = terms.find(partner);
      if (found == terms.end() || found->second * coefficient < 0) continue;
      const double shared =
          std::abs(coefficient) < std::abs(found->second) ? coefficient : found->second;
      add_to(terms, monomial, -shared);
      add_to(terms, partner, -shared);
      add_to(terms, rest, shared);
      return true;
    }
    return false;
  }

  // The moving factor that most terms have, if two have one. In a tie, the oldest node.
  [[nodiscard]] std::optional<Node> commonest(const Terms& terms) const {
    std::map<Node, std::size_t> counts;
    for (const auto& [monomial, coefficient] : terms) {
      for (std::size_t i = 0; i < monomial.size(); ++i) {
        if (graph_[monomial[i]].moving && (i == 0 || monomial[i] != monomial[i - 1]))
          ++counts[monomial[i]];
      }
    }
    const auto best =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    return best != counts.end() && best->second > 1 ? std::optional(best->first) : std::nullopt;
  }

  // A constant's value where all but arithmetic gives arbitrary numbers. Terms that cancel there,
  // such as m/(M + m) + M/(M + m) - 1, cancel for all parameters.
  [[nodiscard]] double fingerprint(Node node) const {
    const Graph::Term& term = graph_[node];
    if (term.moving) return 0;
    if (term.op == Op::constant && is_short_constant(node))
      return number_from<double>(graph_.digits(node));
    const auto of = [&](Node operand) {
      return fingerprints_.contains(operand) ? fingerprints_.at(operand) : 1.0;
    };
    return operation_value(
        term.op == Op::select ? Op::pi : term.op, of(term.a), of(term.b), 0.0,
        [&] { return 1 + static_cast<double>(std::mt19937_64(node)() >> 11U) * 0x1p-53; });
  }

  [[nodiscard]] bool is_short_constant(Node node) const {
    const double value = number_from<double>(graph_.digits(node));
    return is_short(value) && fmt::format("{}", value) == graph_.digits(node);
  }

  // Terms with the same moving factors become one, whose constant factor is a single node.
  Node nested(const Terms& terms) {
    std::map<Monomial, Node> by_motion;
    std::map<Monomial, std::pair<double, double>>
        samples;  // Of each constant factor, and of the sizes of its terms.
    for (const auto& [monomial, coefficient] : terms) {
      Monomial moving;
      double sample = coefficient;
      Node steady = graph_.constant(fmt::format("{}", std::abs(coefficient)));
      for (const Node factor : monomial) {
        if (graph_[factor].moving) moving.push_back(factor);
        if (graph_[factor].moving) continue;
        steady = graph_.mul(steady, factor);
        sample *= fingerprints_.contains(factor) ? fingerprints_.at(factor) : fingerprint(factor);
      }
      samples[moving] = {samples[moving].first + sample, samples[moving].second + std::abs(sample)};
      by_motion[moving] =
          graph_.make(coefficient > 0 ? Op::add : Op::sub, by_motion[moving], steady);
    }
    Terms grouped;
    for (const auto& [moving, steady] : by_motion) {
      if (!(std::abs(samples[moving].first) < 1e-14 * samples[moving].second))
        grouped[product(moving, {steady})] = 1;
    }
    return horner(std::move(grouped));
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as a monomial has factors.
  Node horner(Terms terms) {
    Node sum = Graph::zero;
    while (const std::optional<Node> factor = commonest(terms)) {
      std::ptrdiff_t power = PTRDIFF_MAX;
      for (const auto& [monomial, unit] : terms) {
        const std::ptrdiff_t own = std::ranges::count(monomial, *factor);
        if (own > 0) power = std::min(power, own);
      }
      Terms inner;
      std::erase_if(terms, [&](const auto& term) {
        const bool has_it = std::ranges::count(term.first, *factor) > 0;
        if (has_it) inner[without(term.first, *factor, power)] = 1;
        return has_it;
      });
      const Node outer = node_of(Monomial(static_cast<std::size_t>(power), *factor));
      sum = graph_.add(sum, multiplied(horner(std::move(inner)), outer));
    }
    for (const auto& [monomial, unit] : terms) sum = graph_.add(sum, node_of(monomial));
    return sum;
  }

  // A quotient of series costs no more than a product.
  Node multiplied(Node a, Node b) {
    const Graph::Term term = graph_[b];
    return term.moving && term.op == Op::div && term.a == Graph::one ? graph_.div(a, term.b)
                                                                     : graph_.mul(a, b);
  }

  // The constant goes outside, so that terms which differ in it alone share the product.
  Node node_of(const Monomial& monomial) {
    Node moving = Graph::one;
    Node steady = Graph::one;
    for (std::size_t i = 0; i < monomial.size(); ++i) {
      Node factor = monomial[i];
      if (i + 1 < monomial.size() && monomial[i + 1] == factor)
        factor = graph_.mul(factor, monomial[++i]);
      Node& part = graph_[factor].moving ? moving : steady;
      part = multiplied(part, factor);
    }
    return graph_.mul(steady, moving);
  }

  Graph& graph_;
  const std::unordered_set<Node>& whole_;
  std::unordered_map<Node, Terms> expanded_;
  std::unordered_map<Node, double> fingerprints_;
  std::size_t work_ = 0;
};

// A recurrence that sums over the earlier coefficients costs about ten that do not.
std::size_t series_cost(const Graph& graph, std::span<const Node> roots) {
  std::size_t cost = 0;
  for (const Node node : graph.closure(roots)) {
    const Graph::Term& term = graph[node];
    if (!term.moving || term.op == Op::input) continue;
    const bool scales = (term.op == Op::mul && !graph[term.a].moving) ||
                        ((term.op == Op::mul || term.op == Op::div) && !graph[term.b].moving);
    const bool linear = scales || term.op == Op::add || term.op == Op::sub || term.op == Op::neg;
    cost += linear ? 1 : term.op == Op::mul && term.a == term.b ? 5 : 10;
  }
  return cost;
}

}  // namespace

std::vector<Node> collected(Graph& graph, std::span<const Node> roots,
                            const std::unordered_set<Node>& whole) {
  const auto result = Collector(graph, whole).collect(roots);
  if (result && series_cost(graph, *result) <= series_cost(graph, roots)) return *result;
  return {roots.begin(), roots.end()};
}

}  // namespace carom
