#include "models/hybrid/regime/regime.hpp"

#include <algorithm>

#include "models/hybrid/regime/constrained_motion.hpp"
#include "models/hybrid/regime/part_code.hpp"

namespace carom::hybrid {
namespace {

class RegimeBuilder {
 public:
  RegimeBuilder(const PartCode& code, const RegimeKey& key, Regime& regime)
      : code_(code),
        part_(code.part),
        key_(key),
        mode_(part_.modes[key.mode]),
        regime_(regime),
        graph_(Graph::extending(part_.graph)),
        motion_(part_, key, graph_) {
    for (const Constraint& constraint : key.constraints)
      held_.emplace(constraint.kind == Constraint::switch_slide, constraint.owner);
  }

  void build() {
    add_flows();
    add_events();
    add_constraints();
    for (const Direction& stage : motion_.corrections())
      regime_.corrections.push_back(values_of(stage));
    if (code_.reads_forces) regime_.forces = values_of(motion_.of_contacts);
    regime_.continuous = mode_.inertia.continuous;
    request_.values.insert(request_.values.end(), regime_.continuous.begin(),
                           regime_.continuous.end());
    for (const Node peak : observed([](const Mode& mode) { return mode.peaks; }))
      regime_.peaks.push_back(
          {request_.series.emplace_back(peak), static_cast<Slot>(request_.series.size() - 1), 0});
    add_switches();
    add_landings();
    find_curved_guards();
    if (key_.constraints.empty() && code_.has_fast_path)
      regime_.fast = draft_fast_code(code_, key_.mode, regime_, motion_.rates, graph_, request_);

    regime_.tape = Tape(graph_, request_);
    put_in_slots();
    if (regime_.fast) complete_fast_code(*regime_.fast, regime_);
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
      if (guard.held) guard.series = 0;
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
    for (auto& [event, time] : regime_.timers) place(time);
    std::ranges::for_each(regime_.continuous, place);
    for (Regime::Held& held : regime_.held) {
      for (Slot* slot : {&held.gap, &held.level, &held.condition, &held.give}) place(*slot);
    }
    for (auto& [variable, formula] : regime_.forces) place(formula);
    for (Components& correction : regime_.corrections) {
      for (auto& [variable, excess] : correction) place(excess);
    }
  }

  // Formulas as an observer sees them: averaged over each slide, and with the rates that hold.
  template <class Select>
  std::vector<Node> observed(const Select& select) {
    const std::vector<Node> plain = select(mode_);
    std::vector<Node> result = plain;
    for (std::size_t k = 0; k < key_.constraints.size(); ++k) {
      if (!key_.constraints[k].is_slide()) continue;
      const std::vector<Node> other = graph_.substitute(
          select(motion_.other_mode(key_.constraints[k])), motion_.all[k].other_side);
      for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = graph_.add(result[i],
                               graph_.mul(motion_.all[k].multiple, graph_.sub(other[i], plain[i])));
      }
    }
    return graph_.substitute(result, motion_.stand_ins);
  }

  Components values_of(const Direction& direction) {
    for (const auto& [variable, component] : direction) request_.values.push_back(component);
    return {direction.begin(), direction.end()};
  }

  void add_flows() {
    std::vector<Node> rates{Graph::one};
    rates.insert(rates.end(), motion_.rates.begin(), motion_.rates.end());
    std::ranges::copy(observed([](const Mode& mode) { return mode.integrands; }),
                      std::back_inserter(rates));
    for (std::size_t variable = 0; variable < rates.size(); ++variable) {
      if (!part_.moving[variable]) continue;
      request_.flows.emplace_back(graph_.input(variable, true), rates[variable]);
      regime_.flow_variables.push_back(variable);
    }
    for (const auto& [state, rate] : request_.flows) {
      const bool is_state = graph_[rate].op == Op::input && graph_[rate].moving;
      regime_.rate_flows.push_back(is_state ? flow_of(graph_[rate].a) : Regime::none);
    }
  }

