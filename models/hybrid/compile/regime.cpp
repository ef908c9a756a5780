#include "models/hybrid/compile/regime.hpp"

#include <algorithm>
#include <set>

#include "kernel/symbolic/elimination.hpp"

namespace carom::hybrid {
namespace {

class RegimeBuilder {
 public:
  RegimeBuilder(const Part& part, const RegimeKey& key, Regime& regime)
      : part_(part),
        key_(key),
        mode_(part.modes[key.mode]),
        regime_(regime),
        graph_(part.graph),
        rates_(mode_.rates) {}

  void build() {
    for (const Hold& hold : key_.holds)
      constraints_.push_back(hold.kind == Hold::contact ? contact_of(hold) : constraint_of(hold));
    for (std::size_t k = 0; k < key_.holds.size(); ++k) {
      const ContactForm::Axis tangent = constraints_[k].tangent;
      if (key_.holds[k].grip == Grip::stuck)
        constraints_.push_back({tangent.speed, tangent.speed, tangent.response});
    }
    add_forces();
    name_forces();
    add_flows();
    add_events();
    add_holds();
    add_corrections();
    regime_.continuous = mode_.inertia.continuous;
    request_.values.insert(request_.values.end(), regime_.continuous.begin(),
                           regime_.continuous.end());
    for (const Node peak : observed([](const Mode& mode) { return mode.peaks; }))
      regime_.peaks.push_back(
          {request_.series.emplace_back(peak), static_cast<Slot>(request_.series.size() - 1), 0});
    add_switches();
    add_landings();
    if (key_.holds.empty())
      regime_.plain = draft_plain_code(part_, key_.mode, regime_, rates_, graph_, request_);

    regime_.tape = Tape(graph_, request_);
    put_in_slots();
    if (regime_.plain) complete_plain_code(*regime_.plain, regime_);
    add_shown();
  }

 private:
  // Until now, the regime has nodes, and for a series its place in the request.
  void put_in_slots() {
    const Tape& tape = regime_.tape;
    const auto place = [&](Slot& node) { node = tape.slot(node); };
    const auto trace = [&](auto& traced) {
      traced.factor = tape.series[traced.series].factor;
      traced.series = tape.series[traced.series].slot;
    };
    std::vector<Slot> values;
    for (Guard& guard : regime_.guards) {
      values.push_back(guard.slot = tape.slot(guard.slot));
      if (!guard.held) trace(guard);
    }
    for (const Slot root : tape.roots)
      regime_.guards.push_back(
          {Guard::domain, 0, values.emplace_back(root), true, false, root, tape.slot(Graph::one)});
    regime_.guard_code = tape.code_for(values, false);
    for (Regime::Peak& peak : regime_.peaks) {
      place(peak.slot);
      trace(peak);
    }
    for (Regime::Landing& landing : regime_.landings) place(landing.slot);
    std::ranges::for_each(regime_.event_slots, place);
    std::ranges::for_each(regime_.continuous, place);
    for (Regime::Held& held : regime_.held) {
      for (Slot* slot : {&held.gap, &held.level, &held.give}) place(*slot);
    }
    for (auto& [variable, formula] : regime_.forces) place(formula);
    for (Components& correction : regime_.corrections) {
      for (auto& [variable, excess] : correction) place(excess);
    }
  }

  struct Constraint {
    Node gap = 0;
    Node level = 0;  // The gap or its rate: what the direction acts on.
    Direction direction{};
    Direction shift{};  // What changes the gap, if the level is its rate.
    Direction drag{};   // Of sliding friction, which comes with the direction.
    std::unordered_map<Node, Node> other_side{};
    ContactForm::Axis tangent{};
    Node friction = 0, multiple = 0, pivot = 0;
  };

  // In a corner of its gap, a contact is held on faces other than the one that the switches select.
  Constraint contact_of(const Hold& hold) {
    const EventForm& event = *part_.modes[mode_of(hold.owner)].events[hold.owner];
    const ContactForm& form = *event.contact;
    std::unordered_map<Node, Node> levels;
    for (std::size_t i = 0; i < hold.branches.size(); ++i) {
      levels[form.kinks[i]] = graph_.add(form.kinks[i], graph_.whole(hold.branches[i]));
      if (hold.branches[i] != 0 && !hold.only_watches()) frozen_.insert(form.kinks[i]);
    }
    const auto on_face = [&](Node node) {
      return levels.empty() ? node : graph_.substitute({&node, 1}, levels).front();
    };
    Constraint result{on_face(event.guard), on_face(form.normal.speed)};
    result.friction = on_face(form.friction);
    result.tangent.speed = on_face(form.tangent.speed);
    const Node drag = graph_.mul(graph_.whole(-slip_sign(hold.grip)), result.friction);
    for (const auto& [velocity, component] : form.normal.response) {
      const auto index = static_cast<std::size_t>(std::ranges::find(part_.velocities, velocity) -
                                                  part_.velocities.begin());
      result.shift[part_.coordinates[index]] = result.direction[velocity] = on_face(component);
    }
    for (const auto& [velocity, component] : form.tangent.response)
      result.drag[velocity] =
          graph_.mul(drag, result.tangent.response[velocity] = on_face(component));
    return result;
  }

