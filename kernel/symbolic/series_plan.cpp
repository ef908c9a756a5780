#include "kernel/symbolic/series_plan.hpp"

#include <algorithm>
#include <utility>

#include "kernel/symbolic/series_arrangement.hpp"

namespace carom {
namespace {

// In (x / L)^30, neither x^30 nor L^30 need be in range.
constexpr unsigned most_factors_drawn_out = 8;

}  // namespace

SeriesPlan::SeriesPlan(Graph& graph, const Tape::Request& request, Tape& tape)
    : graph_(graph), tape_(tape) {
  std::vector<Node> roots = request.series;
  for (const auto& [state, rate] : request.flows) roots.push_back(rates_[state] = rate);
  const std::vector<Node> nodes = graph.closure(roots);
  for (const Node root : roots) ++uses_[root];
  for (const Node node : nodes) {
    for (std::size_t i = 0; moves(node) && i < graph[node].arity(); ++i)
      ++uses_[graph[node].operand(i)];
  }
  find_degrees(request, nodes);
  for (const Node node : nodes) survey(node);

  for (const Node node : request.series) {
    const auto form = forms_.find(node);
    const bool is_multiple = form != forms_.end() && form->second.size() == 1;
    const auto [series, factor] =
        is_multiple ? *form->second.begin() : Form::value_type(node, Graph::one);
    tape.series.push_back({factors.emplace_back(factor), series});
    need(series);
  }
  for (const auto& [state, rate] : request.flows) {
    const bool is_copy = moves(rate) && graph[rate].op == Op::input;
    tape.flows.push_back(
        {state, rate, degree(state), is_copy, add_sum(is_copy ? Form() : take_form(rate))});
    tape.degree = std::max(tape.degree, degree(state));
    need(state);
  }
  while (!waiting_.empty()) {
    const Node node = waiting_.back();
    waiting_.pop_back();
    plan(node);
  }
  arrange_recurrences(tape);
}

bool SeriesPlan::is_linear(Node node) const {
  const Graph::Term& term = graph_[node];
  return term.op == Op::add || term.op == Op::sub || term.op == Op::neg ||
         (term.op == Op::mul && !(moves(term.a) && moves(term.b))) ||
         (term.op == Op::div && !moves(term.b));
}

unsigned SeriesPlan::degree(Node node) const {
  const auto known = degree_.find(node);
  return !moves(node) ? 0 : known != degree_.end() ? known->second : Tape::unbounded;
}

// Each round finds the states that are one more integration away from a constant rate.
void SeriesPlan::find_degrees(const Tape::Request& request, const std::vector<Node>& nodes) {
  const auto note = [&](Node node, unsigned value) {
    return value < degree(node) && value < 16 && (degree_[node] = value) == value;
  };
  for (int round = 0; round < 6; ++round) {
    bool found = false;
    for (const auto& [state, rate] : request.flows) found = note(state, degree(rate) + 1) || found;
    if (!found) return;
    for (const Node node : nodes) {
      const Graph::Term& term = graph_[node];
      if (is_linear(node)) note(node, std::max(degree(term.a), degree(term.b)));
      if (term.op == Op::mul) note(node, degree(term.a) + degree(term.b));
      if (term.op == Op::select) note(node, std::max(degree(term.b), degree(term.c)));
    }
  }
}

// The steady factor of a node, and the rest.
std::pair<Node, Node> SeriesPlan::without_factor(Node node) {
  Node factor = Graph::one;
  while (moves(node) && is_linear(node) && graph_[node].op != Op::add &&
         graph_[node].op != Op::sub) {
    const Graph::Term term = graph_[node];
    node = moves(term.a) ? term.a : term.b;
    factor = term.op == Op::neg ? graph_.neg(factor)
                                : graph_.make(term.op, factor, moves(term.a) ? term.b : term.a);
  }
  const auto form = forms_.find(node);
  const bool is_product = moves(node) && (graph_[node].op == Op::mul || graph_[node].op == Op::div);
  if (!is_product || form == forms_.end()) return {factor, node};
  uses_[form->second.begin()->first] = std::max(uses_[form->second.begin()->first], uses_[node]);
  return {graph_.mul(factor, form->second.begin()->second), form->second.begin()->first};
}

// (c x) x is c (x x), since a square costs half a product.
Node SeriesPlan::product_of(Node a, Node b) {
  for (const auto& [outer, inner] : {std::pair(a, b), std::pair(b, a)}) {
    const Graph::Term term = graph_[inner];
    if (term.op != Op::mul || term.a == term.b || (term.a != outer && term.b != outer) ||
        uses_[inner] > 1)
      continue;
    return graph_.mul(term.a == outer ? term.b : term.a, graph_.mul(outer, outer));
  }
  return graph_.mul(a, b);
}

void SeriesPlan::survey(Node node) {
  const Graph::Term term = graph_[node];
  if (!term.moving) return;
  unsigned count = 1;
  for (std::size_t i = 0; i < term.arity(); ++i) count = std::max(count, factors_[term.operand(i)]);
  factors_[node] =
      term.op == Op::mul ? std::min(Tape::unbounded, factors_[term.a] + factors_[term.b]) : count;

  if (is_linear(node)) {
    Form form = linear_form(node);
    forms_[node] = std::move(form);
  } else if ((term.op == Op::mul && factors_[node] <= most_factors_drawn_out) ||
             term.op == Op::div) {
    const auto [first, a] = without_factor(term.a);
    const auto [second, b] =
        term.op == Op::mul ? without_factor(term.b) : std::pair(Graph::one, term.b);
    const Node plain = term.op == Op::mul ? product_of(a, b) : graph_.div(a, b);
    if (plain == node) return;
    factors_[plain] = factors_[node];
    if (degree_.contains(node)) degree_[plain] = degree(node);
    forms_[node] = {{plain, graph_.mul(first, second)}};
  } else if (term.op == Op::select) {
    // A choice between two multiples of one series is a multiple of it.
    const auto single = [&](Node branch) {
      const auto form = forms_.find(branch);
      return form != forms_.end() && form->second.size() == 1
                 ? *form->second.begin()
                 : Form::value_type(branch, Graph::one);
    };
    const auto [first, second] = std::pair(single(term.b), single(term.c));
    if (first.first == second.first)
      forms_[node] = {{first.first, graph_.make(Op::select, term.a, first.second, second.second)}};
  }
}

SeriesPlan::Form SeriesPlan::linear_form(Node node) {
  const Graph::Term term = graph_[node];
  if (term.op != Op::add && term.op != Op::sub) {
    Form form = take_form(moves(term.a) ? term.a : term.b);
    for (auto& [series, factor] : form)
      factor = term.op == Op::neg ? graph_.neg(factor)
                                  : graph_.make(term.op, factor, moves(term.a) ? term.b : term.a);
    return form;
  }
  Form form = take_form(term.a, true);
  Form other = take_form(term.b, true);
  if (term.op == Op::add && other.size() > form.size()) std::swap(form, other);
  for (const auto& [series, factor] : other)
    form[series] = graph_.make(term.op, form[series], factor);
  return form;
}

// What a sum adds for this operand. One that is shared is summed once, as a series of its own.
SeriesPlan::Form SeriesPlan::take_form(Node node, bool for_good) {
  if (!moves(node)) return {};
  const auto found = forms_.find(node);
  if (found == forms_.end() || (found->second.size() > 1 && uses_[node] > 1))
    return {{node, Graph::one}};
  // A long one is handed on to a sum that is its one use. Copies would take quadratic time.
  return for_good && found->second.size() > 8 ? std::move(found->second) : found->second;
}

void SeriesPlan::need(Node node) {
  if (!needed_.insert(node).second) return;
  with_series.push_back(node);
  if (moves(node)) waiting_.push_back(node);
}

Tape::Sum SeriesPlan::add_sum(const Form& form) {
  const auto first = static_cast<std::uint32_t>(tape_.summands.size());
  for (const auto& [series, factor] : form) {
    tape_.summands.push_back({factors.emplace_back(factor), series});
    need(series);
  }
  return {first, static_cast<std::uint32_t>(tape_.summands.size())};
}

// Of a sum of states whose rates are states too, as the coordinates of a mechanism are.
std::optional<Node> SeriesPlan::rate_of_angle(Node angle) {
  const auto found = forms_.find(angle);
  Node rate = Graph::zero;
  for (const auto& [series, factor] :
       found != forms_.end() ? found->second : Form{{angle, Graph::one}}) {
    const auto flow = rates_.find(series);
    if (flow == rates_.end() || !rates_.contains(flow->second)) return std::nullopt;
    rate = graph_.add(rate, graph_.mul(factor, flow->second));
  }
  return rate;
}

void SeriesPlan::emit(Recurrence::Kind kind, Node out, Node a, Node b, Node c) {
  tape_.recurrences.push_back({kind, degree(a) <= 1, out, a, b, c, degree(out)});
  for (const Node operand : {out, a, b, c}) need(operand);
}

void SeriesPlan::plan(Node node) {
  const Graph::Term term = graph_[node];
  tape_.degree = std::max(tape_.degree, degree(node));
  if (term.op == Op::input) return;
  if (is_linear(node) || forms_.contains(node)) {
    // The slope of a function may be a new node.
    const Tape::Sum sum = add_sum(forms_.contains(node) ? forms_.at(node) : linear_form(node));
    tape_.recurrences.push_back({Recurrence::sum, false, node, 0, 0, 0, degree(node), sum});
  } else if (term.op == Op::mul) {
    const bool swapped = degree(term.b) < degree(term.a);
    emit(term.a == term.b ? Recurrence::square : Recurrence::product, node,
         swapped ? term.b : term.a, swapped ? term.a : term.b);
    if (factors_[node] >= 6) tape_.long_products.push_back(tape_.recurrences.back());
    // Near its zero, such a product has all its weight beyond the last term of a series.
    if (factors_[node] > 16) tape_.singular.push_back(node);
  } else if (term.op == Op::div) {
    emit(Recurrence::quotient, node, Graph::zero, term.b);
    tape_.recurrences.back().terms = add_sum(take_form(term.a));
    tape_.singular.push_back(node);
  } else if (term.op == Op::sqrt || term.op == Op::pow) {
    emit(Recurrence::power, node, term.a, term.op == Op::pow ? term.b : graph_.constant("0.5"));
    tape_.singular.push_back(node);
    if (term.op == Op::sqrt || graph_[term.b].op == Op::constant) tape_.roots.push_back(node);
  } else if (term.op == Op::select) {
    emit(Recurrence::select, node, term.a, term.b, term.c);
  } else if (term.op == Op::cos) {
    need(graph_.make(Op::sin, term.a));
  } else if (term.op == Op::sin) {
    const Node cosine = graph_.make(Op::cos, term.a);
    if (const std::optional<Node> rate = rate_of_angle(term.a)) {
      tape_.spins.push_back({node, cosine, *rate});
      need(cosine);
      need(*rate);
    } else {
      emit(Recurrence::turn, node, term.a, cosine);
    }
    tape_.singular.push_back(node);
  } else {
    emit(Recurrence::chain, node, term.a, graph_.slope(node, 0));
    if (term.op == Op::angle) emit(Recurrence::chain_more, node, term.b, graph_.slope(node, 1));
    if (term.op == Op::exp || term.op == Op::cosh || term.op == Op::tanh)
      tape_.saturating.push_back(term.a);
    if (term.op != Op::exp && term.op != Op::cosh) tape_.singular.push_back(node);
  }
}

}  // namespace carom
