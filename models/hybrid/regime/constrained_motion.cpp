#include "models/hybrid/regime/constrained_motion.hpp"

#include <algorithm>

#include "kernel/symbolic/elimination.hpp"

namespace carom::hybrid {

ConstrainedMotion::ConstrainedMotion(const Part& part, const RegimeKey& key, Graph& graph)
    : rates(part.modes[key.mode].rates),
      part_(part),
      key_(key),
      mode_(part.modes[key.mode]),
      graph_(graph) {
  for (const Constraint& constraint : key_.constraints)
    all.push_back(constraint.kind == Constraint::contact ? contact_of(constraint)
                                                         : constraint_of(constraint));
  for (std::size_t k = 0; k < key_.constraints.size(); ++k) {
    const ContactForm::Axis tangent = all[k].tangent;
    if (key_.constraints[k].grip == Grip::stuck)
      all.push_back({tangent.speed, tangent.speed, tangent.response});
  }
  add_rests_to_slides();
  add_forces();
  name_forces();
}

// In a corner of its gap, a contact is held on faces other than the one that the switches select.
ConstraintForm ConstrainedMotion::contact_of(const Constraint& constraint) {
  const EventForm& event =
      *part_.modes[key_.mode_of(part_, constraint.owner)].events[constraint.owner];
  const ContactForm& form = *event.contact;
  std::unordered_map<Node, Node> levels;
  for (std::size_t i = 0; i < constraint.branches.size(); ++i) {
    levels[form.kinks[i]] = graph_.add(form.kinks[i], graph_.whole(constraint.branches[i]));
    if (constraint.branches[i] != 0 && !constraint.only_watches()) frozen.insert(form.kinks[i]);
  }
  const auto on_face = [&](Node node) {
    return levels.empty() ? node : graph_.substitute({&node, 1}, levels).front();
  };
  ConstraintForm result{on_face(event.guard), on_face(form.normal.speed)};
  result.friction = on_face(form.friction);
  result.tangent.speed = on_face(form.tangent.speed);
  result.drag_ratio = graph_.mul(graph_.whole(-slip_sign(constraint.grip)), result.friction);
  for (const auto& [velocity, component] : form.normal.response) {
    const auto index = static_cast<std::size_t>(std::ranges::find(part_.velocities, velocity) -
                                                part_.velocities.begin());
    result.shift[part_.coordinates[index]] = result.direction[velocity] = on_face(component);
  }
  for (const auto& [velocity, component] : form.tangent.response)
    result.drag[velocity] =
        graph_.mul(result.drag_ratio, result.tangent.response[velocity] = on_face(component));
  return result;
}

ConstraintForm ConstrainedMotion::constraint_of(const Constraint& constraint) {
  ConstraintForm result;
  if (constraint.kind == Constraint::switch_slide) {
    const auto node = static_cast<Node>(constraint.owner);
    const Graph::Term term = graph_[node];
    result.gap = term.op == Op::side ? term.a : graph_.sub(term.a, node);
    result.other_side[node] =
        term.op == Op::side ? graph_.neg(Graph::one) : graph_.sub(node, Graph::one);
  } else {
    const Node guard = constraint.surface.formula(graph_, mode_.events[constraint.owner]->guard);
    result.gap = constraint.side > 0 ? guard : graph_.neg(guard);
  }
  for (const std::size_t state : constraint.other_states)
    result.other_side[graph_.input(state, false)] =
        graph_.input(part_.other_side_variable(state), false);
  if (constraint.is_slide()) {
    const std::vector<Node> other =
        graph_.substitute(other_mode(constraint).rates, result.other_side);
    for (std::size_t i = 0; i < other.size(); ++i) {
      if (other[i] != mode_.rates[i])
        result.direction[i + 1] = graph_.sub(other[i], mode_.rates[i]);
    }
  } else {
    result.direction = jump_of_reset(constraint, result.gap);
  }
  // Both sides of a slide may leave the gap's rate alone, although a last tiny speed hides that.
  const bool acts_on_rate =
      constraint.order > 1 ||
      (!result.direction.empty() && along(graph_, result.gap, result.direction) == Graph::zero);
  result.level = acts_on_rate ? in_time(graph_, result.gap, mode_.rates) : result.gap;
  if (acts_on_rate) result.shift = gradient(graph_, result.gap);
  return result;
}

const Mode& ConstrainedMotion::other_mode(const Constraint& constraint) const {
  return constraint.kind == Constraint::event_slide ? part_.modes[constraint.other_mode] : mode_;
}

// How the reset's jump grows with the speed of approach, or in a clamp with the depth.
Direction ConstrainedMotion::jump_of_reset(const Constraint& constraint, Node gap) {
  const EventRule& rule = part_.events[constraint.owner];
  const std::vector<Node>& values = mode_.events[constraint.owner]->values;
  const Slopes slopes(graph_, gap, mode_, rule);
  const Direction& approach =
      constraint.kind == Constraint::rest ? slopes.of_speed : slopes.of_surface;
  // A switch on the approach itself, as in abs(v), keeps the level that it has on the way in. One
  // that reads other states follows them.
  const std::vector<Node> own = graph_.closure(std::array{gap, slopes.speed});
  const auto is_foreign = [&](Node node) {
    return graph_[node].op == Op::input && graph_[node].moving &&
           !std::ranges::binary_search(own, node);
  };
  std::unordered_map<Node, Node> taken;
  auto branch = constraint.branches.begin();
  for (const Node node : switches_in(graph_, values)) {
    const Node level = graph_.whole(*branch++);
    if (std::ranges::none_of(graph_.closure({&node, 1}), is_foreign)) taken[node] = level;
  }
  const std::vector<Node> smooth = graph_.substitute(values, taken);
  Direction jump;
  for (std::size_t i = 0; i < smooth.size(); ++i) {
    const std::size_t variable = rule.assigned[i];
    if (!part_.moving[variable]) continue;
    Node component = along(graph_, graph_.sub(smooth[i], graph_.input(variable, true)), approach);
    // Jumps add up only in a state that the reset otherwise leaves as it is.
    const Node kept = along(graph_, smooth[i], {{variable, Graph::one}});
    if (!approach.contains(variable) && !graph_[kept].moving && kept != Graph::one)
      component = kept == Graph::zero
                      ? kept
                      : graph_.mul(component, graph_.make(Op::equal, kept, Graph::one));
    if (component != Graph::zero) jump[variable] = component;
  }
  if (jump.size() == 1) jump.begin()->second = Graph::one;  // Its size is of no account.
  return jump;
}

// Where the jump of a rest depends on a switch, as friction does, the two sides of that switch
// differ by what the rest's force does on each.
void ConstrainedMotion::add_rests_to_slides() {
  std::vector<ConstraintForm*> others;
  for (ConstraintForm* form : acting_constraints()) {
    if (form->other_side.empty()) others.push_back(form);
  }
  for (ConstraintForm& slide : all) {
    for (std::size_t k = 0; k < others.size() && !slide.other_side.empty(); ++k) {
      for (const auto& [variable, component] : others[k]->direction) {
        const Node other = graph_.substitute({&component, 1}, slide.other_side).front();
        if (other == component) continue;
        if (others[k]->multiple == Graph::zero) find_multiples(others);
        Node& total = slide.direction[variable];
        total = graph_.add(total, graph_.mul(others[k]->multiple, graph_.sub(other, component)));
      }
    }
  }
}

// The multiple of each of the directions that, together, make up for what each function lacks.
std::vector<Node> ConstrainedMotion::multiples(const std::vector<Node>& functions,
                                               const std::vector<Direction>& directions,
                                               const std::vector<Node>& lacks,
                                               std::vector<Node>* pivots) {
  const Elimination matrix(graph_, jacobian_product(graph_, functions, directions),
                           Elimination::Kind::in_order);
  for (std::size_t i = 0; pivots != nullptr && i < functions.size(); ++i)
    pivots->push_back(matrix.pivot(i));
  return matrix.solve(lacks);
}

std::vector<ConstraintForm*> ConstrainedMotion::acting_constraints() {
  std::vector<ConstraintForm*> acting;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (k >= key_.constraints.size() || !key_.constraints[k].only_watches())
      acting.push_back(&all[k]);
  }
  return acting;
}

