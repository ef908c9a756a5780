#include "kernel/symbolic/tape.hpp"

#include <algorithm>

namespace carom {
namespace {

/// Plans the recurrences in terms of nodes, which may add nodes to the graph.
///
/// Values are computed as they were written. Higher coefficients are not: a tree of sums and steady
/// factors becomes one sum, and its constant terms drop out.
class Planner {
 public:
  Planner(Graph& graph, const Tape::Request& request, Tape& tape) : graph_(graph), tape_(tape) {
    for (const auto& [state, rate] : request.flows) {
      if (rate == Graph::one) degree_[state] = 1;
    }
    std::vector<Node> roots = request.series;
    for (const auto& [state, rate] : request.flows) roots.push_back(rate);
    for (const Node node : graph.closure(roots)) survey(node);
    for (const Node node : request.series) need(node);
    for (const auto& [state, rate] : request.flows) {
      const std::uint32_t first = add_summands(rate, true);
      tape.flows.push_back({state, rate, first, static_cast<std::uint32_t>(tape.summands.size())});
    }
    while (!waiting_.empty()) {
      const Node node = waiting_.back();
      waiting_.pop_back();
      plan(node);
    }
    std::ranges::stable_sort(tape.recurrences, {}, &Tape::Recurrence::out);
  }

  [[nodiscard]] const std::vector<Node>& used() const { return used_; }

 private:
  using Recurrence = Tape::Recurrence;
  static constexpr unsigned unbounded = 1000;

  [[nodiscard]] bool moves(Node node) const { return graph_[node].moving; }

  [[nodiscard]] bool is_linear(Node node) const {
    const Graph::Term& term = graph_[node];
    return term.op == Op::add || term.op == Op::sub || term.op == Op::neg ||
           (term.op == Op::mul && !(moves(term.a) && moves(term.b))) ||
           (term.op == Op::div && !moves(term.b));
  }

  [[nodiscard]] unsigned degree(Node node) const {
    const auto known = degree_.find(node);
    return !moves(node) ? 0 : known != degree_.end() ? known->second : unbounded;
  }

  void survey(Node node) {
    const Graph::Term& term = graph_[node];
    if (!term.moving) return;
    unsigned in_time = 0;
    unsigned factors = 1;
    for (std::size_t i = 0; i < term.arity(); ++i) {
      ++uses_[term.operand(i)];
      in_time = std::max(in_time, degree(term.operand(i)));
      factors = std::max(factors, factors_[term.operand(i)]);
    }
    if (is_linear(node)) degree_[node] = in_time;
    if (term.op == Op::mul) factors = std::min(unbounded, factors_[term.a] + factors_[term.b]);
    factors_[node] = factors;
  }

  void need(Node node) {
    used_.push_back(node);
    if (moves(node) && needed_.insert(node).second) waiting_.push_back(node);
  }

  std::uint32_t add_summands(Node root, bool may_be_shared) {
    const auto first = static_cast<std::uint32_t>(tape_.summands.size());
    std::vector<Tape::Summand> open{{Graph::one, root}};
    for (bool top = !may_be_shared; !open.empty(); top = false) {
      const auto [factor, node] = open.back();
      open.pop_back();
      if (!moves(node)) continue;
      const Graph::Term term = graph_[node];
      const bool scales = term.op != Op::add && term.op != Op::sub;
      if (!is_linear(node) || (!top && !scales && uses_[node] > 1)) {
        tape_.summands.push_back({factor, node});
        need(factor);
        need(node);
      } else if (!scales) {
        open.push_back({term.op == Op::sub ? graph_.neg(factor) : factor, term.b});
        open.push_back({factor, term.a});
      } else if (term.op == Op::mul) {
        const Node scale = moves(term.a) ? term.b : term.a;
        open.push_back({graph_.mul(factor, scale), moves(term.a) ? term.a : term.b});
      } else {
        open.push_back(
            {term.op == Op::neg ? graph_.neg(factor) : graph_.div(factor, term.b), term.a});
      }
    }
    return first;
  }

  void emit(Recurrence::Kind kind, Node out, Node a, Node b, Node c = Graph::zero) {
    tape_.recurrences.push_back({kind, degree(a) <= 1, out, a, b, c});
    for (const Node operand : {a, b, c}) need(operand);
  }

