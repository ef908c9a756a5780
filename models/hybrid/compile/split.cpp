#include "models/hybrid/compile/split.hpp"

#include <deque>
#include <set>
#include <utility>

#include "kernel/symbolic/groups.hpp"
#include "models/hybrid/compile/lowering.hpp"

namespace carom::hybrid {
namespace {

// With fewer, the calendar costs more than it saves.
constexpr std::size_t fewest_events_to_split = 16;
constexpr std::size_t fewest_kinks_to_split = 64;

// Calls visit(member, node) for each formula, and direct(member, direction) for each direction.
template <class Visit, class Direct>
void for_each_formula(const Part& part, Mode& mode, const Visit& visit, const Direct& direct) {
  const Members first(part);
  const auto visit_from = [&](std::size_t member, std::vector<Node>& nodes) {
    for (Node& node : nodes) visit(member++, node);
  };
  visit_from(1, mode.rates);
  visit_from(1 + part.states.size(), mode.integrands);
  visit_from(first.peaks, mode.peaks);
  for (const std::size_t i : mode.shown.live()) visit(first.shown + i, mode.shown.value(i));
  for (std::size_t i = 0; i < 2 * part.coordinates.size(); ++i)
    visit(part.coordinates[i / 2], mode.inertia.formulas[i]);
  for (std::size_t i = 0; Node & node : mode.inertia.continuous)
    visit(i < part.coordinates.size() ? part.coordinates[i++] : first.lagrangian, node);
  for (const std::size_t event : mode.events.live()) {
    const auto own = [&](Node& node) { visit(first.events + event, node); };
    auto& [guard, condition, values, contact] = mode.events.value(event);
    for (Node* node : {&guard, &condition}) own(*node);
    std::ranges::for_each(values, own);
    if (!contact) continue;
    auto& [normal, tangent, restitution, friction, kinks] = *contact;
    for (Node* node : {&normal.speed, &tangent.speed, &restitution, &friction}) own(*node);
    std::ranges::for_each(kinks, own);
    for (auto* each : {&normal.gradient, &normal.response, &tangent.gradient, &tangent.response}) {
      direct(first.events + event, *each);
      for (auto& [variable, node] : *each) own(node);
    }
  }
}

class Splitter {
 public:
  Splitter(Part& whole, CompiledModel& system)
      : whole_(whole),
        system_(system),
        first_(whole),
        groups_(whole.graph, first_.lagrangian + 1, [this](std::size_t v) { return member_of(v); }),
        places_(first_.lagrangian) {}

  /// Gives no places, and adds no parts, if the part is better left whole.
  std::vector<Place> split(Graph& joints) {
    tie_formulas();
    if (!tie_the_rest()) return {};
    groups_.settle();
    const std::size_t pieces = system_.pieces.size();
    place_members();
    for (std::size_t mode = 0; mode < whole_.modes.size(); ++mode) deal_out(mode);
    join(joints);
    // Each group has a copy of the formulas that all share, and those may be long.
    for (std::size_t nodes = 0; Part & part : parts_) {
      if ((nodes += make_compact(part)) <= most_nodes) continue;
      system_.pieces.resize(pieces);
      return {};
    }
    std::ranges::move(parts_, std::back_inserter(system_.parts));
    return places_;
  }

 private:
  [[nodiscard]] std::size_t member_of(std::size_t variable) const {
    if (variable >= whole_.force_variable(0))
      return first_.events + (variable - whole_.force_variable(0)) / 2;
    if (variable >= whole_.rate_variable(0)) return variable - whole_.rate_variable(0);
    return variable > 0 && variable < first_.events ? variable : Groups::none;
  }