  [[nodiscard]] std::size_t flow_of(std::size_t variable) const {
    const std::vector<std::size_t>& variables = regime_.flow_variables;
    const auto place = std::ranges::lower_bound(variables, variable);
    return place != variables.end() ? static_cast<std::size_t>(place - variables.begin())
                                    : Regime::none;
  }

  void add_guard(Guard::Kind kind, std::size_t owner, Node node, bool held = false) {
    regime_.guards.push_back(
        {kind, owner, node, graph_[node].moving, held, static_cast<Slot>(request_.series.size())});
    (held ? request_.values : request_.series).push_back(node);
  }

  [[nodiscard]] bool is_held(std::size_t owner, bool by_switch) const {
    return held_.contains({by_switch, owner});
  }

  Node formula_of(std::size_t event, Node EventForm::*formula) {
    const Node node = (*part_.modes[key_.mode_of(part_, event)].events[event]).*formula;
    return part_.events[event].reads_forces ? motion_.with_forces(node) : node;
  }

  void add_events() {
    std::set<std::size_t> live;
    const auto add = [&](const Mode& mode) {
      std::ranges::copy_if(mode.events.live(), std::inserter(live, live.end()),
                           [&](std::size_t event) { return !code_.is_appointment[event]; });
    };
    add(mode_);
    for (const Constraint& constraint : key_.constraints) {
      if (constraint.kind == Constraint::event_slide) add(motion_.other_mode(constraint));
    }
    for (const std::size_t event : live) {
      const Node guard = formula_of(event, &EventForm::guard);
      if (part_.events[event].is_timed()) {
        regime_.timers.emplace_back(event, request_.values.emplace_back(guard));
      } else {
        add_guard(Guard::event, event, guard, is_held(event, false));
      }
    }
    regime_.event_guards = regime_.guards.size();
  }

  void add_constraints() {
    std::size_t stuck = key_.constraints.size();
    for (std::size_t k = 0; k < key_.constraints.size(); ++k) {
      const Constraint& constraint = key_.constraints[k];
      const ConstraintForm& form = motion_.all[k];
      const Node stiffness = along(graph_, form.level, form.direction);
      Regime::Held& held = regime_.held.emplace_back(
          Regime::Held{form.gap, form.level,
                       constraint.kind != Constraint::switch_slide
                           ? formula_of(constraint.owner, &EventForm::condition)
                           : Graph::one,
                       Graph::one});
      if (constraint.kind != Constraint::contact) {
        add_guard(Guard::pull, k,
                  constraint.is_slide() ? form.multiple : graph_.mul(form.multiple, stiffness));
        if (constraint.is_slide()) add_guard(Guard::push, k, graph_.sub(Graph::one, form.multiple));
      } else if (constraint.only_watches()) {
        add_guard(Guard::other_face, k, form.gap);
      } else {
        add_guard(Guard::press, k, form.multiple);
      }
      if (constraint.grip == Grip::stuck) {
        const Node bound = graph_.mul(form.friction, form.multiple);
        add_guard(Guard::cone_forward, k, graph_.add(bound, motion_.all[stuck].multiple));
        add_guard(Guard::cone_backward, k, graph_.sub(bound, motion_.all[stuck++].multiple));
      } else if (slip_sign(constraint.grip) != 0) {
        add_guard(Guard::slip, k,
                  graph_.mul(graph_.whole(slip_sign(constraint.grip)), form.tangent.speed));
        held.give = graph_.div(form.pivot, stiffness);
      }
      request_.values.insert(request_.values.end(),
                             {held.gap, held.level, held.condition, held.give});
    }
  }

