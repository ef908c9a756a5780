#include "kernel/symbolic/tape.hpp"

#include <algorithm>

#include "kernel/symbolic/series_plan.hpp"

namespace carom {
namespace {

// The closure, with the cosine of each sine and the sine of each cosine.
std::vector<Node> paired_closure(Graph& graph, std::vector<Node> roots) {
  for (const Node node : graph.closure(roots)) {
    const Graph::Term term = graph[node];
    if (term.op == Op::sin || term.op == Op::cos)
      roots.push_back(graph.make(term.op == Op::sin ? Op::cos : Op::sin, term.a));
  }
  return graph.closure(roots);
}

}  // namespace

Tape::Tape(Graph& graph, const Request& request) {
  const SeriesPlan plan(graph, request, *this);
  std::vector<Node> wanted{Graph::zero, Graph::one};
  for (const auto* list : {&plan.with_series, &plan.factors, &request.values, &request.series})
    wanted.insert(wanted.end(), list->begin(), list->end());
  for (const auto& [state, rate] : request.flows) wanted.push_back(rate);
  const std::vector<Node> regular = paired_closure(graph, wanted);
  wanted.insert(wanted.end(), request.occasional.begin(), request.occasional.end());
  const std::vector<Node> nodes =
      request.occasional.empty() ? regular : paired_closure(graph, wanted);

  for (const Node node : plan.with_series) slots[node] = series_slots++;
  for (const Node node : nodes) slots.try_emplace(node, static_cast<Slot>(slots.size()));
  add_instructions(graph, nodes, request, regular);

  const auto place = [&](Slot& node) { node = slot(node); };
  for (auto* list : {&recurrences, &long_products}) {
    for (Recurrence& recurrence : *list) {
      place(recurrence.out);

      for (Slot* operand : {&recurrence.a, &recurrence.b, &recurrence.c}) place(*operand);
    }
  }
  for (auto* list : {&summands, &series}) {
    for (Summand& summand : *list) summand = {slot(summand.factor), slot(summand.slot)};
  }
  for (Product& product : products)
    product = {slot(product.factor), slot(product.a), slot(product.b), product.a_is_linear};
  for (Spin& spin : spins) spin = {slot(spin.sine), slot(spin.cosine), slot(spin.rate)};
  for (Flow& flow : flows) {
    place(flow.state);
    place(flow.rate);
  }
  for (auto* list : {&singular, &saturating, &roots}) std::ranges::for_each(*list, place);
}

void Tape::add_instructions(Graph& graph, const std::vector<Node>& nodes, const Request& request,
                            const std::vector<Node>& regular) {
  // Elsewhere abs stays a product, which goes on smoothly past its kink, as a face in a corner
  // must.
  std::vector<Node> under_roots;
  for (const Node node : nodes) {
    if (graph[node].op == Op::sqrt || graph[node].op == Op::pow)
      under_roots.push_back(graph[node].a);
  }
  under_roots = graph.closure(under_roots);

  std::unordered_set<Node> changing;  // Moving, or made of a switch that is not latched.
  for (const Node node : nodes) {
    const Graph::Term term = graph[node];
    Instruction instruction{term.op, slot(node), 0, 0, 0};
    if (term.op == Op::constant) {
      constants.emplace_back(instruction.out, graph.digits(node));
    } else if (term.op == Op::input) {
      (term.moving ? moving_inputs : steady_inputs).push_back({instruction.out, term.a});
      if (term.moving) changing.insert(node);
    } else if (request.latched.contains(node)) {
      latches.push_back(node);
    } else {
      for (std::size_t i = 0; i < term.arity(); ++i) {
        if (changing.contains(term.operand(i))) changing.insert(node);
      }
      instruction = {term.op, slot(node), slot(term.a), slot(term.b), slot(term.c)};
      if (term.op == Op::mul && graph.is_absolute(node) &&
          std::ranges::binary_search(under_roots, node))
        instruction.op = Op::magnitude;
      if (term.op == Op::sin || term.op == Op::cos) {
        const Node sine = graph.make(Op::sin, term.a);
        const Node cosine = graph.make(Op::cos, term.a);
        if (node > std::min(sine, cosine)) continue;
        instruction = {Op::sin, slot(sine), instruction.a, slot(cosine), instruction.c};
      }
      (!changing.contains(node)                    ? steady
       : std::ranges::binary_search(regular, node) ? moving
                                                   : occasional)
          .push_back(instruction);
    }
  }
  for (std::size_t i = 0; i < moving.size() + occasional.size() && !request.flows.empty(); ++i) {
    const Instruction& instruction = i < moving.size() ? moving[i] : occasional[i - moving.size()];
    makers_[instruction.out] = i;
    if (instruction.op == Op::sin) makers_[instruction.b] = i;
  }
}

Tape::Code Tape::code_for(std::vector<Slot> wanted, bool only_occasional) const {
  std::map<std::size_t, Instruction> found;
  while (!wanted.empty()) {
    const auto maker = makers_.find(wanted.back());
    wanted.pop_back();
    if (maker == makers_.end() || (only_occasional && maker->second < moving.size())) continue;
    const std::size_t i = maker->second;
    const Instruction& instruction = i < moving.size() ? moving[i] : occasional[i - moving.size()];
    if (found.try_emplace(i, instruction).second)
      wanted.insert(wanted.end(), {instruction.a, instruction.b, instruction.c});
  }
  Code code;
  for (const auto& [place, instruction] : found) code.push_back(instruction);
  return code;
}

Tape::Code Tape::affected(const Code& code, std::unordered_set<Slot>& changed) {
  Code result;
  for (const Instruction& instruction : code) {
    const auto& [op, out, a, b, c] = instruction;
    if (!changed.contains(a) && !changed.contains(b) && !changed.contains(c)) continue;
    result.push_back(instruction);
    changed.insert(out);
    if (op == Op::sin) changed.insert(b);
  }
  return result;
}

}  // namespace carom
