#include <algorithm>
#include <set>

#include "models/hybrid/compile/lowering.hpp"
#include "models/hybrid/compile/part_draft.hpp"
#include "models/hybrid/mechanism/compiler.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

class PartCompiler {
 public:
  PartCompiler(const PartDraft& draft, const System& system)
      : draft_(draft),
        mechanism_(draft.definition->mechanism),
        system_(system),
        scopes_{draft.prefix} {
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
    if (mechanism_) declare_mechanism();
    for (const auto& statements : equations_)
      std::ranges::for_each(statements, [&](const Statement& s) { declare(s); });
    if (mechanism_) part_.definitions.push_back(draft_.prefix + "energy");
    for (const Event& event : draft_.definition->events) add_event(event);
    for (std::size_t mode = 0; mode < equations_.size(); ++mode) add_mode(mode);
    return std::move(part_);
  }

 private:
  struct ParsedEvent {
    Formula first;
    std::optional<Formula> second, condition;  // The guard is first - second.
    std::vector<Statement> assignments;
  };

  void declare_mechanism() {
    for (std::size_t i = 0; i < mechanism_->coordinates.size(); ++i) {
      part_.moving[part_.coordinates.emplace_back(
          variable_of_.at(mechanism_->coordinates[i].text))] = true;
      part_.moving[part_.velocities.emplace_back(variable_of_.at(mechanism_->velocities[i].text))] =
          true;
    }
    for (const Contact& contact : mechanism_->contacts) {
      check_label(contact.name);
      part_.events.push_back({draft_.prefix + contact.name.text, EventRule::contact});
    }
    part_.contacts = part_.events.size();
  }

  void declare(const Statement& statement) {
    const std::string& name = statement.name.text;
    const auto state = variable_of_.find(name);
    if (system_.constant_named.contains(draft_.prefix + name)) {
      refuse("{}: {} is a parameter, and cannot have an equation", statement.name.place(), name);
    }
    if (mechanism_ && name == "energy")
      refuse("{}: the name 'energy' is reserved in a mechanism; choose another",
             statement.name.place());
    if (state != variable_of_.end() && (std::ranges::count(part_.coordinates, state->second) > 0 ||
                                        std::ranges::count(part_.velocities, state->second) > 0)) {
      refuse("{}: {} moves by the Lagrangian, and cannot have an equation", statement.name.place(),
             name);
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

  [[nodiscard]] bool is_live(const std::vector<Text>& modes, std::size_t mode) const {
    const auto is_this = [&](const Text& name) { return mode_named(name) == mode; };
    return modes.empty() || std::ranges::count_if(modes, is_this) > 0;
  }

  ParsedEvent parse_trigger(const Event& event, EventRule& rule) const {
    if ((event.when.empty() ? 0 : 1) + (event.at.empty() ? 0 : 1) + (event.every.empty() ? 0 : 1) !=
        1) {
      refuse("{}: the event '{}' needs exactly one of when, at and every", event.name.place(),
             event.name.text);
    }
    if (event.when.empty()) {
      rule.trigger = event.at.empty() ? EventRule::every : EventRule::at;
      return {Formula(event.at.empty() ? event.every : event.at, scopes_), {}, {}, {}};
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
    return {when.with(sides[turned ? 1 : 0]), when.with(sides[turned ? 0 : 1]), {}, {}};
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

    if (!event.go_to.empty()) rule.go_to = mode_named(event.go_to);
    rule.stop = event.stop;
    if (rule.trigger == EventRule::every) part_.periodic.push_back(part_.events.size());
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
    for (std::size_t i = 0; i < part_.contacts; ++i) {
      // Contacts that share a name share their forces.
      const std::string& name = part_.events[i].name;
      for (const auto& [suffix, variable] : {std::pair{".force", part_.force_variable(i)},
                                             {".friction", part_.force_variable(i) + 1}}) {
        const Node earlier = names.knows(name + suffix) ? names.named(name + suffix) : Graph::zero;
        names.bind(name + suffix, graph.add(earlier, graph.input(variable, true)));
      }
    }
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
    if (part_.events[part_.contacts + index].is_timed() && graph[form.guard].moving) {
      refuse("{}: the time of an event must stay constant between events",
             event.first.source.place());
    }
    if (event.condition) form.condition = graph.truth(names.lower(*event.condition));
    for (const Statement& assignment : event.assignments)
      form.values.push_back(names.lower(assignment.formula));
    std::vector<Node> formulas = form.values;
    formulas.insert(formulas.end(), {form.guard, form.condition});
    part_.events[part_.contacts + index].reads_forces |= part_.reads_forces(formulas);
    return form;
  }

  void add_mode(std::size_t index) {
    Graph& graph = part_.graph;
    std::function<Node(std::size_t)> rate;
    // What a formula means by a rate: in a mechanism, an acceleration includes the contact forces.
    const auto stated_rate = [&](std::size_t variable) {
      if (variable >= part_.rate_variable(0))
        refuse("{}: in a mechanism, an acceleration or a force has no derivative",
               mechanism_->lagrangian.file);
      const bool is_velocity = std::ranges::count(part_.velocities, variable) > 0;
      return is_velocity ? graph.input(part_.rate_variable(variable), true) : rate(variable);
    };
    Lowering free(graph, stated_rate);
    std::optional<MechanismCompiler> mechanism;
    if (mechanism_)
      mechanism.emplace(*mechanism_, part_, free,
                        [&](std::size_t variable) { return rate(variable); });
    rate = [&](std::size_t variable) {
      if (variable == 0) return Graph::one;
      if (const auto derived = mechanism ? mechanism->rate(variable) : std::nullopt)
        return *derived;
      const std::string name = part_.states[variable - 1] + "'";
      return free.knows(name) ? free.named(name) : Graph::zero;
    };
    Lowering shown(graph, [&](std::size_t variable) {
      if (mechanism) return stated_rate(variable);
      if (variable >= part_.rate_variable(0))
        return graph.derivative(rate(variable - part_.rate_variable(0)), rate);
      return variable == 0 ? Graph::one : graph.input(part_.rate_variable(variable), true);
    });
    bind_names(free, index);
    bind_names(shown, index);
    for (Lowering* names : {&free, &shown}) {
      if (mechanism)
        names->define(draft_.prefix + "energy", [&] { return mechanism->equations().energy; });
    }

    Mode& mode = part_.modes.emplace_back();
    for (std::size_t i = 1; i <= part_.states.size(); ++i) mode.rates.push_back(rate(i));
    if (mechanism) mode.inertia = mechanism->equations().inertia;
    for (std::size_t i = 0; i < part_.contacts; ++i) {
      const Contact& contact = mechanism_->contacts[i];
      mode.events.push_back(is_live(contact.in, index) ? std::optional(mechanism->contact(contact))
                                                       : std::nullopt);
    }
    for (std::size_t i = 0; i < events_.size(); ++i) {
      const bool live = is_live(draft_.definition->events[i].in, index);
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
  const std::optional<Mechanism>& mechanism_;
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
