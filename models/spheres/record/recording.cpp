#include "models/spheres/record/recording.hpp"

#include "kernel/schedule/simulator.hpp"
#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {
namespace {

constexpr double default_intervals = 100;
constexpr std::size_t most_bodies_sampled_at_events = 16;

std::vector<Column> event_columns(std::size_t dim) {
  std::vector<Column> columns{{"t"}, {"event", {"collision", "wall"}}, {"i"}, {"j"}, {"pile_up"}};
  for (const char* when : {"", "_before"}) {
    for (const char* body : {"i", "j"}) {
      for (const std::string stem : {"", "v"}) {
        for (std::size_t k = 0; k < dim; ++k)
          columns.push_back({stem + std::string(axis_names[k]) + body + when});
      }
    }
  }
  return columns;
}

}  // namespace

std::array<std::vector<Column>, record_kinds> record_columns(std::size_t dim,
                                                             const RunOptions& options) {
  std::array<std::vector<Column>, record_kinds> columns;
  columns[events] = event_columns(dim);
  for (const Record kind : {trajectory, final, checkpoint}) {
    if (options.record[kind])
      columns[kind] = frame_columns(kind, dim, kind == checkpoint || options.framed[kind]);
  }
  columns[history] = {{"t"}, {"collisions"},     {"temperature"}, {"energy"}, {"pressure"},
                      {"Z"}, {"collision_rate"}, {"msd"},         {"height"}, {"pile_ups"}};
  columns[rdf] = RadialDistribution::columns();
  columns[velocities] = VelocityDistribution::columns();
  return columns;
}

Recording::Recording(const State& state, const Settings& settings, const RunOptions& options,
                     std::size_t dim, RecordWriter& out, double start)
    : state_(state),
      options_(options),
      dim_(dim),
      out_(out),
      frames_(out, options, dim),
      samples_(options.record[trajectory] || options.record[history] || options.record[rdf] ||
               options.record[velocities]),
      at_events_(samples_ && !options.every && state.size() <= most_bodies_sampled_at_events) {
  if (out.camera() != nullptr) filming_.emplace(state, *out.camera(), start);
  const auto bins = static_cast<std::size_t>(settings.number("bins", 200));
  if (options.record[rdf])
    pairs_.emplace(state, bins, settings.number("rdf_range", missing), options.simd);
  if (options.record[velocities]) velocities_.emplace(state.box.dim, bins);
  if (!samples_) return;

  RunOptions grid = options;
  grid.from = std::max(options.from, start);
  if (options.every) {
    grid_.emplace(grid);
    while (grid_->next_by(grid.from, false)) {
    }
    return;
  }
  if (options.until && *options.until > grid.from) {
    grid.every = (*options.until - grid.from) / default_intervals;
    grid_.emplace(grid, grid.from);
  } else {
    sample({start, Time<>(start) - state.epoch.start});
  }
  // Even steps in the count suit a gas that slows down.
  if (options.max_events) {
    collisions_apart_ = std::ceil(
        (static_cast<double>(*options.max_events) - state.tally.collisions) / default_intervals);
  } else if (!options.until) {
    collisions_apart_ = std::ceil(static_cast<double>(state.size()) / 10);
  }
  next_collisions_ = state.tally.collisions + collisions_apart_;
}

void Recording::sample_grid(const Moment& until, bool inclusive) {
  while (grid_) {
    const std::optional<double> t = grid_->next_by(until.t, inclusive);
    if (!t) return;
    sample({*t, *t >= until.t ? until.in_epoch : Time<>(*t) - state_.epoch.start});
  }
}

void Recording::sample(const Moment& at) {
  if (at.t < options_.from) return;
  const Snapshot snapshot(state_, std::max(at.in_epoch, state_.epoch.now));
  if (options_.record[trajectory]) frames_.add(trajectory, snapshot, at.t);
  if (options_.record[history]) add_history(snapshot, at.t);
  // Collisions are no fair sample of a run.
  if (!in_event_) {
    if (pairs_) pairs_->add(snapshot);
    if (velocities_) velocities_->add(snapshot);
  }
  sampled_at_ = at.t;
}

void Recording::add_history(const Snapshot& snapshot, double t) {
  const Snapshot::Measures now = snapshot.measures();
  const Tally tally = tally_at(state_, snapshot.epoch_time());
  const double pairs = tally.collisions - tally.wall_collisions;
  const Averages lately =
      sampled_at_ > -infinity
          ? averages(state_, tally.recent - sampled_, pairs - sampled_pairs_, t - sampled_at_)
          : Averages();
  sampled_ = tally.recent;
  sampled_pairs_ = pairs;
  out_.begin_row(history);
  out_.add({t, tally.collisions, now.temperature, now.energy, lately.pressure, lately.z,
            lately.collision_rate, now.msd, now.height, tally.pile_ups});
}

std::array<Particle, 2> Recording::bodies_of(const Gas::Next& event, double in_epoch) const {
  const Snapshot snapshot(state_, in_epoch);
  constexpr Vector none{missing, missing, missing};
  return {snapshot[event.first],
          event.kind == Gas::Next::wall ? Particle{none, none} : snapshot[event.second]};
}

void Recording::before(const Gas::Next& event) {
  const Moment now = moment_at(event.time);
  t_ = now.t;
  if (state_.tally.collisions >= next_collisions_) {
    next_collisions_ += collisions_apart_;
    const Moment midway = moment_at((state_.epoch.now + event.time) / 2);
    sample_grid(midway, false);
    if (midway.t > sampled_at_) sample(midway);
  }
  sample_grid(now, false);
  if (filming_) filming_->approach(now.t, now.in_epoch, false);
  in_event_ = true;
  if (at_events_) sample(now);
  if (!options_.record[events] || event.kind == Gas::Next::kick) return;
  before_ = bodies_of(event, event.time);
  pile_ups_ = state_.tally.pile_ups;
}

void Recording::after(const Gas::Next& event) {
  if (state_.epoch.events == 0) sampled_ = sampled_ - state_.tally.closed;
  if (at_events_) sample({t_, state_.epoch.now});
  in_event_ = false;
  if (filming_) filming_->add_event(t_, event);
  if (!options_.record[events] || event.kind == Gas::Next::kick || t_ < options_.from) return;
  const double second = event.second + 1.0;
  out_.begin_row(events);
  out_.add({t_, static_cast<double>(event.kind), event.first + 1.0,
            event.kind == Gas::Next::wall ? -second : second, state_.tally.pile_ups - pile_ups_});
  for (const std::array<Particle, 2>& bodies : {bodies_of(event, state_.epoch.now), before_}) {
    for (const Particle& body : bodies) {
      out_.add(std::span(body.x).first(dim_));
      out_.add(std::span(body.v).first(dim_));
    }
  }
}

void Recording::finish(const Moment& end) {
  sample_grid(end, true);
  const bool ends_on_sample = within_rounding_of(sampled_at_).value() >= end.t;
  if (samples_ && !options_.every && !ends_on_sample) sample(end);
  if (filming_) filming_->approach(end.t, end.in_epoch, true);
  for (const Record kind : {final, checkpoint}) {
    if (options_.record[kind]) frames_.add(kind, Snapshot(state_, end.in_epoch), end.t);
  }
  for (const auto& [kind, rows] : {std::pair{rdf, pairs_ ? pairs_->rows() : Rows()},
                                   {velocities, velocities_ ? velocities_->rows() : Rows()}}) {
    for (const std::vector<double>& row : rows) {
      out_.begin_row(kind);
      out_.add(row);
    }
  }
}

}  // namespace carom::spheres
