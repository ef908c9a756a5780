#include "models/hybrid/regime/transition.hpp"

namespace carom::hybrid {

Node Surface::formula(Graph& graph, Node guard) const {
  if (kink) guard = graph.mul(graph.whole(sign), graph.sub(graph[*kink].a, graph.whole(level)));
  for (unsigned i = 0; i < laplacians; ++i) {
    for (const auto& [variable, slope] : gradient(graph, std::exchange(guard, Graph::zero)))
      guard = graph.add(guard, along(graph, slope, {{variable, Graph::one}}));
  }
  return guard;
}

Slopes::Slopes(Graph& graph, Node surface, const Mode& mode, const EventRule& rule)
    : speed(in_time(graph, surface, mode.rates)) {
  const Direction position = gradient(graph, surface);
  const Direction velocity = gradient(graph, speed);
  for (const std::size_t variable : rule.assigned) {
    if (position.contains(variable)) {
      of_surface[variable] = position.at(variable);
    } else if (velocity.contains(variable)) {
      of_speed[variable] = velocity.at(variable);
    }
  }
}

Transition::Transition(const Part& part, std::size_t mode, std::size_t index, Graph& graph,
                       const Surface& surface)
    : event(index) {
  const EventRule& rule = part.events[event];
  const EventForm& form = *part.modes[mode].events[event];
  guard = surface.formula(graph, form.guard);
  condition = form.condition;
  if (form.contact) {
    const auto& [normal, tangent, restitution, friction, kinks] = *form.contact;
    const Node own = along(graph, normal.speed, normal.response);
    const Node cross = along(graph, normal.speed, tangent.response);
    impact = {{normal.speed, tangent.speed},
              {own, cross, along(graph, tangent.speed, tangent.response)},
              restitution,
              friction,
              {{normal.response.begin(), normal.response.end()},
               {tangent.response.begin(), tangent.response.end()}}};
  }
  const Slopes slopes(graph, guard, part.modes[mode], rule);
  for (std::size_t i = 0; i < rule.assigned.size(); ++i)
    assignments.push_back(
        {rule.assigned[i], form.values[i], slopes.of_speed.contains(rule.assigned[i])});
  sets_speed = impact || !slopes.of_speed.empty();
  sets_guard = !slopes.of_surface.empty();
}

std::vector<Slot*> Transition::slots() {
  std::vector<Slot*> all{&guard, &condition};
  for (Assignment& assignment : assignments) all.push_back(&assignment.value);
  if (!impact) return all;
  auto& [speed, mobility, restitution, friction, response] = *impact;
  all.insert(all.end(), {&speed.normal, &speed.tangent, &mobility.normal, &mobility.cross,
                         &mobility.tangent, &restitution, &friction});
  for (Components* components : {&response.normal, &response.tangent}) {
    for (auto& [variable, component] : *components) all.push_back(&component);
  }
  return all;
}

std::vector<std::size_t> Transition::variables() const {
  std::vector<std::size_t> all;
  for (const Assignment& assignment : assignments) all.push_back(assignment.variable);
  if (!impact) return all;
  for (const Components* components : {&impact->response.normal, &impact->response.tangent}) {
    for (const auto& [variable, component] : *components) all.push_back(variable);
  }
  return all;
}

}  // namespace carom::hybrid
