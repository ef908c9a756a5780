#include <algorithm>
#include <set>

#include "kernel/symbolic/simple_roots.hpp"
#include "models/hybrid/compile/lowering.hpp"
#include "models/hybrid/compile/mechanism.hpp"
#include "models/hybrid/compile/part_draft.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

class PartCompiler {
 public:
  /// The `driven` states move although they have no equation.
  PartCompiler(const PartDraft& draft, CompiledModel& system, const std::set<std::size_t>& driven)
      : draft_(draft),
        mechanism_(draft.definition->mechanism),
        system_(system),
        scopes_{draft.prefix},
        part_{.prefix = draft.prefix, .initial = draft.initial, .initial_mode = draft.initial_mode},
        free_(part_.graph, [this](std::size_t variable) { return stated_rate(variable); }),
        shown_(part_.graph, [this](std::size_t variable) { return shown_rate(variable); }) {
    for (const Text& state : draft.states) {
      part_.states.push_back(draft.prefix + state.text);
      variable_of_[state.text] = part_.states.size();
    }
    part_.moving.assign(1 + part_.states.size(), false);
    part_.moving[0] = true;
    for (const std::size_t variable : driven) part_.moving[variable] = true;
    part_.moving.resize(part_.moving.size() + draft.integrands.size(), true);
  }

