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
  for (const Constraint& hold : key_.constraints)
    all.push_back(hold.kind == Constraint::contact ? contact_of(hold) : constraint_of(hold));
  for (std::size_t k = 0; k < key_.constraints.size(); ++k) {
    const ContactForm::Axis tangent = all[k].tangent;
    if (key_.constraints[k].grip == Grip::stuck)
      all.push_back({tangent.speed, tangent.speed, tangent.response});
  }
  add_forces();
  name_forces();
}

// In a corner of its gap, a contact is held on faces other than the one that the switches select.
ConstraintForm ConstrainedMotion::contact_of(const Constraint& hold) {
  const EventForm& event = *part_.modes[mode_of(hold.owner)].events[hold.owner];
  const ContactForm& form = *event.contact;
  std::unordered_map<Node, Node> levels;
  for (std::size_t i = 0; i < hold.branches.size(); ++i) {
    levels[form.kinks[i]] = graph_.add(form.kinks[i], graph_.whole(hold.branches[i]));
    if (hold.branches[i] != 0 && !hold.only_watches()) frozen.insert(form.kinks[i]);
  }
  const auto on_face = [&](Node node) {
    return levels.empty() ? node : graph_.substitute({&node, 1}, levels).front();
  };
  ConstraintForm result{on_face(event.guard), on_face(form.normal.speed)};
  result.friction = on_face(form.friction);
  result.tangent.speed = on_face(form.tangent.speed);
  result.drag_ratio = graph_.mul(graph_.whole(-slip_sign(hold.grip)), result.friction);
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

ConstraintForm ConstrainedMotion::constraint_of(const Constraint& hold) {
  ConstraintForm result;
  if (hold.kind == Constraint::switch_slide) {
    const auto node = static_cast<Node>(hold.owner);
    const Graph::Term term = graph_[node];
    result.gap = term.op == Op::side ? term.a : graph_.sub(term.a, node);
    result.other_side[node] =
        term.op == Op::side ? graph_.neg(Graph::one) : graph_.sub(node, Graph::one);
  } else {
    const Node guard = mode_.events[hold.owner]->guard;
    result.gap = hold.side > 0 ? guard : graph_.neg(guard);
  }
  result.level = hold.order == 1 ? result.gap : in_time(graph_, result.gap, mode_.rates);
  if (hold.order > 1) result.shift = gradient(graph_, result.gap);
  if (hold.kind == Constraint::clamp)
    result.direction = assigned_part(gradient(graph_, result.gap), part_.events[hold.owner]);
  if (hold.kind == Constraint::rest) result.direction = jump_of_reset(hold, result.level);
  if (!hold.is_slide()) return result;

  for (const std::size_t state : hold.other_states) {
    const Node value = graph_.input(state, false);
    result.other_side[value] = graph_.input(part_.other_side_variable(state), false);
  }
  const std::vector<Node> other = graph_.substitute(other_mode(hold).rates, result.other_side);
  for (std::size_t i = 0; i < other.size(); ++i) {
    if (other[i] != mode_.rates[i]) result.direction[i + 1] = graph_.sub(other[i], mode_.rates[i]);
  }
  return result;
}

const Mode& ConstrainedMotion::other_mode(const Constraint& hold) const {
  return hold.kind == Constraint::event_slide ? part_.modes[hold.other_mode] : mode_;
}

// How the reset's jump grows with the speed of approach.
Direction ConstrainedMotion::jump_of_reset(const Constraint& hold, Node speed) {
  const EventRule& rule = part_.events[hold.owner];
  const std::vector<Node>& values = mode_.events[hold.owner]->values;
  std::unordered_map<Node, Node> taken;
  auto branch = hold.branches.begin();
  for (const Node node : switches_in(graph_, values)) taken[node] = graph_.whole(*branch++);
  const std::vector<Node> smooth = graph_.substitute(values, taken);
  const Direction approach = assigned_part(gradient(graph_, speed), rule);
  Direction jump;
  for (std::size_t i = 0; i < smooth.size(); ++i) {
    const std::size_t variable = rule.assigned[i];
    if (!part_.moving[variable]) continue;
    const Node component =
        along(graph_, graph_.sub(smooth[i], graph_.input(variable, true)), approach);
    if (component != Graph::zero) jump[variable] = component;
  }
  if (jump.size() == 1) jump.begin()->second = Graph::one;  // Its size is of no account.
  return jump;
}

// The multiple of each of the directions that, together, make up for what each function lacks.
std::vector<Node> ConstrainedMotion::multiples(const std::vector<Node>& functions,
                                               const std::vector<Direction>& directions,
                                               const std::vector<Node>& lacks,
                                               std::vector<Node>* pivots) {
  std::vector<Elimination::Row> rows(functions.size());
  for (std::size_t j = 0; j < directions.size(); ++j) {
    const std::vector<Node> column = along(graph_, functions, directions[j]);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i][j] = column[i];
  }
  const Elimination matrix(graph_, std::move(rows), Elimination::Kind::in_order);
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

void ConstrainedMotion::add_forces() {
  std::vector<Node> levels;
  std::vector<Node> lacks;
  std::vector<Direction> forces;
  const std::vector<ConstraintForm*> acting = acting_constraints();
  for (const ConstraintForm* each : acting) {
    const ConstraintForm& constraint = *each;
    levels.push_back(constraint.level);
    lacks.push_back(graph_.neg(in_time(graph_, constraint.level, mode_.rates)));
    Direction& force = forces.emplace_back(constraint.direction);
    for (const auto& [variable, component] : constraint.drag)
      force[variable] = graph_.add(force[variable], component);
  }
  std::vector<Node> pivots;
  const std::vector<Node> sizes = multiples(levels, forces, lacks, &pivots);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    acting[k]->multiple = sizes[k];
    acting[k]->pivot = pivots[k];
    for (const auto& [variable, component] : forces[k])
      rates[variable - 1] = graph_.add(rates[variable - 1], graph_.mul(sizes[k], component));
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
    for (ConstraintForm& constraint : all) constraint.multiple = with_forces(constraint.multiple);
  }

  for (std::size_t k = 0, stuck = key_.constraints.size(); k < key_.constraints.size(); ++k) {
    const Constraint& hold = key_.constraints[k];
    if (hold.kind != Constraint::contact) continue;
    const ConstraintForm& constraint = all[k];
    const std::array parts{constraint.multiple,
                           hold.grip == Grip::stuck
                               ? all[stuck++].multiple
                               : graph_.mul(constraint.drag_ratio, constraint.multiple)};
    for (const std::size_t axis : {0, 1}) {
      Node& total = stand_in(part_.force_variable(hold.owner) + axis);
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

// In a slide between two modes the events of both are live.
std::size_t ConstrainedMotion::mode_of(std::size_t event) const {
  if (mode_.events[event]) return key_.mode;
  for (const Constraint& hold : key_.constraints) {
    if (other_mode(hold).events[event]) return hold.other_mode;
  }
  return Regime::none;
}

std::vector<Direction> ConstrainedMotion::corrections() {
  std::vector<Direction> stages;
  for (const bool of_gaps : {true, false}) {
    std::vector<Node> residuals;
    std::vector<Direction> directions;
    for (const ConstraintForm* constraint : acting_constraints()) {
      if (of_gaps && constraint->gap == constraint->level) continue;
      residuals.push_back(of_gaps ? constraint->gap : constraint->level);
      directions.push_back(of_gaps ? constraint->shift : constraint->direction);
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
