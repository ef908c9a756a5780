#include "models/hybrid/compile/lowering.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

constexpr std::size_t longest_chain = 2000;

}  // namespace

// NOLINTBEGIN(misc-no-recursion): bounded by longest_chain.
Node Lowering::lower(const Formula& formula) {
  std::vector<Node> stack;
  for (const Expression::Term& term : formula.expression.postfix()) {
    const std::size_t first = stack.size() - term.operands;
    Node node = Graph::zero;
    if (term.operation == Operation::number) {
      if (std::isnan(number_from<double>(term.digits)))
        refuse("{}: {} is out of range", formula.source->place(), excerpt(term.digits));
      node = graph_.constant(term.digits);
    } else if (term.operation == Operation::name) {
      node = look_up(formula, term);
    } else if (term.operation == Operation::derivative) {
      ++modal_reads_;
      node = graph_.derivative(stack.back(), rate_of_);
    } else if (term.operation > Operation::derivative) {
      refuse(
          "{}: peak, trough, integral, count, steps and evaluations belong in [outputs], and not "
          "inside one another",
          formula.source->place());
    } else {
      node = graph_.apply(term.operation, std::span(stack).subspan(first));
    }
    stack.resize(first);
    stack.push_back(node);
  }
  if (graph_.size() > most_nodes)
    refuse("{}: the model has more than {} operations", formula.source->place(), most_nodes);
  return stack.back();
}

Node Lowering::named(const std::string& name) {
  const std::size_t reads = modal_reads_;
  Entry& entry = (of_mode_.contains(name) ? of_mode_ : entries_).at(name);
  if (entry.make || of_mode_.contains(name) || modal.contains(name)) ++modal_reads_;
  if (entry.make) return entry.make();
  if (entry.node) return *entry.node;
  const auto earlier = std::ranges::find(open_, name);
  if (earlier != open_.end()) {
    refuse("{}: circular definition: {} needs {}", entry.formula->source->place(),
           fmt::join(earlier, open_.end(), " needs "), name);
  }
  if (open_.size() == longest_chain)
    refuse("{}: definitions are nested more than {} deep", entry.formula->source->place(),
           longest_chain);
  open_.push_back(name);
  const Node node = lower(*entry.formula);
  open_.pop_back();
  (modal_reads_ != reads ? of_mode_[name] : entry).node = node;
  return node;
}

Node Lowering::look_up(const Formula& formula, const Expression::Term& term) {
  const std::string& name = formula.expression.names()[term.name];
  for (const std::string& scope : formula.scopes) {
    if (knows(scope + name)) return named(scope + name);
    if (modal.contains(scope + name))
      refuse("{}: '{}' is not defined in the mode {}", formula.source->place(term.position), name,
             mode_);
    if (const auto found = forbidden_.find(scope + name); found != forbidden_.end()) {
      refuse("{}: '{}' {}", formula.source->place(term.position), name, found->second);
    }
  }
  std::set<std::string> names;
  for (const auto* entries : {&entries_, &of_mode_}) {
    for (const auto& [known, entry] : *entries) names.insert(known);
  }
  if (more_choices != nullptr) {
    for (const auto& [known, index] : *more_choices) names.insert(known);
  }
  std::vector<std::string> choices;
  for (const std::string& scope : formula.scopes) {
    for (const std::string& known : names) {
      if (known.starts_with(scope) && !known.ends_with('\''))
        choices.push_back(known.substr(scope.size()));
    }
  }
  refuse("{}: unknown name '{}'{}", formula.source->place(term.position), excerpt(name),
         suggest(name, choices));
}
// NOLINTEND(misc-no-recursion)

}  // namespace carom::hybrid
