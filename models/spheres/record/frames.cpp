#include "models/spheres/record/frames.hpp"

#include <set>

#include "models/spheres/checkpoint.hpp"
#include "models/spheres/info.hpp"

namespace carom::spheres {

std::vector<Column> frame_columns(Record kind, std::size_t dim, bool framed) {
  std::vector<Column> columns;
  const auto add_axes = [&](const std::string& stem, const std::vector<std::string>& words = {}) {
    for (std::size_t k = 0; k < dim; ++k)
      columns.push_back({stem + std::string(axis_names[k]), words});
  };
  if (framed || kind == trajectory) columns = {{"t"}, {"id"}};
  add_axes(""), add_axes("v");
  columns.insert(columns.end(), {{"radius"}, {"mass"}});
  add_axes("i");
  if (!framed) return columns;
  columns.push_back({"type"});
  if (kind == checkpoint) {
    add_axes("origin_");
    columns.insert(columns.end(), {{"clock"}, {"last_collision"}, {"streak"}});
  }
  const std::size_t of_bodies = columns.size();
  columns.insert(columns.end(), {{"frame"}, {"bodies"}});
  add_axes("side_"), add_axes("boundary_", parameter_named("boundary").words), add_axes("low_"),
      add_axes("high_");
  if (kind == checkpoint) {
    for (const auto& key : checkpoint_keys({})) columns.push_back({key.first});
  }
  for (Column& column : std::span(columns).subspan(of_bodies)) column.per_frame = true;
  return columns;
}

std::vector<double> FrameRecorder::frame_values(Record kind, const Snapshot& snapshot) const {
  const State& state = snapshot.state();
  Vector low{};
  Vector high = state.box.side;
  Vector boundary{};
  for (std::size_t k = 0; k < dim_; ++k) {
    boundary[k] = static_cast<double>(state.box.boundary[k]);
    if (state.box.boundary[k] != Boundary::open) continue;
    low[k] = infinity, high[k] = -infinity;
    for (std::size_t i = 0; i < state.size(); ++i) {
      const Particle particle = snapshot[i];
      low[k] = std::min(low[k], particle.x[k] - particle.radius);
      high[k] = std::max(high[k], particle.x[k] + particle.radius);
    }
  }
  if (state.physics.floor_moves()) low[state.last_axis()] = -state.physics.floor_amplitude;
  std::vector<double> values{kind == trajectory ? frames_ : 0, static_cast<double>(state.size())};
  for (const Vector& axes : {state.box.side, boundary, low, high})
    values.insert(values.end(), axes.begin(), axes.begin() + dim_);
  if (kind == checkpoint) {
    for (const auto& key : checkpoint_keys(state)) values.push_back(key.second);
  }
  return values;
}

// By rising radius and mass. Bodies that nearly all differ are of one type.
double FrameRecorder::type_of(const State& state, const Particle& particle) {
  constexpr std::size_t most_species = 32;
  if (species_.empty()) {
    std::set<std::pair<double, double>> found;
    for (std::size_t i = 0; i < state.size() && found.size() <= most_species; ++i)
      found.emplace(state.bodies[i].radius, state.details[i].mass);
    species_.assign(found.begin(), found.end());
  }
  if (species_.size() > most_species) return 1;
  const auto after = std::ranges::upper_bound(species_, std::pair(particle.radius, particle.mass));
  return static_cast<double>(after - species_.begin());
}

void FrameRecorder::add(Record kind, const Snapshot& snapshot, double t) {
  const State& state = snapshot.state();
  const bool framed = kind == checkpoint || options_.framed[kind];
  const std::vector<double> of_frame =
      framed ? frame_values(kind, snapshot) : std::vector<double>();
  for (std::size_t i = 0; i < state.size(); ++i) {
    const Body& body = state.bodies[i];
    const BodyDetails& detail = state.details[i];
    Particle particle = snapshot[i];
    if (kind == checkpoint) {
      particle.x = body.x, particle.v = body.v;
      std::ranges::copy(detail.image, particle.image.begin());
    }
    out_.begin_row(kind);
    const auto add_axes = [&](const Vector& axes) { out_.add(std::span(axes).first(dim_)); };
    if (framed || kind == trajectory) out_.add({t, static_cast<double>(i + 1)});
    add_axes(particle.x), add_axes(particle.v);
    out_.add({particle.radius, particle.mass});
    add_axes(particle.image);
    if (framed) out_.add({type_of(state, particle)});
    if (kind == checkpoint) {
      add_axes(state.origins[i]);
      out_.add({body.clock, detail.last_collision, static_cast<double>(detail.streak)});
    }
    if (i == 0) out_.add(of_frame);
  }
  if (kind == trajectory) ++frames_;
}

}  // namespace carom::spheres
