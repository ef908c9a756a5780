// What a careful programmer would write without carom. Compiled with -O3 -march=native.
#pragma once

#include <cstddef>
#include <cstdint>

namespace carom::bench {

/// C12 for each e, in a loop written for four equal spheres.
void four_equal_spheres(const double* e, std::size_t runs, double* collisions,
                        double* last_velocity);

/// Any number of spheres with any masses, gaps of 1 and the first at speed 1. It stops at the
/// last collision. It cannot tell a collapse, and so stops after `most_collisions`.
void general_chain(const double* e, std::size_t runs, const double* mass, std::size_t spheres,
                   std::uint64_t most_collisions, double* collisions, double* last_velocity);

}  // namespace carom::bench
