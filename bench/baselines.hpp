// What a careful programmer would write without carom. Compiled with -O3 -march=native.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace carom::bench {

/// C12 for each e, in a loop written for four equal spheres.
void four_equal_spheres(const double* e, std::size_t runs, double* collisions,
                        double* last_velocity);

/// Any number of spheres with any masses, gaps of 1 and the first at speed 1. It stops at the
/// last collision. It cannot tell a collapse, and so stops after `most_collisions`.
void general_chain(const double* e, std::size_t runs, const double* mass, std::size_t spheres,
                   std::uint64_t most_collisions, double* collisions, double* last_velocity);

/// Equal spheres with gaps of 1, the first at speed 1.
struct ChainLoop {
  enum class Law { newton, cluster, viscoelastic, tc };

  std::size_t spheres = 4;
  Law law = Law::newton;
  bool floor = false;  ///< The walls are at a distance of 1.
  bool ceiling = false;
  bool ring = false;
  double g = 0;
  double tc = 0;
  double until = 1e300;
};

/// The textbook loop, with no care for rounding or collapse. With `events`, it appends a row for
/// each collision with the columns of --events.
void any_chain(const ChainLoop& chain, const double* e, std::size_t runs, double* collisions,
               double* last_velocity, std::vector<double>* events = nullptr);

}  // namespace carom::bench