  void tie_formulas() {
    std::map<std::size_t, std::vector<Node>> in_first_mode;
    std::vector<std::size_t> modes_alike(first_.lagrangian + 1);
    std::vector<std::pair<std::size_t, Node>> all;
    for (Mode& mode : whole_.modes) {
      std::map<std::size_t, std::vector<Node>> formulas;
      for_each_formula(
          whole_, mode,
          [&](std::size_t member, Node node) {
            formulas[member].push_back(all.emplace_back(member, node).second);
          },
          [&](std::size_t member, const Direction& direction) {
            for (const auto& [variable, node] : direction) groups_.tie(member, variable);
          });
      if (in_first_mode.empty()) in_first_mode = formulas;
      for (const auto& [member, nodes] : formulas)
        modes_alike[member] += nodes == in_first_mode[member] ? 1 : 0;
    }
    for (std::size_t member = 1; member < first_.lagrangian; ++member) {
      if (modes_alike[member] < whole_.modes.size()) groups_.tie(0, member);
    }
    std::vector<Node> rates, shown, lagrangians;  // NOLINT(readability-isolate-declaration)
    for (const auto& [member, node] : all) {
      if (member < first_.shown || is_modal(member)) groups_.tie_to_formula(member, node);
      if (member < first_.events) rates.push_back(node);
      if (member >= first_.shown)
        (member < first_.lagrangian ? shown : lagrangians).push_back(node);
    }
    groups_.keep_linear(lagrangians, [](Node) { return true; });
    // A slide shows a mixture of its two sides, which each group makes of its own pieces.
    const Graph& graph = whole_.graph;
    groups_.keep_linear(shown, [&, read = graph.closure(rates)](Node node) {
      return (graph.is_switch(node) || (graph[node].op == Op::input && !graph[node].moving)) &&
             std::ranges::binary_search(read, node);
    });
  }

  bool is_modal(std::size_t member) { return groups_.leader(member) == groups_.leader(0); }

  // Returns whether several groups have both states and events, or kinks. All else becomes one
  // more.
  bool tie_the_rest() {
    for (std::size_t i = 0; i < whole_.coordinates.size(); ++i)
      groups_.tie(whole_.coordinates[i], whole_.velocities[i]);
    for (std::size_t event = 0; event < whole_.events.size(); ++event) {
      const EventRule& rule = whole_.events[event];
      if (rule.go_to) groups_.tie(first_.events + event, 0);
      for (const std::size_t variable : rule.assigned) groups_.tie(first_.events + event, variable);
    }
    std::set<std::size_t> with_states, with_both;  // NOLINT(readability-isolate-declaration)
    std::set<Node> kinked;
    for (const Node node : whole_.graph.closure(whole_.modes[0].rates)) {
      const Graph::Term& term = whole_.graph[node];
      bool found = whole_.graph.is_switch(node);
      for (std::size_t i = 0; i < term.arity(); ++i)
        found = found || kinked.contains(term.operand(i));
      if (found) kinked.insert(node);
    }
    std::vector<std::size_t> rest;
    for (std::size_t member = 1; member < first_.peaks; ++member) {
      const std::size_t leader = groups_.leader(member);
      if (member <= whole_.states.size()) with_states.insert(leader);
      const bool has_kink =
          member <= whole_.states.size() && kinked.contains(whole_.modes[0].rates[member - 1]);
      if (has_kink || (member >= first_.events && with_states.contains(leader)))
        with_both.insert(leader);
    }
    for (std::size_t member = 0; member < first_.shown; ++member) {
      if (!with_both.contains(groups_.leader(member))) rest.push_back(member);
    }
    for (const std::size_t member : rest) groups_.tie(member, rest.front());
    return with_both.size() > 1;
  }

  Part& part_of(std::size_t member) { return parts_[places_[member].part - system_.parts.size()]; }

  // The mode's group is the first. It also shows what reads no state.
  Place next_shown(std::size_t group) {
    if (group == Groups::none) group = 0;
    const std::size_t index = parts_[group].modes.front().shown.size();
    for (Mode& mode : parts_[group].modes) mode.shown.grow_to(index + 1);
    return {system_.parts.size() + group, index};
  }

