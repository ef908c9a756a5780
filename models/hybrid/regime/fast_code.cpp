#include "models/hybrid/regime/fast_code.hpp"

#include <algorithm>

#include "models/hybrid/regime/part_code.hpp"

namespace carom::hybrid {
namespace {

std::vector<FastCode::Action*> actions_in(FastCode& code) {
  std::vector<FastCode::Action*> actions;
  for (auto* list : {&code.actions, &code.periodic}) {
    for (std::optional<FastCode::Action>& action : *list) {
      if (action) actions.push_back(&*action);
    }
  }
  return actions;
}

std::optional<FastCode::Action> action_of(const Part& part, std::size_t mode, std::size_t event,
                                          Graph& graph) {
  const EventRule& rule = part.events[event];
  // An event that may move a gap needs the contacts to see it before and after.
  const auto moves_a_gap = [&](const std::optional<EventForm>& other) {
    return other && other->contact && depends_on(graph, {&other->guard, 1}, rule.assigned);
  };
  if (rule.reads_forces ||
      (event >= part.contacts && part.contacts > 0 &&
       (rule.go_to || std::ranges::any_of(part.modes[mode].events, moves_a_gap))))
    return std::nullopt;
  return FastCode::Action{Transition(part, mode, event, graph)};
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

std::optional<FastCode> draft_fast_code(const PartCode& source, std::size_t mode,
                                        const Regime& regime, const std::vector<Node>& rates,
                                        Graph& graph, Tape::Request& request) {
  // Each routine may be as long as the graph.
  constexpr std::size_t most_code = 20'000'000;
  if (!regime.continuous.empty() || graph.size() * regime.guards.size() > most_code)
    return std::nullopt;
  const Part& part = source.part;
  FastCode code;
  code.has_timers = source.has_timers;
  for (const Guard& guard : regime.guards) {
    const Node speed = request.occasional.emplace_back(in_time(graph, guard.slot, rates));
    code.speeds.push_back({speed});
    auto& action = code.actions.emplace_back();
    if (guard.kind == Guard::event) action = action_of(part, mode, guard.owner, graph);
  }
  for (const std::size_t event : part.periodic)
    code.periodic.push_back(action_of(part, mode, event, graph));
  for (FastCode::Action* action : actions_in(code)) {
    for (const Slot* node : action->transition.slots()) request.occasional.push_back(*node);
  }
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
    for (Slot* node : action->transition.slots()) slots.push_back(*node = tape.slot(*node));
    action->routine = routine_for(tape, slots, with_errors);
    std::ranges::copy_if(action->routine.values, std::back_inserter(action->switches),
                         [](const Tape::Instruction& instruction) {
                           return instruction.op == Op::side || instruction.op == Op::floor;
                         });
    for (const std::size_t variable : action->transition.variables()) assigned.insert(variable);
    if (action->transition.impact && action->switches.empty()) action->routine.errors.clear();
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