  Part compile() {
    for (const auto& [name, equations] : draft_.definition->modes) {
      check_label(name);
      mode_of_.try_emplace(name.text, part_.mode_names.size());
      part_.mode_names.push_back(name.text);
      overrule(equations_.emplace_back(), parse_statements(equations, scopes_));
    }
    if (equations_.empty()) equations_.emplace_back();
    events_of_.resize(equations_.size());
    if (mechanism_) declare_mechanism();
    for (const Statement& statement : draft_.equations) declare(statement);
    for (const auto& [name, index] : definitions_) shared_definitions_[index] = name;
    for (const auto& statements : equations_)
      std::ranges::for_each(statements, [&](const Statement& s) { declare(s); });
    if (mechanism_) shared_definitions_[add_definition("energy")] = draft_.prefix + "energy";
    for (const Event& event : draft_.definition->events) add_event(event);
    const std::map<std::string, std::size_t> constants = constants_in_reach();
    std::vector<std::size_t> indices;
    for (const auto& [name, index] : constants) indices.push_back(index);
    part_.take_constants(std::move(indices));
    for (Lowering* names : {&free_, &shown_}) bind_names(*names, constants);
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
      part_.coordinates.push_back(variable_of_.at(mechanism_->coordinates[i].text));
      part_.velocities.push_back(variable_of_.at(mechanism_->velocities[i].text));
      for (const std::size_t variable : {part_.coordinates[i], part_.velocities[i]}) {
        part_.moving[variable] = true;
        coordinate_of_[variable] = i;
      }
    }
    for (const Contact& contact : mechanism_->contacts) {
      check_label(contact.name);
      add_rule({draft_.prefix + contact.name.text, EventRule::contact}, contact.in);
    }
  }

  std::size_t add_definition(const std::string& name) {
    const auto [entry, fresh] = definitions_.try_emplace(draft_.prefix + name, definitions_.size());
    if (fresh) system_.definition_names.push_back(entry->first);
    return entry->second;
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
    if (state != variable_of_.end() && coordinate_of_.contains(state->second)) {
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
    if (!statement.is_rate) add_definition(name);
  }

  [[nodiscard]] std::size_t mode_named(const Text& name) const {
    const auto found = mode_of_.find(name.text);
    if (found == mode_of_.end()) {
      refuse("{}: unknown mode '{}'{}", name.place(), excerpt(name.text),
             part_.mode_names.empty() ? "; declare it as [mode.NAME]"
                                      : suggest(name.text, part_.mode_names));
    }
    return found->second;
  }

  void add_rule(EventRule rule, const std::vector<Text>& modes) {
    if (modes.empty()) shared_events_.push_back(part_.events.size());
    for (const Text& name : modes) events_of_[mode_named(name)].insert(part_.events.size());
    part_.add_event(std::move(rule));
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
    return {Formula(when, sides[turned ? 1 : 0]), Formula(when, sides[turned ? 0 : 1]), {}, {}};
  }

  void add_event(const Event& event) {
    check_label(event.name);
    EventRule rule{draft_.prefix + event.name.text};
    ParsedEvent parsed = parse_trigger(event, rule);
    if (!event.condition.empty()) parsed.condition.emplace(event.condition, scopes_);
    parsed.assignments = parse_statements(event.set, scopes_);
    std::set<std::size_t> assigned;
    for (const Statement& assignment : parsed.assignments) {
      const auto state = variable_of_.find(assignment.name.text);
      if (state == variable_of_.end() || assignment.is_rate) {
        refuse("{}: only a state with an initial value can be set, and '{}{}' is none{}",
               assignment.name.place(), assignment.name.text, assignment.is_rate ? "'" : "",
               suggest(assignment.name.text, part_.states));
      }
      if (!assigned.insert(state->second).second)
        refuse("{}: {} is set twice", assignment.name.place(), state->first);
      rule.assigned.push_back(state->second);
    }

    if (!event.go_to.empty()) rule.go_to = mode_named(event.go_to);
    rule.stop = event.stop;
    add_rule(std::move(rule), event.in);
    events_.push_back(std::move(parsed));
  }

  // Those under its prefix, and those of outer files that their equations and outputs bring in.
  [[nodiscard]] std::map<std::string, std::size_t> constants_in_reach() const {
    const std::map<std::string, std::size_t>& all = system_.constant_named;
    std::map<std::string, std::size_t> found;
    for (auto own = all.lower_bound(draft_.prefix);
         own != all.end() && own->first.starts_with(draft_.prefix); ++own)
      found.insert(*own);
    const auto search = [&](const Formula& formula) {
      for (const std::string& name : formula.expression.names()) {
        if (const auto outer = all.find(formula.scopes.back() + name); outer != all.end())
          found.insert(*outer);
      }
    };
    std::ranges::for_each(draft_.equations, search, &Statement::formula);
    for (const auto* list : {&draft_.finals, &draft_.peaks, &draft_.troughs, &draft_.integrands})
      std::ranges::for_each(*list, search);
    return found;
  }

  [[nodiscard]] std::string name_of(const Statement& statement) const {
    return draft_.prefix + statement.name.text + (statement.is_rate ? "'" : "");
  }

  void bind_names(Lowering& names, const std::map<std::string, std::size_t>& constants) {
    Graph& graph = part_.graph;
    names.more_choices = &system_.constant_named;
    for (const auto& [name, index] : constants)
      names.bind(name, graph.input(part_.constant_variable(part_.index_of(index)), false));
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
    for (const Statement& statement : draft_.equations)
      names.define(name_of(statement), statement.formula);
    for (const auto& statements : equations_) {
      for (const Statement& statement : statements) names.modal.insert(name_of(statement));
    }
    if (mechanism_)
      names.define(draft_.prefix + "energy", [this] { return motion_->equations().energy; });
  }

  EventForm lower_event(std::size_t index, Lowering& names) {
    const ParsedEvent& event = events_[index];
    Graph& graph = part_.graph;
    EventForm form{names.lower(event.first)};
    if (event.second)
      form.guard = with_simple_roots(graph, graph.sub(form.guard, names.lower(*event.second)));
    if (part_.events[part_.contacts + index].is_timed() && graph[form.guard].moving) {
      refuse("{}: the time of an event must stay constant between events",
             event.first.source->place());
    }
    if (event.condition) form.condition = graph.truth(names.lower(*event.condition));
    for (const Statement& assignment : event.assignments)
      form.values.push_back(names.lower(assignment.formula));
    std::vector<Node> formulas = form.values;
    formulas.insert(formulas.end(), {form.guard, form.condition});
    part_.events[part_.contacts + index].reads_forces |= part_.reads_forces(formulas);
    return form;
  }

  // NOLINTBEGIN(misc-no-recursion): Lowering bounds the depth.
  Node rate(std::size_t variable) {
    if (variable == 0) return Graph::one;
    if (const auto found = coordinate_of_.find(variable); found != coordinate_of_.end()) {
      return is_velocity(variable) ? motion_->equations().accelerations[found->second]
                                   : part_.graph.input(part_.velocities[found->second], true);
    }
    const std::string name = part_.states[variable - 1] + "'";
    return free_.knows(name) ? free_.named(name) : Graph::zero;
  }
  // NOLINTEND(misc-no-recursion)

  [[nodiscard]] bool is_velocity(std::size_t variable) const {
    const auto found = coordinate_of_.find(variable);
    return found != coordinate_of_.end() && part_.velocities[found->second] == variable;
  }

  // What a formula means by a rate: in a mechanism, an acceleration includes the contact forces.
  Node stated_rate(std::size_t variable) {
    if (variable >= part_.rate_variable(0))
      refuse("{}: in a mechanism, an acceleration or a force has no derivative",
             mechanism_->lagrangian.file);
    return is_velocity(variable) ? part_.graph.input(part_.rate_variable(variable), true)
                                 : rate(variable);
  }

  Node shown_rate(std::size_t variable) {
    if (mechanism_) return stated_rate(variable);
    if (variable >= part_.rate_variable(0))
      return part_.graph.derivative(rate(variable - part_.rate_variable(0)),
                                    std::bind_front(&PartCompiler::rate, this));
    return variable == 0 ? Graph::one : part_.graph.input(part_.rate_variable(variable), true);
  }

  void add_mode(std::size_t index) {
    std::map<std::size_t, std::string> definitions = shared_definitions_;
    for (Lowering* names : {&free_, &shown_}) {
      if (!part_.mode_names.empty()) names->begin_mode(part_.mode_names[index]);
      for (const Statement& statement : equations_[index]) {
        const std::string name = name_of(statement);
        names->define_in_mode(name, statement.formula);
        if (!statement.is_rate) definitions[definitions_.at(name)] = name;
      }
    }
    if (mechanism_)
      motion_.emplace(*mechanism_, part_, free_, std::bind_front(&PartCompiler::rate, this));

    Mode& mode = part_.modes.emplace_back();
    for (std::size_t i = 1; i <= part_.states.size(); ++i) mode.rates.push_back(rate(i));
    if (motion_) mode.inertia = motion_->equations().inertia;
    std::set<std::size_t> live = std::move(events_of_[index]);
    live.insert(shared_events_.begin(), shared_events_.end());
    for (const std::size_t i : live) {
      mode.events.append(i, i < part_.contacts ? motion_->contact(mechanism_->contacts[i])
                                               : lower_event(i - part_.contacts, free_));
    }
    mode.events.grow_to(part_.events.size());
    for (const auto& [i, name] : definitions) mode.shown.append(i, shown_.named(name));
    for (std::size_t i = 0; i < draft_.finals.size(); ++i) {
      const Formula& formula = draft_.finals[i];
      const auto absent = [&](const std::string& name) {
        const std::string whole = formula.scopes.front() + name;
        return !shown_.knows(whole) && definitions_.contains(whole);
      };
      if (std::ranges::none_of(formula.expression.names(), absent))
        mode.shown.append(definitions_.size() + i, shown_.lower(formula));
    }
    mode.shown.grow_to(definitions_.size() + draft_.finals.size());
    for (const Formula& formula : draft_.integrands)
      mode.integrands.push_back(shown_.lower(formula));
    for (const Formula& formula : draft_.peaks) mode.peaks.push_back(shown_.lower(formula));
    for (const Formula& formula : draft_.troughs)
      mode.peaks.push_back(part_.graph.neg(shown_.lower(formula)));
  }

  const PartDraft& draft_;
  const std::optional<Mechanism>& mechanism_;
  CompiledModel& system_;
  std::vector<std::string> scopes_;
  Part part_;
  Lowering free_, shown_;
  std::optional<MechanismCompiler> motion_;  // Of the present mode.
  std::map<std::string, std::size_t> variable_of_, mode_of_, definitions_;
  std::map<std::size_t, std::size_t>
      coordinate_of_;  // Its number, by its variable or its velocity's.
  std::map<std::size_t, std::string> shared_definitions_;
  std::vector<std::size_t> shared_events_;
  // By mode, what it has beside those that are shared.
  std::vector<std::vector<Statement>> equations_;
  std::vector<std::set<std::size_t>> events_of_;
  std::vector<ParsedEvent> events_;
};

