#include "models/hybrid/regime/regime.hpp"

#include <algorithm>

#include "models/hybrid/regime/constrained_motion.hpp"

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
        motion_(part, key, graph_) {}

  void build(FastPath fast_path) {
    add_flows();
    add_events();
    add_holds();
    for (const Direction& stage : motion_.corrections())
      regime_.corrections.push_back(values_of(stage));
    if (std::ranges::any_of(part_.events, &EventRule::reads_forces))
      regime_.forces = values_of(motion_.of_contacts);
    regime_.continuous = mode_.inertia.continuous;
    request_.values.insert(request_.values.end(), regime_.continuous.begin(),
                           regime_.continuous.end());
    for (const Node peak : observed([](const Mode& mode) { return mode.peaks; }))
      regime_.peaks.push_back(
          {request_.series.emplace_back(peak), static_cast<Slot>(request_.series.size() - 1), 0});
    add_switches();
    add_landings();
    find_curved_guards();
    if (key_.constraints.empty() && fast_path == FastPath::on)
      regime_.plain = draft_fast_code(part_, key_.mode, regime_, motion_.rates, graph_, request_);

    regime_.tape = Tape(graph_, request_);
    put_in_slots();
    if (regime_.plain) complete_fast_code(*regime_.plain, regime_);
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
    return std::ranges::any_of(key_.constraints, [&](const Constraint& hold) {
      return hold.owner == owner && (hold.kind == Constraint::switch_slide) == by_switch;
    });
  }

  void add_events() {
    for (std::size_t event = 0; event < part_.events.size(); ++event) {
      const std::size_t mode = regime_.event_modes.emplace_back(motion_.mode_of(event));
      Node kept = Graph::one;
      const bool guarded = mode != Regime::none && !part_.events[event].is_timed();
      regime_.event_guards.push_back(guarded ? regime_.guards.size() : Regime::none);
      if (mode != Regime::none) {
        EventForm form = *part_.modes[mode].events[event];
        if (part_.events[event].reads_forces)
          form = {motion_.with_forces(form.guard), motion_.with_forces(form.condition)};
        const bool timed = part_.events[event].is_timed();
        if (!timed) add_guard(Guard::event, event, form.guard, is_held(event, false));
        kept = timed ? form.guard : is_held(event, false) ? form.condition : kept;
      }
      regime_.event_slots.push_back(kept);
      request_.values.push_back(kept);
    }
  }

  void add_holds() {
    std::size_t stuck = key_.constraints.size();
    for (std::size_t k = 0; k < key_.constraints.size(); ++k) {
      const Constraint& hold = key_.constraints[k];
      const ConstraintForm& constraint = motion_.all[k];
      const Node stiffness = along(graph_, constraint.level, constraint.direction);
      Regime::Held& held =
          regime_.held.emplace_back(Regime::Held{constraint.gap, constraint.level, Graph::one});
      if (hold.kind != Constraint::contact) {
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
        add_guard(Guard::cone_forward, k, graph_.add(bound, motion_.all[stuck].multiple));
        add_guard(Guard::cone_backward, k, graph_.sub(bound, motion_.all[stuck++].multiple));
      } else if (slip_sign(hold.grip) != 0) {
        add_guard(Guard::slip, k,
                  graph_.mul(graph_.whole(slip_sign(hold.grip)), constraint.tangent.speed));
        held.give = graph_.div(constraint.pivot, stiffness);
      }
      request_.values.insert(request_.values.end(), {held.gap, held.level, held.give});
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
      const bool frozen = motion_.frozen.contains(node);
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
      if (!regime_.guards[k].held && curved.contains(regime_.guards[k].slot))
        regime_.curved_guards.push_back(k);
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
  ConstrainedMotion motion_;

  Tape::Request request_;
};

}  // namespace

Regime::Regime(const Part& part, const RegimeKey& key, FastPath fast_path) {
  RegimeBuilder(part, key, *this).build(fast_path);
}

const Regime& PartCode::regime(const RegimeKey& key) const {
  const std::lock_guard lock(mutex_);
  return regimes_.try_emplace(key, part, key, fast_path).first->second;
}

const EventProgram& PartCode::program(std::size_t mode, std::size_t event) const {
  const std::lock_guard lock(mutex_);
  return programs_.try_emplace({mode, event}, part, mode, event).first->second;
}

}  // namespace carom::hybrid
