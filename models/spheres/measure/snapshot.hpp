#pragma once

#include "models/spheres/state.hpp"

namespace carom::spheres {

/// A body as the user sees it.
struct Particle {
  Vector x{};  ///< In the box.
  Vector v{};
  Vector image{};
  double radius = 0;
  double mass = 0;
};

/// Reads a state at a time of its epoch before the next event. It changes nothing, so no result
/// depends on what is recorded.
class Snapshot {
 public:
  /// In the coordinates of the epoch.
  struct Sums {
    double mass = 0;
    Vector momentum{};
    Vector bulk{};    ///< The velocity of the centre of mass, on the axes without walls.
    double heat = 0;  ///< The kinetic energy apart from that.
    double highest_speed = 0;
  };

  struct Measures {
    double temperature = 0;
    double energy = 0;
    double msd = 0;
    double height = 0;
  };

  Snapshot(const State& state, double t);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::size_t size() const { return state_.size(); }
  [[nodiscard]] double epoch_time() const { return t_; }
  /// Where the origin of the epoch's coordinates is, and how fast it moves.
  [[nodiscard]] const Vector& offset() const { return offset_; }
  [[nodiscard]] const Vector& drift() const { return drift_; }

  /// In the coordinates of the epoch.
  [[nodiscard]] Body body(std::size_t i) const {
    Body body = state_.bodies[i];
    body.fly(state_.box.dim, t_, state_.felt_gravity());
    return body;
  }
  [[nodiscard]] Particle operator[](std::size_t i) const;
  [[nodiscard]] Vector unwrapped(const Particle& particle) const;

  [[nodiscard]] Sums sums() const;
  [[nodiscard]] Measures measures() const;

 private:
  const State& state_;
  double t_;
  Periods periods_;
  Vector offset_{}, drift_{};
};

}  // namespace carom::spheres