  void plan(Node node) {
    const Graph::Term term = graph_[node];
    if (term.op == Op::input) return;
    if (is_linear(node)) {
      const std::uint32_t first = add_summands(node, false);
      tape_.recurrences.push_back(
          {Recurrence::sum, false, node, first, static_cast<Slot>(tape_.summands.size())});
    } else if (term.op == Op::mul) {
      const bool swapped = degree(term.b) < degree(term.a);
      emit(term.a == term.b ? Recurrence::square : Recurrence::product, node,
           swapped ? term.b : term.a, swapped ? term.a : term.b);
      if (factors_[node] >= 6) tape_.long_products.push_back(tape_.recurrences.back());
      // Near its zero, such a product has all its weight beyond the last term of a series.
      if (factors_[node] > 16) tape_.singular.push_back(node);
    } else if (term.op == Op::div) {
      emit(Recurrence::quotient, node, term.a, term.b);
      tape_.singular.push_back(node);
    } else if (term.op == Op::sqrt || term.op == Op::pow) {
      emit(Recurrence::power, node, term.a, term.op == Op::pow ? term.b : graph_.constant("0.5"));
      tape_.singular.push_back(node);
      if (term.op == Op::sqrt || graph_[term.b].op == Op::constant) tape_.roots.push_back(node);
    } else if (term.op == Op::select) {
      emit(Recurrence::select, node, term.a, term.b, term.c);
    } else {
      emit(Recurrence::chain, node, term.a, graph_.slope(node, 0));
      if (term.op == Op::angle) emit(Recurrence::chain_more, node, term.b, graph_.slope(node, 1));
      if (term.op == Op::exp || term.op == Op::cosh || term.op == Op::tanh)
        tape_.saturating.push_back(term.a);
      if (term.op != Op::exp && term.op != Op::cosh) tape_.singular.push_back(node);
    }
  }

  Graph& graph_;
  Tape& tape_;
  std::unordered_map<Node, unsigned> uses_, degree_, factors_;
  std::unordered_set<Node> needed_;
  std::vector<Node> waiting_, used_;
};

}  // namespace

Tape::Tape(Graph& graph, const Request& request) {
  std::vector<Node> wanted = Planner(graph, request, *this).used();
  wanted.insert(wanted.end(), request.values.begin(), request.values.end());
  for (const auto& [state, rate] : request.flows) wanted.insert(wanted.end(), {state, rate});
  wanted.insert(wanted.end(), {Graph::zero, Graph::one});

  std::unordered_set<Node> changing;  // Moving, or made of a switch that is not latched.
  for (const Node node : graph.closure(wanted)) {
    const Graph::Term& term = graph[node];
    const Slot out = slots[node] = static_cast<Slot>(slots.size());
    if (term.op == Op::constant) {
      constants.emplace_back(out, graph.digits(node));
    } else if (term.op == Op::input) {
      (term.moving ? moving_inputs : steady_inputs).push_back({out, term.a});
      if (term.moving) changing.insert(node);
    } else if (request.latched.contains(node)) {
      latches.push_back(node);
    } else {
      for (std::size_t i = 0; i < term.arity(); ++i) {
        if (changing.contains(term.operand(i))) changing.insert(node);
      }
      (changing.contains(node) ? moving : steady)
          .push_back({term.op, out, slot(term.a), slot(term.b), slot(term.c)});
    }
  }

  const auto place = [&](Slot& node) { node = slot(node); };
  for (Recurrence& recurrence : recurrences) {
    place(recurrence.out);
    if (recurrence.kind == Recurrence::sum) continue;
    for (Slot* operand : {&recurrence.a, &recurrence.b, &recurrence.c}) place(*operand);
  }
  for (Recurrence& product : long_products) {
    for (Slot* operand : {&product.out, &product.a, &product.b}) place(*operand);
  }
  for (Summand& summand : summands) summand = {slot(summand.factor), slot(summand.slot)};
  for (Flow& flow : flows) flow = {slot(flow.state), slot(flow.rate), flow.first, flow.last};
  for (auto* list : {&singular, &saturating, &roots}) std::ranges::for_each(*list, place);
}

}  // namespace carom