  void add_switches() {
    std::vector<Node> roots = request_.series;
    roots.insert(roots.end(), request_.values.begin(), request_.values.end());
    for (const auto& [state, rate] : request_.flows) roots.push_back(rate);
    const std::unordered_set<Node> jumping = find_jumps();
    std::size_t latch = 0;
    for (const Node node : switches_in(graph_, roots)) {
      const Graph::Term term = graph_[node];
      request_.latched.insert(node);
      const bool frozen = motion_.frozen.contains(node);
      const std::size_t first = regime_.guards.size();
      if (term.op == Op::side) {
        add_guard(Guard::sign, latch, term.a, frozen || is_held(node, true));
      } else {
        add_guard(Guard::floor_below, latch, graph_.sub(term.a, node),
                  frozen || is_held(node, true));
        add_guard(Guard::floor_above, latch, graph_.sub(graph_.add(node, Graph::one), term.a),
                  frozen);
      }
      for (Guard& guard : std::span(regime_.guards).subspan(first))
        guard.makes_jump = jumping.contains(node);
      ++latch;
    }
  }

  // Finds the guards of events that jump with a switch, and returns all that they depend on.
  std::unordered_set<Node> find_jumps() {
    std::vector<Node> guards;
    for (const Guard& guard : regime_.guards) guards.push_back(guard.slot);
    std::unordered_set<Node> jumps;
    for (const Node node : graph_.closure(guards)) {
      const Graph::Term term = graph_[node];
      const std::array branches{term.c, term.b};
      // abs, min and max only bend where their own switch turns.
      const bool is_absolute = graph_.is_absolute(node) && term.moving;
      const bool is_extreme =
          term.op == Op::select && (graph_.apply(Operation::min, branches) == node ||
                                    graph_.apply(Operation::max, branches) == node);
      bool found = graph_.is_switch(node);
      for (std::size_t i = is_extreme ? 1 : 0; i < term.arity(); ++i)
        found = found || (jumps.contains(term.operand(i)) &&
                          (!is_absolute || graph_[term.operand(i)].moving));
      if (found) jumps.insert(node);
    }
    guards.clear();
    for (std::size_t k = 0; regime_.is_event(k); ++k) {
      if (!jumps.contains(regime_.guards[k].slot) || regime_.guards[k].owner < part_.contacts)
        continue;
      regime_.jumping_guards.push_back(k);
      guards.push_back(regime_.guards[k].slot);
    }
    guards = graph_.closure(guards);
    return {guards.begin(), guards.end()};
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
      if (variable == 0 || graph_[slope].moving || flow_of(variable) == Regime::none) continue;
      const Node root =
          graph_.div(graph_.substitute({&guard, 1}, {{inputs.front(), Graph::zero}}).front(),
                     graph_.neg(slope));
      regime_.landings.push_back({k, flow_of(variable), request_.values.emplace_back(root)});
    }
  }

  void find_curved_guards() {
    std::unordered_set<Node> curved;
    for (const Node node : graph_.closure(request_.series)) {
      const Graph::Term& term = graph_[node];
      const bool linear = term.op == Op::input || term.op == Op::add || term.op == Op::sub ||
                          term.op == Op::neg || term.op == Op::select ||
                          (term.op == Op::mul && !graph_[term.a].moving) ||
                          ((term.op == Op::mul || term.op == Op::div) && !graph_[term.b].moving);
      bool found = !linear;
      for (std::size_t i = 0; i < term.arity(); ++i)
        found = found || curved.contains(term.operand(i));
      if (found && term.moving) curved.insert(node);
    }
    for (std::size_t k = 0; k < regime_.guards.size(); ++k) {
      Guard& guard = regime_.guards[k];
      guard.is_curved = !guard.held && curved.contains(guard.slot);
      if (guard.is_curved && (guard.kind != Guard::floor_above || !regime_.guards[k - 1].is_curved))
        regime_.checked_guards.push_back(k);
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

  const PartCode& code_;
  const Part& part_;
  const RegimeKey& key_;
  const Mode& mode_;
  Regime& regime_;
  Graph graph_;  // Its own, so that a regime does not depend on which others were compiled before.
  ConstrainedMotion motion_;

  std::set<std::pair<bool, std::size_t>> held_;  // Switches, or else events.
  Tape::Request request_;
};

}  // namespace

Regime::Regime(const PartCode& code, const RegimeKey& key) {
  RegimeBuilder(code, key, *this).build();
}

}  // namespace carom::hybrid