// Whether a rest or a clamp on the event would drive the state to which it assigns its value `i`:
// the reset adds to it in proportion to an impact, or makes a threshold follow the motion.
bool is_driven(const Part& part, Graph& graph, const EventRule& rule, const EventForm& form,
               std::size_t i, const std::set<std::size_t>& driven) {
  const std::span value(&form.values[i], 1);
  if (graph[value[0]].moving && depends_on(graph, {&form.guard, 1}, {rule.assigned[i]}))
    return true;
  if (!depends_on(graph, value, {rule.assigned[i]})) return false;
  Direction impact;
  for (const std::size_t variable : rule.assigned) {
    if (part.moving[variable]) impact[variable] = graph.input(variable, true);
    if (driven.contains(variable) && depends_on(graph, value, {variable})) return true;
  }
  return along(graph, value[0], impact) != Graph::zero;
}

// The states with no equation that may change between events all the same. The time of an event
// must not depend on one.
std::set<std::size_t> driven_states(const Part& part) {
  Graph graph = Graph::extending(part.graph);
  std::set<std::size_t> driven;
  std::vector<Node> times;
  for (std::size_t known = SIZE_MAX; std::exchange(known, driven.size()) != driven.size();) {
    for (const Mode& mode : part.modes) {
      for (const std::size_t event : mode.events.live()) {
        const EventRule& rule = part.events[event];
        const EventForm& form = *mode.events[event];
        if (rule.is_timed() && known == 0) times.push_back(form.guard);
        for (std::size_t i = 0; i < form.values.size() && !rule.is_timed(); ++i) {
          const std::size_t variable = rule.assigned[i];
          if (!part.moving[variable] && !driven.contains(variable) &&
              is_driven(part, graph, rule, form, i, driven))
            driven.insert(variable);
        }
      }
    }
  }
  for (const Node node : graph.closure(times)) {
    if (graph[node].op == Op::input) driven.erase(graph[node].a);
  }
  return driven;
}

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

void Part::add_event(EventRule rule) {
  if (rule.trigger == EventRule::contact) ++contacts;
  if (rule.trigger == EventRule::every) periodic.push_back(events.size());
  events.push_back(std::move(rule));
}

void Part::take_constants(std::vector<std::size_t> read) {
  read.insert(read.end(), initial.begin(), initial.end());
  if (initial_mode) read.push_back(*initial_mode);
  std::ranges::sort(read);
  std::ranges::unique_copy(read, std::back_inserter(constants));
  for (std::size_t& constant : initial) constant = index_of(constant);
  if (initial_mode) initial_mode = index_of(*initial_mode);
}

std::size_t Part::index_of(std::size_t constant) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(constants, constant) -
                                  constants.begin());
}

Part compile_part(const PartDraft& draft, CompiledModel& system) {
  const std::size_t definitions = system.definition_names.size();
  Part part = PartCompiler(draft, system, {}).compile();
  const std::set<std::size_t> driven = driven_states(part);
  if (driven.empty()) return part;
  system.definition_names.resize(definitions);
  return PartCompiler(draft, system, driven).compile();
}

}  // namespace carom::hybrid