// Returns the direction of each, with its friction.
std::vector<Direction> ConstrainedMotion::find_multiples(
    const std::vector<ConstraintForm*>& acting) {
  std::vector<Node> levels;
  std::vector<Node> lacks;
  std::vector<Direction> forces;

  for (const ConstraintForm* each : acting) {
    const ConstraintForm& form = *each;
    levels.push_back(form.level);
    lacks.push_back(graph_.neg(in_time(graph_, form.level, mode_.rates)));
    Direction& force = forces.emplace_back(form.direction);
    for (const auto& [variable, component] : form.drag)
      force[variable] = graph_.add(force[variable], component);
  }
  std::vector<Node> pivots;
  const std::vector<Node> sizes = multiples(levels, forces, lacks, &pivots);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    acting[k]->multiple = sizes[k];
    acting[k]->pivot = pivots[k];
  }
  return forces;
}

void ConstrainedMotion::add_forces() {
  const std::vector<ConstraintForm*> acting = acting_constraints();
  const std::vector<Direction> forces = find_multiples(acting);
  for (std::size_t k = 0; k < acting.size(); ++k) {
    for (const auto& [variable, component] : forces[k])
      rates[variable - 1] =
          graph_.add(rates[variable - 1], graph_.mul(acting[k]->multiple, component));
  }
}

