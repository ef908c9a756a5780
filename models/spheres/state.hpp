// All that a run is at one moment, and so what a checkpoint holds.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/numeric/large_vector.hpp"
#include "kernel/predict/shaken_floor.hpp"
#include "kernel/schedule/time.hpp"
#include "models/spheres/space/grid.hpp"
#include "models/table.hpp"

namespace carom::spheres {

enum class Law { newton, viscoelastic, tc };

struct Physics {
  [[nodiscard]] bool has_thermostat() const { return !std::isnan(thermostat); }
  [[nodiscard]] bool floor_moves() const { return floor_amplitude > 0 && floor_frequency > 0; }

  double e = 1;
  double e_wall = 1;
  Law law = Law::newton;
  double v_ref = 1;
  double tc = missing;
  double pile_gap = 1e-3;
  double g = 0;
  double floor_amplitude = 0;
  double floor_frequency = 0;
  double thermostat = missing;
  double thermostat_rate = 1;
};

/// What a prediction needs of a body, in one line of the cache. Only its own collisions change it.
struct alignas(64) Body {
  /// Moves it to the time t, falling at g down the last axis.
  void fly(std::size_t dim, double t, double g) {
    const double flown = t - clock;
    for (std::size_t k = 0; k < dim; ++k) x[k] += v[k] * flown;
    if (g != 0) {
      x[dim - 1] -= g / 2 * flown * flown;
      v[dim - 1] -= g * flown;
    }
    clock = t;
  }

  Vector x{};
  Vector v{};
  double clock = 0;
  double radius = 0;
};

/// The rest of a body, in a second line.
struct alignas(64) BodyDetails {
  double mass = 1;
  double last_collision = -1e300;
  std::array<std::int32_t, 3> image{};
  std::uint8_t streak = 0;  ///< Its collisions in a row that came in a pile-up.

  // The engine's notes. No result depends on them, and no checkpoint holds them.
  std::int8_t shell_doublings = 0;
  std::uint16_t quiet_renewals = 0;
  double planned_at = 0;
  Envelope envelope{};
  float shell = 0;
  BodyId partner = 0;
};

inline void wrap(const Periods& periods, std::size_t dim, Body& body, BodyDetails& detail) {
  for (std::size_t k = 0; k < dim; ++k)
    detail.image[k] += static_cast<std::int32_t>(periods.wrap(k, body.x[k]));
}

struct Integrals {
  friend Integrals operator+(const Integrals& a, const Integrals& b) {
    return {a.virial + b.virial, a.heat + b.heat};
  }
  friend Integrals operator-(const Integrals& a, const Integrals& b) {
    return {a.virial - b.virial, a.heat - b.heat};
  }

  double virial = 0;
  double heat = 0;  ///< Of the kinetic energy that counts as temperature, over time.
};

/// The sums that the averages come from.
struct Tally {
  static constexpr std::size_t most_blocks = 32;

  double collisions = 0;
  double wall_collisions = 0;
  double pile_ups = 0;

  // A gas that has cooled adds too little to tell in a sum over the whole run.
  Integrals recent;  ///< In this epoch.
  Integrals past;    ///< In all earlier ones.
  Integrals closed;  ///< In the last of those. No checkpoint holds it.

  // As they were at the last event.
  double time = 0;
  double heat = 0;
  Vector momentum{};

  // The integrals at the end of each block of collisions.
  double block_size = 8;
  double block_end = 8;
  std::size_t blocks = 0;
  std::array<Integrals, most_blocks> by_block{};
};

/// Times and coordinates are those of an epoch. Each epoch starts its clock at 0 and follows the
/// centre of mass, so that neither a late time nor a fast drift costs digits.
struct Epoch {
  Time<> start;
  double now = 0;
  double events = 0;
  double floor_phase = 0;
  double speed = 0;  ///< The highest at its start.
  double heat = 0;   ///< At its start.
  Vector offset{};
  Vector drift{};
};

struct Thermostat {
  double kicks = 0;
  double next_kick = missing;
};

struct State {
  [[nodiscard]] std::size_t size() const { return bodies.size(); }
  [[nodiscard]] std::size_t last_axis() const { return box.dim - 1; }
  /// With no floor all fall alike, which is left to the coordinates of the epoch.
  [[nodiscard]] double felt_gravity() const { return box.has_walls(last_axis()) ? physics.g : 0; }
  [[nodiscard]] ShakenFloor floor() const {
    return {physics.floor_amplitude, physics.floor_frequency, epoch.floor_phase};
  }

  Box box;
  Physics physics;
  std::uint64_t seed = 0;
  std::uint64_t replica = 0;
  LargeVector<Body> bodies;
  LargeVector<BodyDetails> details;
  std::vector<Vector> origins;  ///< Where each was at t = 0. Empty until the clock has started.
  Epoch epoch;
  Tally tally;
  Thermostat thermostat;
  double resumed_at = 0;  ///< The time at which its checkpoint was taken.
};

}  // namespace carom::spheres
