#include <algorithm>
#include <set>

#include "models/hybrid/compile/lowering.hpp"
#include "models/hybrid/compile/part_draft.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

class PartCompiler {
 public:
  PartCompiler(const PartDraft& draft, const System& system)
      : draft_(draft), system_(system), scopes_{draft.prefix} {
    part_.prefix = draft.prefix;
    part_.initial = draft.initial;
    part_.initial_mode = draft.initial_mode;
    part_.constants = system.defaults.size();
    for (const Text& state : draft.states) {
      part_.states.push_back(draft.prefix + state.text);
      variable_of_[state.text] = part_.states.size();
    }
    part_.moving.assign(1 + part_.states.size(), false);
    part_.moving[0] = true;
    part_.moving.resize(part_.moving.size() + draft.integrands.size(), true);
  }

  Part compile() {
    for (const auto& [name, equations] : draft_.definition->modes) {
      check_label(name);
      part_.mode_names.push_back(name.text);
      overrule(equations_.emplace_back(draft_.equations), parse_statements(equations, scopes_));
    }
    if (equations_.empty()) equations_.push_back(draft_.equations);
    for (const auto& statements : equations_)
      std::ranges::for_each(statements, [&](const Statement& s) { declare(s); });
    for (const Event& event : draft_.definition->events) add_event(event);
    for (std::size_t mode = 0; mode < equations_.size(); ++mode) add_mode(mode);
    return std::move(part_);
  }

 private:
  struct ParsedEvent {
    Formula first;
    std::optional<Formula> second, condition;  // The guard is first - second.
    std::vector<Statement> assignments;
    std::vector<std::size_t> modes;
  };

  void declare(const Statement& statement) {
    const std::string& name = statement.name.text;
    const auto state = variable_of_.find(name);
    if (system_.constant_named.contains(draft_.prefix + name)) {
      refuse("{}: {} is a parameter, and cannot have an equation", statement.name.place(), name);
    }
    if (statement.is_rate && state == variable_of_.end()) {
      refuse("{}: {} has no initial value; give it one under [initial]", statement.name.place(),
             name);
    }
    if (!statement.is_rate && state != variable_of_.end()) {
      refuse("{0}: {1} has an initial value, so its equation must be for {1}'",
             statement.name.place(), name);
    }
    if (statement.is_rate) part_.moving[state->second] = true;
    if (!statement.is_rate && defined_.insert(name).second)
      part_.definitions.push_back(draft_.prefix + name);
  }

  [[nodiscard]] std::size_t mode_named(const Text& name) const {
    const auto found = std::ranges::find(part_.mode_names, name.text);
    if (found == part_.mode_names.end()) {
      refuse("{}: unknown mode '{}'{}", name.place(), excerpt(name.text),
             part_.mode_names.empty() ? "; declare it as [mode.NAME]"
                                      : suggest(name.text, part_.mode_names));
    }
    return static_cast<std::size_t>(found - part_.mode_names.begin());
  }

  ParsedEvent parse_trigger(const Event& event, EventRule& rule) const {
    if ((event.when.empty() ? 0 : 1) + (event.at.empty() ? 0 : 1) + (event.every.empty() ? 0 : 1) !=
        1) {
      refuse("{}: the event '{}' needs exactly one of when, at and every", event.name.place(),
             event.name.text);
    }
    if (event.when.empty()) {
      rule.trigger = event.at.empty() ? EventRule::every : EventRule::at;
      return {Formula(event.at.empty() ? event.every : event.at, scopes_), {}, {}, {}, {}};
    }
    const Formula when(event.when, scopes_);
    const Operation relation = when.expression.postfix().back().operation;
    if (relation < Operation::less || relation > Operation::equal) {
      refuse("{}: when needs one comparison, with <, > or ==; a further condition goes in 'if'",
             event.when.place());
    }
    const bool strict = relation == Operation::less || relation == Operation::greater;
    rule.trigger = relation == Operation::equal ? EventRule::equal
                   : strict                     ? EventRule::below
                                                : EventRule::at_or_below;
    const bool turned = relation == Operation::greater || relation == Operation::greater_equal;
    const std::vector<Expression> sides = when.expression.operands();
    return {when.with(sides[turned ? 1 : 0]), when.with(sides[turned ? 0 : 1]), {}, {}, {}};
  }

  void add_event(const Event& event) {
    check_label(event.name);
    EventRule rule{draft_.prefix + event.name.text};
    ParsedEvent parsed = parse_trigger(event, rule);
    if (!event.condition.empty()) parsed.condition.emplace(event.condition, scopes_);
    parsed.assignments = parse_statements(event.set, scopes_);
    for (const Statement& assignment : parsed.assignments) {
      const auto state = variable_of_.find(assignment.name.text);
      if (state == variable_of_.end() || assignment.is_rate) {
        refuse("{}: only a state with an initial value can be set, and '{}{}' is none{}",
               assignment.name.place(), assignment.name.text, assignment.is_rate ? "'" : "",
               suggest(assignment.name.text, part_.states));
      }
      if (std::ranges::count(rule.assigned, state->second) > 0)
        refuse("{}: {} is set twice", assignment.name.place(), state->first);
      rule.assigned.push_back(state->second);
    }
    for (const Text& mode : event.in) parsed.modes.push_back(mode_named(mode));
    if (!event.go_to.empty()) rule.go_to = mode_named(event.go_to);
    rule.stop = event.stop;
    part_.events.push_back(std::move(rule));
    events_.push_back(std::move(parsed));
  }