  void place_members() {
    for (std::size_t member = 0; member < first_.shown; ++member) {
      const std::size_t group = groups_.of_member(member);
      if (group == parts_.size()) {
        parts_.push_back({.prefix = whole_.prefix, .moving = {true}});
        parts_.back().modes.resize(group == 0 ? whole_.modes.size() : 1);
      }
      Part& part = parts_[group];
      places_[member].part = system_.parts.size() + group;
      if (member >= first_.events && member < first_.peaks) {
        places_[member].index = part.events.size();
        EventRule rule = whole_.events[member - first_.events];
        for (std::size_t& variable : rule.assigned) variable = places_[variable].index;
        part.add_event(std::move(rule));
      } else if (member > 0 && member < first_.events) {
        places_[member].index = part.moving.size();
        part.moving.push_back(whole_.moving[member]);
        if (member > whole_.states.size()) continue;
        part.states.push_back(whole_.states[member - 1]);
        part.initial.push_back(whole_.constants[whole_.initial[member - 1]]);
      }
    }
    parts_[0].mode_names = whole_.mode_names;
    if (whole_.initial_mode) parts_[0].initial_mode = whole_.constants[*whole_.initial_mode];
    for (std::size_t i = 0; i < whole_.coordinates.size(); ++i) {
      Part& part = part_of(whole_.coordinates[i]);
      part.coordinates.push_back(places_[whole_.coordinates[i]].index);
      part.velocities.push_back(places_[whole_.velocities[i]].index);
    }
    for (std::size_t member = first_.shown; member < first_.lagrangian; ++member) {
      const std::size_t group =
          is_modal(member) ? 0 : groups_.of_formula(*whole_.modes[0].shown[member - first_.shown]);
      places_[member] = group == Groups::several ? Place{Place::joint} : next_shown(group);
    }
  }

  // The formulas stay nodes of the whole graph for now.
  void deal_out(std::size_t index) {
    const Mode& whole = whole_.modes[index];
    Mode unused;  // Takes what a group has from the first mode already.
    const auto mode_of = [&](std::size_t member) -> Mode& {
      const bool is_new =
          places_[member].part != Place::joint && index < part_of(member).modes.size();
      return is_new ? part_of(member).modes[index] : unused;
    };
    for (std::size_t i = 1; const Node node : whole.rates) mode_of(i++).rates.push_back(node);
    for (std::size_t i = 1 + whole.rates.size(); const Node node : whole.integrands)
      mode_of(i++).integrands.push_back(node);
    for (std::size_t i = first_.peaks; const Node node : whole.peaks) {
      if (&mode_of(i) != &unused) places_[i].index = mode_of(i).peaks.size();
      mode_of(i++).peaks.push_back(node);
    }
    for (const std::size_t i : whole.shown.live())
      mode_of(first_.shown + i).shown.append(places_[first_.shown + i].index, *whole.shown[i]);
    for (const std::size_t i : whole.events.live())
      mode_of(first_.events + i).events.append(places_[first_.events + i].index, *whole.events[i]);
    const auto& [tape, place, formulas, rows, continuous] = whole.inertia;
    for (std::size_t i = 0; i < whole_.coordinates.size(); ++i) {
      Inertia& inertia = mode_of(whole_.coordinates[i]).inertia;
      inertia.place = place;
      inertia.formulas.insert(inertia.formulas.end(), {formulas[2 * i], formulas[2 * i + 1]});
      if (!continuous.empty()) inertia.continuous.push_back(continuous[i]);
    }
    if (continuous.empty()) return;
    auto lagrangians = groups_.shares_of(continuous.back());
    for (std::size_t group = 0; group < (index == 0 ? parts_.size() : 1); ++group) {
      std::vector<Node>& own = parts_[group].modes[index].inertia.continuous;
      own.push_back(lagrangians[group]);
      if (parts_[group].coordinates.empty() || switches_in(whole_.graph, own).empty()) own.clear();
    }
  }

