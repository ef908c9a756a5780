#include "models/hybrid/regime/part_code.hpp"

namespace carom::hybrid {

PartCode::PartCode(const Part& source, FastPath fast_path)
    : part(source), is_appointment(part.events.size()), has_fast_path(fast_path == FastPath::on) {
  std::map<std::size_t, std::vector<Node>> times;  // Of each timed event, in its modes.
  for (const Mode& mode : part.modes) {
    for (const std::size_t event : mode.events.live()) {
      if (part.events[event].is_timed()) times[event].push_back(mode.events[event]->guard);
      reads_forces = reads_forces || part.events[event].reads_forces;
    }
  }
  const auto is_state = [&](Node node) {
    return part.graph[node].op == Op::input && part.graph[node].a < part.moving.size();
  };
  Tape::Request request;
  for (const auto& [event, nodes] : times) {
    const bool is_fixed = std::ranges::count(nodes, nodes.front()) == std::ssize(nodes) &&
                          std::ranges::none_of(part.graph.closure(nodes), is_state);
    // The fast path never looks at a schedule again.
    has_fast_path = has_fast_path && is_fixed && nodes.size() == part.modes.size();
    has_timers = true;
    if (!is_fixed || part.events[event].trigger != EventRule::at) continue;
    is_appointment[event] = true;
    appointments.emplace_back(event, request.values.emplace_back(nodes.front()));
  }
  if (appointments.empty()) return;
  Graph graph = Graph::extending(part.graph);
  appointment_times = Tape(graph, request);
  for (auto& [event, time] : appointments) time = appointment_times.slot(time);
}

std::shared_ptr<const Regime> PartCode::regime(const RegimeKey& key) const {
  const std::lock_guard lock(mutex_);
  return regimes_.find_or_make(key, [&] { return std::make_shared<const Regime>(*this, key); });
}

const EventProgram& PartCode::program(const ProgramKey& key) const {
  const std::lock_guard lock(mutex_);
  const auto& [mode, event, surface] = key;
  return programs_.try_emplace(key, part, mode, event, surface, Graph::extending(part.graph))
      .first->second;
}

}  // namespace carom::hybrid
