#include "models/hybrid/regime/event_program.hpp"

#include <algorithm>
#include <set>

namespace carom::hybrid {
namespace {

// The switches that make a value jump, as in floor, sign and atan2. One that is compared, or that
// the condition has, is left out: in a comparison, numbers within rounding of each other are equal.
std::set<Node> jumps_in(const Graph& graph, const EventForm& form) {
  std::set<Node> jumps;
  std::vector<Node> compared{form.condition};
  for (const Node node : graph.closure(form.values)) {
    const Graph::Term& term = graph[node];
    if (graph.is_switch(node)) jumps.insert(node);
    if (term.op == Op::positive || (term.op == Op::mul && term.a == term.b && !term.moving))
      compared.push_back(term.a);
  }
  // A comparison's own switch comes after those inside its operands.
  for (const Node comparison : compared) {
    const std::vector<Node> inner = switches_in(graph, {&comparison, 1});
    for (const Node node : inner) {
      if (comparison == form.condition || node == inner.back()) jumps.erase(node);
    }
  }
  return jumps;
}

}  // namespace

EventProgram::EventProgram(const Part& part, std::size_t mode, std::size_t event,
                           const Surface& surface, Graph&& graph)
    : transition(part, mode, event, graph, surface) {
  const std::vector<Node>& rates = part.modes[mode].rates;
  const EventForm& form = *part.modes[mode].events[event];
  // Each of these has its node until there is a tape.
  std::vector<Slot*> slots = transition.slots();
  const auto add = [&](Components& components, const Direction& direction) {
    components.assign(direction.begin(), direction.end());
    for (auto& [variable, slot] : components) slots.push_back(&slot);
  };
  const Slopes slopes(graph, transition.guard, part.modes[mode], part.events[event]);
  slots.push_back(&(speed = slopes.speed));
  add(guard_slopes, slopes.of_surface);
  add(speed_slopes, slopes.of_speed);
  if (!form.values.empty()) add(gradient, hybrid::gradient(graph, transition.guard));
  if (surface.laplacians > 0)
    slots.push_back(&(normal.acceleration = in_time(graph, speed, rates)));
  if (form.contact) {
    for (const auto& [axis, source] :
         {std::pair{&normal, &form.contact->normal}, {&tangent, &form.contact->tangent}}) {
      slots.push_back(&(axis->acceleration = in_time(graph, source->speed, rates)));
      add(axis->gradient, source->gradient);
    }
    for (const Node node : form.contact->kinks) kinks.push_back({node, {}});
  }
  for (Kink& kink : kinks) {
    Direction across = hybrid::gradient(graph, in_time(graph, graph[kink.node].a, rates));
    std::erase_if(across, [&](const auto& entry) {
      return std::ranges::count(part.velocities, entry.first) == 0;
    });
    add(kink.gradient, across);
  }

  std::map<Node, Slot> drifts;
  for (const Node node : jumps_in(graph, form))
    slots.push_back(&(drifts[node] = in_time(graph, graph[node].a, rates)));

  Tape::Request request;
  for (const Slot* node : slots) request.values.push_back(*node);
  const std::vector<Node> latched = switches_in(graph, request.values);
  request.latched.insert(latched.begin(), latched.end());
  tape = Tape(graph, request);
  for (Slot* node : slots) *node = tape.slot(*node);
  for (const Node node : latched) {
    switches.push_back({graph[node].op, tape.slot(graph[node].a)});
    if (drifts.contains(node)) switches.back().drift = drifts.at(node);
  }
  for (const Node node : switches_in(graph, form.values)) branches.push_back(tape.slot(node));
  for (const Node node : switches_in(graph, {&form.condition, 1}))
    condition_switches.emplace_back(node, tape.slot(node));
}

}  // namespace carom::hybrid