// Gives the variables that stand for rates and forces their formulas.
void ConstrainedMotion::name_forces() {
  const auto stand_in = [&](std::size_t variable) -> Node& {
    return stand_ins[graph_.input(variable, true)];
  };
  for (std::size_t i = 0; i < 2 * part_.contacts; ++i)
    stand_in(part_.force_variable(0) + i) = Graph::zero;
  for (const std::size_t velocity : part_.velocities)
    stand_in(part_.rate_variable(velocity)) = mode_.rates[velocity - 1];
  // The force of a slide or a rest cannot depend on itself.
  if (!key_.has_only_contacts()) {
    for (const std::size_t velocity : part_.velocities)
      rates[velocity - 1] = with_forces(rates[velocity - 1]);
    for (ConstraintForm& form : all) form.multiple = with_forces(form.multiple);
  }

  for (std::size_t k = 0, stuck = key_.constraints.size(); k < key_.constraints.size(); ++k) {
    const Constraint& constraint = key_.constraints[k];
    if (constraint.kind != Constraint::contact) continue;
    const ConstraintForm& form = all[k];
    const std::array parts{form.multiple, constraint.grip == Grip::stuck
                                              ? all[stuck++].multiple
                                              : graph_.mul(form.drag_ratio, form.multiple)};
    for (const std::size_t axis : {0, 1}) {
      Node& total = stand_in(part_.force_variable(constraint.owner) + axis);
      total = graph_.add(total, parts.at(axis));
    }
  }
  for (const std::size_t velocity : part_.velocities)
    stand_in(part_.rate_variable(velocity)) = rates[velocity - 1];
  for (const auto& [input, formula] : stand_ins) of_contacts[graph_[input].a] = formula;
  if (!stand_ins.empty()) rates = graph_.substitute(rates, stand_ins);
  for (std::size_t i = 0; i < rates.size(); ++i) stand_in(part_.rate_variable(i + 1)) = rates[i];
}

Node ConstrainedMotion::with_forces(Node formula) {
  return part_.velocities.empty() ? formula : graph_.substitute({&formula, 1}, stand_ins).front();
}

std::vector<Direction> ConstrainedMotion::corrections() {
  std::vector<Direction> stages;
  for (const bool of_gaps : {true, false}) {
    std::vector<Node> residuals;
    std::vector<Direction> directions;
    for (const ConstraintForm* form : acting_constraints()) {
      if (of_gaps && form->gap == form->level) continue;
      residuals.push_back(of_gaps ? form->gap : form->level);
      directions.push_back(of_gaps ? form->shift : form->direction);
    }
    const std::vector<Node> sizes = multiples(residuals, directions, residuals);
    Direction total;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      for (const auto& [variable, component] : directions[k])
        total[variable] = graph_.add(total[variable], graph_.mul(sizes[k], component));
    }
    if (!total.empty()) stages.push_back(std::move(total));
  }
  return stages;
}

}  // namespace carom::hybrid