  Constraint constraint_of(const Hold& hold) {
    Constraint result;
    if (hold.kind == Hold::switch_slide) {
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
    if (hold.kind == Hold::clamp)
      result.direction = assigned_part(gradient(graph_, result.gap), part_.events[hold.owner]);
    if (hold.kind == Hold::rest) result.direction = jump_of_reset(hold, result.level);
    if (!hold.is_slide()) return result;

    for (const std::size_t state : hold.other_states) {
      const Node value = graph_.input(state, false);
      result.other_side[value] = graph_.input(part_.other_side_variable(state), false);
    }
    const std::vector<Node> other = graph_.substitute(other_mode(hold).rates, result.other_side);
    for (std::size_t i = 0; i < other.size(); ++i) {
      if (other[i] != mode_.rates[i])
        result.direction[i + 1] = graph_.sub(other[i], mode_.rates[i]);
    }
    return result;
  }

  [[nodiscard]] const Mode& other_mode(const Hold& hold) const {
    return hold.kind == Hold::event_slide ? part_.modes[hold.other_mode] : mode_;
  }

  // How the reset's jump grows with the speed of approach.
  Direction jump_of_reset(const Hold& hold, Node speed) {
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

  // The multiple of each constraint's `direction` that makes up for what its `function` lacks.
  std::vector<Node> multiples(const std::vector<Node>& functions,
                              const std::vector<Direction>& directions,
                              const std::vector<Node>& lacks, std::vector<Node>* pivots = nullptr) {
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

  std::vector<Constraint*> acting_constraints() {
    std::vector<Constraint*> acting;
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      if (k >= key_.holds.size() || !key_.holds[k].only_watches())
        acting.push_back(&constraints_[k]);
    }
    return acting;
  }

  void add_forces() {
    std::vector<Node> levels;
    std::vector<Node> lacks;
    std::vector<Direction> forces;
    const std::vector<Constraint*> acting = acting_constraints();
    for (const Constraint* each : acting) {
      const Constraint& constraint = *each;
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
        rates_[variable - 1] = graph_.add(rates_[variable - 1], graph_.mul(sizes[k], component));
    }
  }

  // Gives the variables that stand for rates and forces their formulas.
  void name_forces() {
    const auto stand_in = [&](std::size_t variable) -> Node& {
      return forces_[graph_.input(variable, true)];
    };
    for (std::size_t i = 0; i < 2 * part_.contacts; ++i)
      stand_in(part_.force_variable(0) + i) = Graph::zero;
    for (const std::size_t velocity : part_.velocities)
      stand_in(part_.rate_variable(velocity)) = mode_.rates[velocity - 1];
    // The force of a slide or a rest cannot depend on itself.
    if (std::ranges::count(key_.holds, Hold::contact, &Hold::kind) < std::ssize(key_.holds)) {
      for (const std::size_t velocity : part_.velocities)
        rates_[velocity - 1] = with_forces(rates_[velocity - 1]);
      for (Constraint& constraint : constraints_)
        constraint.multiple = with_forces(constraint.multiple);
    }

    for (std::size_t k = 0, stuck = key_.holds.size(); k < key_.holds.size(); ++k) {
      const Hold& hold = key_.holds[k];
      if (hold.kind != Hold::contact) continue;
      const Constraint& constraint = constraints_[k];
      const Node drag = graph_.mul(graph_.whole(-slip_sign(hold.grip)), constraint.friction);
      const std::array parts{constraint.multiple, hold.grip == Grip::stuck
                                                      ? constraints_[stuck++].multiple
                                                      : graph_.mul(drag, constraint.multiple)};
      for (const std::size_t axis : {0, 1}) {
        Node& total = stand_in(part_.force_variable(hold.owner) + axis);
        total = graph_.add(total, parts.at(axis));
      }
    }
    for (const std::size_t velocity : part_.velocities)
      stand_in(part_.rate_variable(velocity)) = rates_[velocity - 1];
    if (std::ranges::any_of(part_.events, &EventRule::reads_forces)) {
      for (const auto& [input, formula] : forces_)
        regime_.forces.emplace_back(graph_[input].a, request_.values.emplace_back(formula));
    }
    if (!forces_.empty()) rates_ = graph_.substitute(rates_, forces_);
    for (std::size_t i = 0; i < rates_.size(); ++i)
      stand_in(part_.rate_variable(i + 1)) = rates_[i];
  }

  Node with_forces(Node formula) {
    return part_.velocities.empty() ? formula : graph_.substitute({&formula, 1}, forces_).front();
  }

  // Formulas as an observer sees them: averaged over each slide, and with the rates that hold.
  template <class Select>
  std::vector<Node> observed(const Select& select) {
    const std::vector<Node> plain = select(mode_);
    std::vector<Node> result = plain;
    for (std::size_t k = 0; k < key_.holds.size(); ++k) {
      if (!key_.holds[k].is_slide()) continue;
      const std::vector<Node> other =
          graph_.substitute(select(other_mode(key_.holds[k])), constraints_[k].other_side);
      for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = graph_.add(
            result[i], graph_.mul(constraints_[k].multiple, graph_.sub(other[i], plain[i])));
      }
    }
    return graph_.substitute(result, forces_);
  }

  void add_flows() {
    std::vector<Node> rates{Graph::one};
    rates.insert(rates.end(), rates_.begin(), rates_.end());
    std::ranges::copy(observed([](const Mode& mode) { return mode.integrands; }),
                      std::back_inserter(rates));
    for (std::size_t variable = 0; variable < rates.size(); ++variable) {
      if (!part_.moving[variable]) continue;
      request_.flows.emplace_back(graph_.input(variable, true), rates[variable]);
      regime_.flow_variables.push_back(variable);
    }
    const std::vector<std::size_t>& variables = regime_.flow_variables;
    for (const auto& [state, rate] : request_.flows) {
      const auto place = std::ranges::lower_bound(variables, graph_[rate].a) - variables.begin();
      const bool is_state =
          graph_[rate].op == Op::input && graph_[rate].moving && place < std::ssize(variables);
      regime_.rate_flows.push_back(is_state ? static_cast<std::size_t>(place) : Regime::none);
    }
  }

  void add_guard(Guard::Kind kind, std::size_t owner, Node node, bool held = false) {
    regime_.guards.push_back(
        {kind, owner, node, graph_[node].moving, held, static_cast<Slot>(request_.series.size())});
    (held ? request_.values : request_.series).push_back(node);
  }

  [[nodiscard]] bool is_held(std::size_t owner, bool by_switch) const {
    return std::ranges::any_of(key_.holds, [&](const Hold& hold) {
      return hold.owner == owner && (hold.kind == Hold::switch_slide) == by_switch;
    });
  }

  // In a slide between two modes the events of both are live.
  [[nodiscard]] std::size_t mode_of(std::size_t event) const {
    if (mode_.events[event]) return key_.mode;
    for (const Hold& hold : key_.holds) {
      if (other_mode(hold).events[event]) return hold.other_mode;
    }
    return Regime::none;
  }

  void add_events() {
    for (std::size_t event = 0; event < part_.events.size(); ++event) {
      const std::size_t mode = regime_.event_modes.emplace_back(mode_of(event));
      Node kept = Graph::one;
      const bool guarded = mode != Regime::none && !part_.events[event].is_timed();
      regime_.event_guards.push_back(guarded ? regime_.guards.size() : Regime::none);
      if (mode != Regime::none) {
        EventForm form = *part_.modes[mode].events[event];
        if (part_.events[event].reads_forces)
          form = {with_forces(form.guard), with_forces(form.condition)};
        const bool timed = part_.events[event].is_timed();
        if (!timed) add_guard(Guard::event, event, form.guard, is_held(event, false));
        kept = timed ? form.guard : is_held(event, false) ? form.condition : kept;
      }
      regime_.event_slots.push_back(kept);
      request_.values.push_back(kept);
    }
  }

  void add_holds() {
    std::size_t stuck = key_.holds.size();
    for (std::size_t k = 0; k < key_.holds.size(); ++k) {
      const Hold& hold = key_.holds[k];
      const Constraint& constraint = constraints_[k];
      const Node stiffness = along(graph_, constraint.level, constraint.direction);
      Regime::Held& held =
          regime_.held.emplace_back(Regime::Held{constraint.gap, constraint.level, Graph::one});
      if (hold.kind != Hold::contact) {
        add_guard(
            Guard::pull, k,
            hold.is_slide() ? constraint.multiple : graph_.mul(constraint.multiple, stiffness));
        if (hold.is_slide()) add_guard(Guard::push, k, graph_.sub(Graph::one, constraint.multiple));
      } else if (hold.only_watches()) {
        add_guard(Guard::other_face, k, constraint.gap);
      } else {
        add_guard(Guard::press, k, constraint.multiple);
      }
      if (hold.grip == Grip::stuck) {
        const Node bound = graph_.mul(constraint.friction, constraint.multiple);
        add_guard(Guard::cone_forward, k, graph_.add(bound, constraints_[stuck].multiple));
        add_guard(Guard::cone_backward, k, graph_.sub(bound, constraints_[stuck++].multiple));
      } else if (slip_sign(hold.grip) != 0) {
        add_guard(Guard::slip, k,
                  graph_.mul(graph_.whole(slip_sign(hold.grip)), constraint.tangent.speed));
        held.give = graph_.div(constraint.pivot, stiffness);
      }
      request_.values.insert(request_.values.end(), {held.gap, held.level, held.give});
    }
  }

  void add_corrections() {
    for (const bool of_gaps : {true, false}) {
      std::vector<Node> residuals;
      std::vector<Direction> directions;
      for (const Constraint* constraint : acting_constraints()) {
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
      for (const auto& [variable, excess] : total) request_.values.push_back(excess);
      if (!total.empty()) regime_.corrections.emplace_back(total.begin(), total.end());
    }
  }

  void add_switches() {
    std::vector<Node> roots = request_.series;
    roots.insert(roots.end(), request_.values.begin(), request_.values.end());
    for (const auto& [state, rate] : request_.flows) roots.push_back(rate);
    std::size_t latch = 0;
    for (const Node node : switches_in(graph_, roots)) {
      const Graph::Term term = graph_[node];
      request_.latched.insert(node);
      const bool frozen = frozen_.contains(node);
      if (term.op == Op::side) {
        add_guard(Guard::sign, latch, term.a, frozen || is_held(node, true));
      } else {
        add_guard(Guard::floor_below, latch, graph_.sub(term.a, node),
                  frozen || is_held(node, true));
        add_guard(Guard::floor_above, latch, graph_.sub(graph_.add(node, Graph::one), term.a),
                  frozen);
      }
      ++latch;
    }
  }

  void add_landings() {
    for (std::size_t k = 0; k < regime_.guards.size(); ++k) {
      const Node guard = regime_.guards[k].slot;
      std::vector<Node> inputs = graph_.closure({&guard, 1});
      if (regime_.guards[k].held || inputs.size() > 16 || !switches_in(graph_, inputs).empty())
        continue;
      std::erase_if(
          inputs, [&](Node node) { return graph_[node].op != Op::input || !graph_[node].moving; });
      const std::size_t variable = inputs.size() == 1 ? graph_[inputs.front()].a : 0;
      const Node slope = along(graph_, guard, {{variable, Graph::one}});
      if (variable == 0 || graph_[slope].moving) continue;
      const Node root =
          graph_.div(graph_.substitute({&guard, 1}, {{inputs.front(), Graph::zero}}).front(),
                     graph_.neg(slope));
      regime_.landings.push_back({k, variable, request_.values.emplace_back(root)});
    }
  }

  void add_shown() {
    Tape::Request request{.latched = request_.latched};
    request.values = observed([&](const Mode& mode) {
      std::vector<Node> nodes;
      for (std::size_t i = 0; i < mode.shown.size(); ++i)
        nodes.push_back(mode.shown[i].value_or(mode_.shown[i].value_or(Graph::zero)));
      return nodes;
    });
    regime_.shown_tape = Tape(graph_, request);
    for (std::size_t i = 0; i < request.values.size(); ++i) {
      regime_.shown.push_back(mode_.shown[i]
                                  ? std::optional(regime_.shown_tape.slot(request.values[i]))
                                  : std::nullopt);
    }
  }

  const Part& part_;
  const RegimeKey& key_;
  const Mode& mode_;
  Regime& regime_;
  Graph graph_;  // A copy, so that a regime does not depend on which others were compiled before.
  std::vector<Node> rates_;
  std::vector<Constraint> constraints_;  // One for each hold, then the tangents of stuck contacts.

  std::set<Node> frozen_;
  std::unordered_map<Node, Node> forces_;
  Tape::Request request_;
};

}  // namespace

Regime::Regime(const Part& part, const RegimeKey& key) { RegimeBuilder(part, key, *this).build(); }

const Regime& PartCode::regime(const RegimeKey& key) const {
  const std::lock_guard lock(mutex_);
  return regimes_.try_emplace(key, part, key).first->second;
}

const EventProgram& PartCode::program(std::size_t mode, std::size_t event) const {
  const std::lock_guard lock(mutex_);
  return programs_.try_emplace({mode, event}, part, mode, event).first->second;
}

}  // namespace carom::hybrid
