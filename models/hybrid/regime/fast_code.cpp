#include "models/hybrid/regime/fast_code.hpp"

#include <algorithm>

#include "models/hybrid/regime/regime.hpp"

namespace carom::hybrid {
namespace {

// Calls `visit` with each node or slot of an action.
template <class Visit>
void for_each_slot(FastCode::Action& action, const Visit& visit) {
  visit(action.condition);
  for (FastCode::Assignment& assignment : action.assignments) visit(assignment.value);
  if (!action.impact) return;
  auto& [speed, mobility, restitution, friction, response] = *action.impact;
  for (Slot* slot : {&speed.normal, &speed.tangent, &mobility.normal, &mobility.cross,
                     &mobility.tangent, &restitution, &friction})
    visit(*slot);
  for (Components* components : {&response.normal, &response.tangent}) {
    for (auto& [variable, component] : *components) visit(component);
  }
}

std::vector<FastCode::Action*> actions_in(FastCode& code) {
  std::vector<FastCode::Action*> actions;
  for (auto* list : {&code.actions, &code.periodic}) {
    for (std::optional<FastCode::Action>& action : *list) {
      if (action) actions.push_back(&*action);
    }
  }
  return actions;
}

// Plain instants need times and periods that no event can change.
bool has_fixed_schedule(const Part& part) {
  for (std::size_t event = 0; event < part.events.size(); ++event) {
    if (!part.events[event].is_timed()) continue;
    const std::optional<EventForm>& first = part.modes.front().events[event];
    const auto differs = [&](const Mode& mode) {
      return !mode.events[event] || mode.events[event]->guard != first->guard;
    };
    if (!first || std::ranges::any_of(part.modes, differs)) return false;
    const auto is_state = [&](Node node) {
      return part.graph[node].op == Op::input && part.graph[node].a < part.moving.size();
    };
    if (std::ranges::any_of(part.graph.closure({&first->guard, 1}), is_state)) return false;
  }
  return true;
}

FastCode::Impact impact_of(const ContactForm& form, Graph& graph) {
  const auto& [normal, tangent] = std::tie(form.normal, form.tangent);
  const Node own = along(graph, normal.speed, normal.response);
  const Node cross = along(graph, normal.speed, tangent.response);
  return {{normal.speed, tangent.speed},
          {own, cross, along(graph, tangent.speed, tangent.response)},
          form.restitution,
          form.friction,
          {{normal.response.begin(), normal.response.end()},
           {tangent.response.begin(), tangent.response.end()}}};
}

std::optional<FastCode::Action> action_of(const Part& part, const Mode& mode, std::size_t event,
                                          Node speed, Graph& graph) {
  const EventRule& rule = part.events[event];
  const EventForm& form = *mode.events[event];
  FastCode::Action action{form.condition};
  if (form.contact) {
    action.impact = impact_of(*form.contact, graph);
    action.sets_speed = true;
    return action;
  }
  // An event that may move a gap needs the contacts to see it before and after.
  const auto moves_a_gap = [&](const std::optional<EventForm>& other) {
    return other && other->contact && depends_on(graph, {&other->guard, 1}, rule.assigned);
  };
  if (rule.reads_forces ||
      (part.contacts > 0 && (rule.go_to || std::ranges::any_of(mode.events, moves_a_gap))))
    return std::nullopt;
  const Direction slopes = assigned_part(gradient(graph, speed), rule);
  for (std::size_t i = 0; i < rule.assigned.size(); ++i)
    action.assignments.push_back(
        {rule.assigned[i], form.values[i], slopes.contains(rule.assigned[i])});
  action.sets_speed = !slopes.empty();
  action.sets_guard = !assigned_part(gradient(graph, form.guard), rule).empty();
  return action;
}

Routine routine_for(const Tape& tape, const std::vector<Slot>& slots,
                    const std::unordered_set<Slot>& with_errors) {
  Routine routine{tape.code_for(slots, true), tape.code_for(slots, false)};
  std::erase_if(routine.errors, [&](const Tape::Instruction& instruction) {
    return with_errors.contains(instruction.out);
  });
  return routine;
}

// Adds all that changes to `changed`.
Refresh refresh_after(std::unordered_set<Slot>& changed, const Regime& regime) {
  Refresh refresh;
  for (const auto* inputs : {&regime.tape.steady_inputs, &regime.tape.moving_inputs})
    std::ranges::copy_if(*inputs, std::back_inserter(refresh.inputs),
                         [&](const Tape::Input& input) { return changed.contains(input.slot); });
  refresh.steady = Tape::affected(regime.tape.steady, changed);
  refresh.moving = Tape::affected(regime.tape.moving, changed);
  refresh.errors = Tape::affected(regime.guard_code, changed);
  return refresh;
}

}  // namespace

std::optional<FastCode> draft_fast_code(const Part& part, std::size_t mode, const Regime& regime,
                                        const std::vector<Node>& rates, Graph& graph,
                                        Tape::Request& request) {
  // Each routine may be as long as the graph.
  constexpr std::size_t most_code = 20'000'000;
  if (!regime.continuous.empty() || graph.size() * regime.guards.size() > most_code ||
      !has_fixed_schedule(part))
    return std::nullopt;
  FastCode code;
  code.has_timers = std::ranges::any_of(part.events, &EventRule::is_timed);
  for (const Guard& guard : regime.guards) {
    const Node speed = request.occasional.emplace_back(in_time(graph, guard.slot, rates));
    code.speeds.push_back({speed});
    auto& action = code.actions.emplace_back();
    if (guard.kind == Guard::event)
      action = action_of(part, part.modes[mode], guard.owner, speed, graph);
  }
  for (const std::size_t event : part.periodic)
    code.periodic.push_back(action_of(part, part.modes[mode], event, Graph::zero, graph));
  for (FastCode::Action* action : actions_in(code))
    for_each_slot(*action, [&](Node node) { request.occasional.push_back(node); });
  return code;
}

void complete_fast_code(FastCode& code, const Regime& regime) {
  const Tape& tape = regime.tape;
  std::unordered_set<Slot> with_errors;
  for (const Tape::Instruction& instruction : regime.guard_code)
    with_errors.insert(instruction.out);
  for (FastCode::Speed& speed : code.speeds) {
    speed.slot = tape.slot(speed.slot);
    speed.routine = routine_for(tape, {speed.slot}, with_errors);
  }
  std::unordered_set<std::size_t> assigned;
  for (FastCode::Action* action : actions_in(code)) {
    std::vector<Slot> slots;
    for_each_slot(*action, [&](Slot& node) { slots.push_back(node = tape.slot(node)); });
    action->routine = routine_for(tape, slots, with_errors);
    std::ranges::copy_if(action->routine.values, std::back_inserter(action->switches),
                         [](const Tape::Instruction& instruction) {
                           return instruction.op == Op::side || instruction.op == Op::floor;
                         });
    for (const FastCode::Assignment& assignment : action->assignments)
      assigned.insert(assignment.variable);
    if (!action->impact) continue;
    if (action->switches.empty()) action->routine.errors.clear();
    for (const Components* response :
         {&action->impact->response.normal, &action->impact->response.tangent}) {
      for (const auto& [variable, component] : *response) assigned.insert(variable);
    }
  }
  std::unordered_set<Slot> changed;
  for (const Node latch : tape.latches) changed.insert(tape.slot(latch));
  code.after_switch = refresh_after(changed, regime);
  static_cast<void>(Tape::affected(tape.occasional, changed));
  for (FastCode::Speed& speed : code.speeds) speed.has_switches = changed.contains(speed.slot);
  changed.clear();
  for (const auto* inputs : {&tape.steady_inputs, &tape.moving_inputs}) {
    for (const auto& [slot, variable] : *inputs) {
      if (assigned.contains(variable)) changed.insert(slot);
    }
  }
  code.after_reset = refresh_after(changed, regime);
}

}  // namespace carom::hybrid
