#include "models/spheres/record/filming.hpp"

#include <map>

namespace carom::spheres {
namespace {

// Among more, the marks and flashes of collisions would tell nothing.
constexpr std::size_t most_told_apart = 30;

}  // namespace

Filming::Filming(const State& state, Camera& camera, double start)
    : state_(state), camera_(camera) {
  constexpr std::array fills{colours::blue, colours::orange, colours::green,
                             colours::pink, colours::sky,    colours::red};
  const Periods periods(state.box);
  const bool few = state.size() <= most_told_apart;
  Scene scene{.events = {"collision", "wall"}};
  std::map<std::pair<double, double>, std::size_t> species;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const auto kind =
        species.try_emplace({state.bodies[i].radius, state.details[i].mass}, species.size()).first;
    scene.shapes.push_back({.fill = fills[(few ? i : kind->second) % fills.size()],
                            .width = few ? 1.0 : 0.0,
                            .period = {periods.length[0], periods.length[1]}});
  }
  for (std::size_t k = 0; k < 2; ++k) {
    if (state.box.boundary[k] == Boundary::open) continue;
    const bool solid = state.box.has_walls(k);
    scene.shapes.insert(scene.shapes.end(), 2,
                        {.kind = Shape::line,
                         .points = 2,
                         .colour = solid ? colours::black : colours::grey,
                         .width = solid ? 2.5 : 1});
  }
  camera.begin(scene, start);
}

void Filming::approach(double t, double epoch_time, bool is_end) {
  while (const std::optional<double> next = camera_.next_by(t, is_end)) {
    // The camera's times are rounded, and may lie just outside the flight.
    take(*next >= t ? epoch_time
                    : std::clamp(Time<>(*next) - state_.epoch.start, state_.epoch.now, epoch_time));
  }
}

void Filming::take(double epoch_time) {
  const Snapshot snapshot(state_, epoch_time);
  const Box& box = state_.box;
  frame_.assign(Scene::view_coordinates, missing);
  Vector low{0, state_.physics.floor_moves() ? state_.floor().at(epoch_time).height : 0};
  Vector high = box.side;
  for (std::size_t i = 0; i < snapshot.size(); ++i) {
    const Particle disk = snapshot[i];
    const Vector x = snapshot.unwrapped(disk);
    frame_.insert(frame_.end(), {x[0], x[1], disk.radius});
    for (std::size_t k = 0; k < 2; ++k) {
      if (box.boundary[k] != Boundary::open) continue;
      low[k] = std::min(low[k], x[k] - disk.radius);
      high[k] = std::max(high[k], x[k] + disk.radius);
    }
  }
  if (box.boundary[0] != Boundary::open)
    frame_.insert(frame_.end(),
                  {low[0], low[1], low[0], high[1], high[0], low[1], high[0], high[1]});
  if (box.boundary[1] != Boundary::open)
    frame_.insert(frame_.end(),
                  {low[0], low[1], high[0], low[1], low[0], high[1], high[0], high[1]});
  camera_.take(frame_);
}

void Filming::add_event(double t, const Gas::Next& event) {
  if (state_.size() > most_told_apart || event.kind == Gas::Next::kick) return;
  const std::array<std::size_t, 2> lit{event.first, event.second};
  camera_.mark(t, event.kind, std::span(lit).first(event.kind == Gas::Next::wall ? 1 : 2));
}

}  // namespace carom::spheres