  void join(Graph& joints) {
    std::vector<Node> formulas;
    for (std::size_t member = first_.shown; member < first_.lagrangian; ++member) {
      if (places_[member].part == Place::joint)
        formulas.push_back(*whole_.modes[0].shown[member - first_.shown]);
    }
    formulas = joints.copy(whole_.graph, formulas, [&](Node node) -> std::optional<Node> {
      if (groups_.of_formula(node) == Groups::several) return std::nullopt;
      const Place piece = system_.pieces.emplace_back(next_shown(groups_.of_formula(node)));
      for (Mode& mode : parts_[piece.part - system_.parts.size()].modes)
        mode.shown.append(piece.index, node);
      return joints.input(system_.pieces.size() - 1, false);
    });
    for (std::size_t next = 0; Place & place : places_) {
      if (place.part == Place::joint) place.index = formulas[next++];
    }
  }

  // Gives a group its own graph and variables, and returns the size of that graph.
  std::size_t make_compact(Part& part) {
    std::vector<Node> formulas;
    for (Mode& mode : part.modes) {
      mode.events.grow_to(part.events.size());
      for_each_formula(
          part, mode, [&](std::size_t, Node node) { formulas.push_back(node); },
          [&](std::size_t, Direction& direction) {
            for (const auto& [variable, node] : std::exchange(direction, {}))
              direction[places_[variable].index] = node;
          });
    }
    const auto constant_of = [&](std::size_t v) { return whole_.constants[v - first_.events]; };
    std::vector<std::size_t> constants;
    for (const Node node : whole_.graph.closure(formulas)) {
      const Graph::Term& term = whole_.graph[node];
      if (term.op == Op::input && term.a > 0 && member_of(term.a) == Groups::none)
        constants.push_back(constant_of(term.a));
    }
    part.take_constants(std::move(constants));
    const auto own_variable = [&](std::size_t v) {
      if (v < first_.events) return places_[v].index;
      if (v < whole_.rate_variable(0)) return part.constant_variable(part.index_of(constant_of(v)));
      const std::size_t index = places_[member_of(v)].index;
      if (v < whole_.force_variable(0)) return part.rate_variable(index);
      return part.force_variable(index) + (v - whole_.force_variable(0)) % 2;
    };
    formulas = part.graph.copy(whole_.graph, formulas, [&](Node node) -> std::optional<Node> {
      const Graph::Term& term = whole_.graph[node];
      if (term.op != Op::input) return std::nullopt;
      return part.graph.input(own_variable(term.a), term.moving);
    });
    for (std::size_t next = 0; Mode & mode : part.modes) {
      for_each_formula(
          part, mode, [&](std::size_t, Node& node) { node = formulas[next++]; },
          [](std::size_t, Direction&) {});
      if (!part.coordinates.empty()) mode.inertia.compile(part.graph);
    }
    return part.graph.size();
  }

  Part& whole_;
  CompiledModel& system_;
  Members first_;
  Groups groups_;
  std::vector<Place> places_;
  std::deque<Part> parts_;
};

}  // namespace

std::vector<Place> add_in_groups(Part whole, CompiledModel& system, Graph& joints) {
  std::vector<Place> places;
  if (whole.events.size() >= fewest_events_to_split ||
      switches_in(whole.graph, whole.modes[0].rates).size() >= fewest_kinks_to_split)
    places = Splitter(whole, system).split(joints);
  if (!places.empty()) return places;
  const Members first(whole);
  for (const std::size_t end : {first.events, first.peaks, first.shown, first.lagrangian}) {
    for (std::size_t index = 0; places.size() < end; ++index)
      places.push_back({system.parts.size(), index});
  }
  system.parts.push_back(std::move(whole));
  return places;
}

}  // namespace carom::hybrid
