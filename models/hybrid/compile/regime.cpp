#include "models/hybrid/compile/regime.hpp"

#include <algorithm>

namespace carom::hybrid {
namespace {

/// The nonzero components of a vector over the variables.
using Direction = std::map<std::size_t, Node>;

Node along(Graph& graph, Node function, const Direction& direction) {
  return graph.derivative(function, [&](std::size_t variable) {
    const auto found = direction.find(variable);
    return found != direction.end() ? found->second : Graph::zero;
  });
}

Node in_time(Graph& graph, Node function, const std::vector<Node>& rates) {
  return graph.derivative(function, [&](std::size_t variable) {
    return variable == 0 ? Graph::one : rates[variable - 1];
  });
}

/// By the moving states that the function depends on.
Direction gradient(Graph& graph, Node function) {
  Direction result;
  for (const Node node : graph.closure({&function, 1})) {
    const Graph::Term term = graph[node];
    if (term.op != Op::input || !term.moving || term.a == 0) continue;
    const Node slope = along(graph, function, {{term.a, Graph::one}});
    if (slope != Graph::zero) result[term.a] = slope;
  }
  return result;
}

Direction assigned_part(Direction direction, const EventRule& rule) {
  std::erase_if(direction, [&](const auto& entry) {
    return std::ranges::count(rule.assigned, entry.first) == 0;
  });
  return direction;
}

std::vector<Node> switches_in(const Graph& graph, std::span<const Node> roots) {
  std::vector<Node> nodes = graph.closure(roots);
  std::erase_if(nodes, [&](Node node) { return !graph.is_switch(node); });
  return nodes;
}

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
    for (const Hold& hold : key_.holds) constraints_.push_back(constraint_of(hold));
    solve_for_multiples();
    for (const Constraint& constraint : constraints_) {
      for (const auto& [variable, component] : constraint.direction) {
        rates_[variable - 1] =
            graph_.add(rates_[variable - 1], graph_.mul(constraint.multiple, component));
      }
    }
    add_flows();
    add_events();
    add_holds();
    const std::vector<Node> peaks = observed([](const Mode& mode) { return mode.peaks; });
    request_.series.insert(request_.series.end(), peaks.begin(), peaks.end());
    add_switches();

    regime_.tape = Tape(graph_, request_);
    const auto place = [&](Slot& node) { node = regime_.tape.slot(node); };
    for (Guard& guard : regime_.guards) place(guard.slot);
    for (const Slot root : regime_.tape.roots) regime_.guards.push_back({Guard::domain, 0, root});
    for (const Node peak : peaks) regime_.peaks.push_back(regime_.tape.slot(peak));
    std::ranges::for_each(regime_.event_slots, place);
    for (auto& projections : regime_.projections) {
      for (Regime::Projection& projection : projections) {
        place(projection.value);
        for (auto& [variable, component] : projection.direction) place(component);
      }
    }
    add_shown();
  }

 private:
  struct Constraint {
    Node gap = 0;
    Node level = 0;  // The gap or its rate: what the direction acts on.
    Direction direction{};
    std::unordered_map<Node, Node> other_side{};
    Node stiffness = 0, multiple = 0;
  };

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
    for (const Node node : switches_in(graph_, values)) {
      const Node size = graph_.constant(std::to_string(std::abs(*branch)));
      taken[node] = *branch++ < 0 ? graph_.neg(size) : size;
    }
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

