#include "models/hybrid/compile/mechanism.hpp"

#include <algorithm>
#include <set>

#include "models/input/error.hpp"

namespace carom::hybrid {

std::vector<Text> states_of(const Mechanism& mechanism) {
  const std::size_t size = mechanism.coordinates.size();
  if (size == 0 || size > most_coordinates || size != mechanism.velocities.size()) {
    refuse("{}: a mechanism needs 1 to {} coordinates and a velocity for each, and has {} and {}",
           (size > 0 ? mechanism.coordinates.front() : mechanism.lagrangian).place(),
           most_coordinates, size, mechanism.velocities.size());
  }
  std::vector<Text> states = mechanism.coordinates;
  states.insert(states.end(), mechanism.velocities.begin(), mechanism.velocities.end());
  std::set<std::string> seen;
  for (const Text& name : states) {
    check_name(name);
    if (!seen.insert(name.text).second)
      refuse("{}: the name '{}' is used twice", name.place(), name.text);
  }
  return states;
}

Node MechanismCompiler::lower(const Text& text) {
  const Node node = names_.lower(Formula(text, {part_.prefix}));
  check_free_of_forces({&node, 1}, text);
  return node;
}

void MechanismCompiler::check_free_of_forces(std::span<const Node> formulas,
                                             const Text& source) const {
  if (part_.reads_forces(formulas))
    refuse("{}: this uses an acceleration or a contact's force, which are derived from it",
           source.place());
}

const Lagrange& MechanismCompiler::equations() {
  if (equations_) return *equations_;
  if (deriving_ != nullptr) {
    refuse("{}: this uses the energy, which is derived from it", deriving_->place());
  }
  std::vector<std::string> coordinates;
  std::map<std::string, std::size_t> index_of;
  for (const Text& name : mechanism_.coordinates)
    index_of.emplace(coordinates.emplace_back(name.text), index_of.size());
  std::vector<Node> forces(coordinates.size(), Graph::zero);
  for (const auto& [name, text] : mechanism_.forces) {
    if (!index_of.contains(name.text))
      refuse("{}: a force acts on a coordinate, and '{}' is none{}", name.place(),
             excerpt(name.text), suggest(name.text, coordinates));
    deriving_ = &text;
    forces[index_of[name.text]] = lower(text);
  }
  deriving_ = &mechanism_.lagrangian;
  Lagrange derived(part_, lower(mechanism_.lagrangian), forces, rate_of_, mechanism_.lagrangian);
  check_free_of_forces(derived.accelerations, mechanism_.lagrangian);
  return equations_.emplace(std::move(derived));
}

EventForm MechanismCompiler::contact(const Contact& contact) {
  Graph& graph = part_.graph;
  const std::string& name = contact.name.text;
  if (!equations().is_quadratic()) {
    refuse("{}: with contacts, the Lagrangian must be quadratic in the velocities",
           mechanism_.lagrangian.place());
  }
  if (contact.gap.empty()) refuse("{}: the contact {} needs a gap", contact.name.place(), name);
  const Formula gap(contact.gap, {part_.prefix});
  const Operation last = gap.expression.postfix().back().operation;
  if (last >= Operation::less && last <= Operation::negation)
    refuse("{}: a gap is a distance, such as y - r, and not a condition", contact.gap.place());
  EventForm result{lower(contact.gap)};
  if (equations().reads_velocity({&result.guard, 1}))
    refuse("{}: the gap of {} must not depend on a velocity", contact.gap.place(), name);
  if (!contact.condition.empty()) result.condition = graph.truth(lower(contact.condition));

  ContactForm& form = result.contact.emplace();
  form.normal = equations().axis(graph.derivative(result.guard, rate_of_));
  if (form.normal.gradient.empty())
    refuse("{}: the gap of {} does not change with any coordinate", contact.gap.place(), name);
  check_free_of_forces({&form.normal.speed, 1}, contact.gap);
  form.kinks = switches_in(graph, {&result.guard, 1});
  if (!contact.restitution.empty()) {
    names_.bind(part_.prefix + "speed", graph.neg(form.normal.speed));
    form.restitution = lower(contact.restitution);
    names_.forbid(part_.prefix + "speed", "is known in a contact's restitution alone");
  }
  if (!contact.friction.empty() || !contact.slip.empty()) add_friction(contact, form);
  return result;
}

void MechanismCompiler::add_friction(const Contact& contact, ContactForm& form) {
  const std::string& name = contact.name.text;
  if (contact.slip.empty()) {
    refuse(
        "{}: the contact {} has friction but no slip; give its tangential velocity, as in slip = "
        "\"vx + r*w\"",
        contact.friction.place(), name);
  }
  form.tangent = equations().axis(lower(contact.slip));
  std::vector<Node> slopes;
  for (const auto& [velocity, slope] : form.tangent.gradient) slopes.push_back(slope);
  if (slopes.empty() || equations().reads_velocity(slopes)) {
    refuse("{}: the slip of {} must be a signed velocity, linear in those of the mechanism",
           contact.slip.place(), name);
  }
  if (contact.friction.empty()) {
    form.tangent = {};
  } else {
    form.friction = lower(contact.friction);
  }
}

}  // namespace carom::hybrid