  void bind_names(Lowering& names, std::size_t mode) {
    Graph& graph = part_.graph;
    for (const auto& [name, index] : system_.constant_named)
      names.bind(name, graph.input(part_.constant_variable(index), false));
    for (const std::string& scope : {draft_.prefix, std::string()})
      names.bind(scope + "t", graph.input(0, true));
    for (std::size_t i = 1; i <= part_.states.size(); ++i)
      names.bind(part_.states[i - 1], graph.input(i, part_.moving[i]));
    for (const std::string& name : part_.definitions) {
      if (!part_.mode_names.empty())
        names.forbid(name, "is not defined in the mode " + part_.mode_names[mode]);
    }
    for (const Statement& statement : equations_[mode]) {
      names.define(draft_.prefix + statement.name.text + (statement.is_rate ? "'" : ""),
                   statement.formula);
    }
  }

  EventForm lower_event(std::size_t index, Lowering& names) {
    const ParsedEvent& event = events_[index];
    Graph& graph = part_.graph;
    EventForm form{names.lower(event.first)};
    if (event.second) form.guard = graph.sub(form.guard, names.lower(*event.second));
    if (part_.events[index].is_timed() && graph[form.guard].moving) {
      refuse("{}: the time of an event must stay constant between events",
             event.first.source.place());
    }
    if (event.condition) {
      const std::array<Node, 3> choice{names.lower(*event.condition), Graph::one, Graph::zero};
      form.condition = graph.apply(Operation::choose, choice);
    }
    for (const Statement& assignment : event.assignments)
      form.values.push_back(names.lower(assignment.formula));
    return form;
  }

  void add_mode(std::size_t index) {
    Graph& graph = part_.graph;
    std::function<Node(std::size_t)> rate;
    Lowering free(graph, [&](std::size_t variable) { return rate(variable); });
    rate = [&](std::size_t variable) {
      if (variable == 0) return Graph::one;
      const std::string name = part_.states[variable - 1] + "'";
      return free.knows(name) ? free.named(name) : Graph::zero;
    };
    Lowering shown(graph, [&](std::size_t variable) {
      if (variable >= part_.rate_variable(0))
        return graph.derivative(rate(variable - part_.rate_variable(0)), rate);
      return variable == 0 ? Graph::one : graph.input(part_.rate_variable(variable), true);
    });
    bind_names(free, index);
    bind_names(shown, index);

    Mode& mode = part_.modes.emplace_back();
    for (std::size_t i = 1; i <= part_.states.size(); ++i) mode.rates.push_back(rate(i));
    for (std::size_t i = 0; i < events_.size(); ++i) {
      const bool live = events_[i].modes.empty() || std::ranges::count(events_[i].modes, index) > 0;
      mode.events.push_back(live ? std::optional(lower_event(i, free)) : std::nullopt);
    }
    for (const std::string& name : part_.definitions) {
      mode.shown.push_back(shown.knows(name) ? std::optional(shown.named(name)) : std::nullopt);
    }
    for (const Formula& formula : draft_.finals) {
      const auto absent = [&](const std::string& name) {
        const std::string whole = formula.scopes.front() + name;
        return !shown.knows(whole) && std::ranges::count(part_.definitions, whole) > 0;
      };
      const bool applies = std::ranges::none_of(formula.expression.names(), absent);
      mode.shown.push_back(applies ? std::optional(shown.lower(formula)) : std::nullopt);
    }
    for (const Formula& formula : draft_.integrands)
      mode.integrands.push_back(shown.lower(formula));
    for (const Formula& formula : draft_.peaks) mode.peaks.push_back(shown.lower(formula));
    for (const Formula& formula : draft_.troughs)
      mode.peaks.push_back(graph.neg(shown.lower(formula)));
  }

  const PartDraft& draft_;
  const System& system_;
  std::vector<std::string> scopes_;
  Part part_;
  std::map<std::string, std::size_t> variable_of_;
  std::set<std::string> defined_;
  std::vector<std::vector<Statement>> equations_;  // By mode.
  std::vector<ParsedEvent> events_;
};

}  // namespace

void overrule(std::vector<Statement>& statements, const std::vector<Statement>& newer) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < statements.size(); ++i) places[statements[i].name.text] = i;
  std::set<std::string> seen;
  for (const Statement& statement : newer) {
    const std::string& name = statement.name.text;
    if (!seen.insert(name).second) refuse("{}: {} has two equations", statement.name.place(), name);
    if (places.contains(name)) {
      statements[places[name]] = statement;
    } else {
      statements.push_back(statement);
    }
  }
}

Part compile_part(const PartDraft& draft, const System& system) {
  return PartCompiler(draft, system).compile();
}

}  // namespace carom::hybrid