  // Gaussian elimination on formulas. Holds that do not act on each other give zeros, which drop
  // out.
  void solve_for_multiples() {
    const std::size_t size = constraints_.size();
    std::vector<std::vector<Node>> rows(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (const Constraint& other : constraints_)
        rows[i].push_back(along(graph_, constraints_[i].level, other.direction));
      rows[i].push_back(graph_.neg(in_time(graph_, constraints_[i].level, mode_.rates)));
      constraints_[i].stiffness = rows[i][i];
    }
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      for (std::size_t i = pivot + 1; i < size; ++i) {
        const Node factor = graph_.div(rows[i][pivot], rows[pivot][pivot]);
        for (std::size_t j = pivot + 1; j <= size && factor != Graph::zero; ++j) {
          rows[i][j] = graph_.sub(rows[i][j], graph_.mul(factor, rows[pivot][j]));
        }
      }
    }
    for (std::size_t i = size; i-- > 0;) {
      Node rest = rows[i][size];
      for (std::size_t j = i + 1; j < size; ++j)
        rest = graph_.sub(rest, graph_.mul(rows[i][j], constraints_[j].multiple));
      constraints_[i].multiple = graph_.div(rest, rows[i][i]);
    }
  }

  // Formulas as an observer sees them: averaged over each slide, and with the rates that hold.
  template <class Select>
  std::vector<Node> observed(const Select& select) {
    const std::vector<Node> plain = select(mode_);
    std::vector<Node> result = plain;
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      if (!key_.holds[k].is_slide()) continue;
      const std::vector<Node> other =
          graph_.substitute(select(other_mode(key_.holds[k])), constraints_[k].other_side);
      for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = graph_.add(
            result[i], graph_.mul(constraints_[k].multiple, graph_.sub(other[i], plain[i])));
      }
    }
    std::unordered_map<Node, Node> rates;
    for (std::size_t i = 0; i < rates_.size(); ++i)
      rates[graph_.input(part_.rate_variable(i + 1), true)] = rates_[i];
    return graph_.substitute(result, rates);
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
  }

  void add_guard(Guard::Kind kind, std::size_t owner, Node node, bool held = false) {
    regime_.guards.push_back({kind, owner, node, graph_[node].moving, held});
    (held ? request_.values : request_.series).push_back(node);
  }

  [[nodiscard]] bool is_held(std::size_t owner, bool by_switch) const {
    return std::ranges::any_of(key_.holds, [&](const Hold& hold) {
      return hold.owner == owner && (hold.kind == Hold::switch_slide) == by_switch;
    });
  }

  // In a slide between two modes the events of both are live.
  void add_events() {
    for (std::size_t event = 0; event < part_.events.size(); ++event) {
      std::size_t mode = mode_.events[event] ? key_.mode : Regime::none;
      for (const Hold& hold : key_.holds) {
        if (mode == Regime::none && other_mode(hold).events[event]) mode = hold.other_mode;
      }
      regime_.event_modes.push_back(mode);
      Node kept = Graph::one;
      if (mode != Regime::none) {
        const EventForm& form = *part_.modes[mode].events[event];
        const bool timed = part_.events[event].is_timed();
        if (!timed) add_guard(Guard::event, event, form.guard, is_held(event, false));
        kept = timed ? form.guard : is_held(event, false) ? form.condition : kept;
      }
      regime_.event_slots.push_back(kept);
      request_.values.push_back(kept);
    }
  }

  void add_holds() {
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      const Constraint& constraint = constraints_[k];
      const bool slide = key_.holds[k].is_slide();
      add_guard(
          Guard::pull, k,
          slide ? constraint.multiple : graph_.mul(constraint.multiple, constraint.stiffness));
      if (slide) add_guard(Guard::push, k, graph_.sub(Graph::one, constraint.multiple));
      auto& projections = regime_.projections.emplace_back();
      if (constraint.level != constraint.gap) {
        projections.push_back(projection(constraint.gap, gradient(graph_, constraint.gap)));
      }
      projections.push_back(projection(constraint.level, constraint.direction));
    }
  }

  Regime::Projection projection(Node value, const Direction& direction) {
    Regime::Projection result{value};
    const Node slope = along(graph_, value, direction);
    request_.values.push_back(value);
    for (const auto& [variable, component] : direction) {
      result.direction.emplace_back(variable,
                                    request_.values.emplace_back(graph_.div(component, slope)));
    }
    return result;
  }

  void add_switches() {
    std::vector<Node> roots = request_.series;
    roots.insert(roots.end(), request_.values.begin(), request_.values.end());
    for (const auto& [state, rate] : request_.flows) roots.push_back(rate);
    std::size_t latch = 0;
    for (const Node node : switches_in(graph_, roots)) {
      const Graph::Term term = graph_[node];
      request_.latched.insert(node);
      if (term.op == Op::side) {
        add_guard(Guard::sign, latch, term.a, is_held(node, true));
      } else {
        add_guard(Guard::floor_below, latch, graph_.sub(term.a, node), is_held(node, true));
        add_guard(Guard::floor_above, latch, graph_.sub(graph_.add(node, Graph::one), term.a));
      }
      ++latch;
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
  std::vector<Constraint> constraints_;
  Tape::Request request_;
};

EventProgram compile_event(const Part& part, std::size_t mode, std::size_t event) {
  Graph graph = part.graph;
  const EventRule& rule = part.events[event];
  const EventForm& form = *part.modes[mode].events[event];
  const Node speed = in_time(graph, form.guard, part.modes[mode].rates);
  const Direction slopes = assigned_part(gradient(graph, speed), rule);
  Tape::Request request{form.values};
  request.values.insert(request.values.end(), {form.condition, form.guard, speed});
  for (const auto& [variable, slope] : slopes) request.values.push_back(slope);

  const std::vector<Node> switches = switches_in(graph, request.values);
  request.latched.insert(switches.begin(), switches.end());
  EventProgram program;
  const Tape& tape = program.tape = Tape(graph, request);
  for (const Node node : switches)
    program.switches.emplace_back(graph[node].op, tape.slot(graph[node].a));
  program.condition = tape.slot(form.condition);
  program.guard = tape.slot(form.guard);
  program.speed = tape.slot(speed);
  for (std::size_t i = 0; i < form.values.size(); ++i) {
    const std::size_t variable = rule.assigned[i];
    program.values.push_back(tape.slot(form.values[i]));
    program.speed_slopes.push_back(
        tape.slot(slopes.contains(variable) ? slopes.at(variable) : Graph::zero));
    program.sets_moving_state = program.sets_moving_state || part.moving[variable];
  }
  for (const Node node : switches_in(graph, form.values))
    program.branches.push_back(tape.slot(node));
  for (const Node node : switches_in(graph, {&form.condition, 1}))
    program.condition_switches.emplace_back(node, tape.slot(node));
  program.sets_speed = !slopes.empty();
  program.sets_guard = !assigned_part(gradient(graph, form.guard), rule).empty();
  return program;
}

}  // namespace

Regime::Regime(const Part& part, const RegimeKey& key) { RegimeBuilder(part, key, *this).build(); }

const Regime& PartCode::regime(const RegimeKey& key) const {
  const std::lock_guard lock(mutex_);
  return regimes_.try_emplace(key, part, key).first->second;
}

const EventProgram& PartCode::program(std::size_t mode, std::size_t event) const {
  const std::lock_guard lock(mutex_);
  const auto found = programs_.find({mode, event});
  if (found != programs_.end()) return found->second;
  return programs_[{mode, event}] = compile_event(part, mode, event);
}

}  // namespace carom::hybrid
