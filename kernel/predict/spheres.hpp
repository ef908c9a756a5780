// When two spheres meet, and when a point leaves a sphere, in straight flight in D dimensions.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "kernel/numeric/scalar.hpp"

namespace carom {

template <std::size_t D>
double dot(const std::array<double, D>& a, const std::array<double, D>& b) {
  double sum = a[0] * b[0];
  for (std::size_t k = 1; k < D; ++k) sum += a[k] * b[k];
  return sum;
}

template <class Real, std::size_t D>
Real fused_dot(const std::array<Real, D>& a, const std::array<Real, D>& b) {
  Real sum = a[0] * b[0];
#pragma GCC unroll 3
  for (std::size_t k = 1; k < D; ++k) sum = multiply_add(a[k], b[k], sum);
  return sum;
}

/// The passage of a point at `offset` + `velocity` t through a sphere about the origin. It starts
/// from the nearest approach, so a graze is found as well from far away as from close by.
template <class Real>
struct Passage {
  template <std::size_t D>
  Passage(const std::array<Real, D>& offset, const std::array<Real, D>& velocity,
          const Real& radius) {
    const Real slowness = Real(-1.0) / fused_dot(velocity, velocity);
    nearest = fused_dot(offset, velocity) * slowness;
    Real outside = -(radius * radius);
#pragma GCC unroll 3
    for (std::size_t k = 0; k < D; ++k) {
      const Real miss = multiply_add(velocity[k], nearest, offset[k]);
      outside = multiply_add(miss, miss, outside);
    }
    half_squared = outside * slowness;
  }

  Real nearest;       ///< The time of the nearest approach.
  Real half_squared;  ///< The square of half the time inside; negative for a miss.
};

/// The first t >= 0 at which spheres that approach are `contact` apart, or else infinity. A touch
/// is no collision. Negating `offset` and `velocity` changes no bit.
template <class Real, std::size_t D>
Real sphere_collision_time(const std::array<Real, D>& offset, const std::array<Real, D>& velocity,
                           const Real& contact) {
  const Real zero(0.0);
  const Passage<Real> passage(offset, velocity, contact);
  const Real time = larger(zero, Real(passage.nearest - sqrt(abs(passage.half_squared))));
  return select(smaller(passage.half_squared, passage.nearest) > zero, time,
                Real(std::numeric_limits<double>::infinity()));
}

/// When a moving point inside a sphere leaves it.
template <class Real, std::size_t D>
Real sphere_exit_time(const std::array<Real, D>& offset, const std::array<Real, D>& velocity,
                      const Real& radius) {
  const Real zero(0.0);
  const Passage<Real> passage(offset, velocity, radius);
  return larger(zero, Real(passage.nearest + sqrt(larger(zero, passage.half_squared))));
}

}  // namespace carom
