#include "models/hybrid/regime/event_program.hpp"

#include <algorithm>

namespace carom::hybrid {
namespace {

/// Notes which slot each formula is to fill, until there is a tape.
class Wishes {
 public:
  void add(Slot& slot, Node node) {
    request.values.push_back(node);
    slots_.push_back(&slot);
  }

  void add(Components& components, const Direction& direction) {
    components.assign(direction.begin(), direction.end());
    for (auto& [variable, slot] : components) add(slot, slot);
  }

  void grant(const Tape& tape) const {
    for (std::size_t i = 0; i < slots_.size(); ++i) *slots_[i] = tape.slot(request.values[i]);
  }

  Tape::Request request;

 private:
  std::vector<Slot*> slots_;
};

void add_contact(EventProgram& program, const ContactForm& form, const Part& part,
                 const std::vector<Node>& rates, Graph& graph, Wishes& wishes) {
  const auto add_axis = [&](EventProgram::Axis& slots, const ContactForm::Axis& axis) {
    wishes.add(slots.speed, axis.speed);
    wishes.add(slots.acceleration, in_time(graph, axis.speed, rates));
    wishes.add(slots.mobility, along(graph, axis.speed, axis.response));
    wishes.add(slots.gradient, axis.gradient);
    wishes.add(slots.response, axis.response);
  };
  add_axis(program.normal, form.normal);
  add_axis(program.tangent, form.tangent);
  wishes.add(program.cross_mobility, along(graph, form.normal.speed, form.tangent.response));
  wishes.add(program.restitution, form.restitution);
  wishes.add(program.friction, form.friction);
  for (const Node node : form.kinks) program.kinks.push_back({node, {}});
  for (EventProgram::Kink& kink : program.kinks) {
    Direction slopes = gradient(graph, in_time(graph, graph[kink.node].a, rates));
    std::erase_if(slopes, [&](const auto& entry) {
      return std::ranges::count(part.velocities, entry.first) == 0;
    });
    wishes.add(kink.gradient, slopes);
  }
}

}  // namespace

Direction assigned_part(Direction direction, const EventRule& rule) {
  std::erase_if(direction, [&](const auto& entry) {
    return std::ranges::count(rule.assigned, entry.first) == 0;
  });
  return direction;
}

EventProgram::EventProgram(const Part& part, std::size_t mode, std::size_t event) {
  Graph graph = part.graph;
  const EventRule& rule = part.events[event];
  const EventForm& form = *part.modes[mode].events[event];
  const Node rate = in_time(graph, form.guard, part.modes[mode].rates);
  Direction slopes = assigned_part(gradient(graph, rate), rule);
  sets_speed = !slopes.empty();
  sets_guard = !assigned_part(gradient(graph, form.guard), rule).empty();

  Wishes wishes;
  wishes.add(condition, form.condition);
  wishes.add(guard, form.guard);
  wishes.add(speed, rate);
  values.resize(form.values.size());
  speed_slopes.resize(form.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    wishes.add(values[i], form.values[i]);
    wishes.add(speed_slopes[i], slopes[rule.assigned[i]]);
    sets_moving_state = sets_moving_state || part.moving[rule.assigned[i]];
  }
  if (form.contact) add_contact(*this, *form.contact, part, part.modes[mode].rates, graph, wishes);

  const std::vector<Node> latched = switches_in(graph, wishes.request.values);
  wishes.request.latched.insert(latched.begin(), latched.end());
  tape = Tape(graph, wishes.request);
  wishes.grant(tape);
  for (const Node node : latched) switches.emplace_back(graph[node].op, tape.slot(graph[node].a));
  for (const Node node : switches_in(graph, form.values)) branches.push_back(tape.slot(node));
  for (const Node node : switches_in(graph, {&form.condition, 1}))
    condition_switches.emplace_back(node, tape.slot(node));
}

}  // namespace carom::hybrid
