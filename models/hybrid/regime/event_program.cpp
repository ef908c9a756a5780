#include "models/hybrid/regime/event_program.hpp"

#include <algorithm>

namespace carom::hybrid {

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

  Tape::Request request;
  for (const Slot* node : slots) request.values.push_back(*node);
  const std::vector<Node> latched = switches_in(graph, request.values);
  request.latched.insert(latched.begin(), latched.end());
  tape = Tape(graph, request);
  for (Slot* node : slots) *node = tape.slot(*node);
  for (const Node node : latched) switches.emplace_back(graph[node].op, tape.slot(graph[node].a));
  for (const Node node : switches_in(graph, form.values)) branches.push_back(tape.slot(node));
  for (const Node node : switches_in(graph, {&form.condition, 1}))
    condition_switches.emplace_back(node, tape.slot(node));
}

}  // namespace carom::hybrid
