// All that a run writes beside its row. It only reads the state.
#pragma once

#include "models/spheres/measure/distributions.hpp"
#include "models/spheres/record/filming.hpp"
#include "models/spheres/record/frames.hpp"
#include "models/spheres/settings.hpp"

namespace carom::spheres {

std::array<std::vector<Column>, record_kinds> record_columns(std::size_t dim,
                                                             const RunOptions& options);

/// A time, and the same on the clock of the state's epoch.
struct Moment {
  double t;
  double in_epoch;
};

class Recording {
 public:
  /// `dim` is that of the columns.
  Recording(const State& state, const Settings& settings, const RunOptions& options,
            std::size_t dim, RecordWriter& out, double start);

  void before(const Gas::Next& event);
  void after(const Gas::Next& event);
  void finish(const Moment& end);

 private:
  [[nodiscard]] Moment moment_at(double in_epoch) const {
    return {(state_.epoch.start + in_epoch).value(), in_epoch};
  }
  void sample_grid(const Moment& until, bool inclusive);
  void sample(const Moment& at);
  void add_history(const Snapshot& snapshot, double t);
  [[nodiscard]] std::array<Particle, 2> bodies_of(const Gas::Next& event, double in_epoch) const;

  const State& state_;
  const RunOptions& options_;
  std::size_t dim_;
  RecordWriter& out_;
  FrameRecorder frames_;
  std::optional<Filming> filming_;
  std::optional<RadialDistribution> pairs_;
  std::optional<VelocityDistribution> velocities_;

  // When to sample.
  bool samples_;
  bool at_events_;
  std::optional<TimeGrid> grid_;
  double collisions_apart_ = infinity;
  double next_collisions_ = infinity;
  double sampled_at_ = -infinity;
  double sampled_pairs_ = 0;
  Integrals
      sampled_;  // The value of Tally::recent then, less what earlier epochs have added since.

  // The event under way.
  bool in_event_ = false;
  double t_ = 0;
  std::array<Particle, 2> before_{};
  double pile_ups_ = 0;
};

}  // namespace carom::spheres
