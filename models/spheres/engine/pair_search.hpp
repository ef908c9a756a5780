// The first collision of a body with any of its neighbours.
#pragma once

#include <bit>

#include "kernel/predict/spheres.hpp"
#include "models/spheres/engine/neighbour_lists.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

/// What all predictions of a run share.
struct Flight {
  Periods periods;
  double g = 0;
  /// In a narrow box, the other images to try, in periods from the nearest.
  std::vector<Vector> images{};
};

/// The numbers of a Body, or of one in each lane.
template <class Number>
using BodyFields = std::array<Number, sizeof(Body) / sizeof(double)>;

/// It depends on the two bodies alone, to the bit, since both are taken to the later of their
/// clocks. It does not matter which of them asks, and `now` only picks the periodic images to try.
template <std::size_t D, class Number>
Number collision_time(const Flight& flight, const Body& body, const BodyFields<Number>& other,
                      double now) {
  constexpr std::size_t v = offsetof(Body, v) / sizeof(double);
  const Number& other_clock = other[offsetof(Body, clock) / sizeof(double)];
  const Number contact = other[offsetof(Body, radius) / sizeof(double)] + body.radius;
  const Number start = larger(other_clock, Number(body.clock));
  const Number flown = start - body.clock;
  const Number other_flown = start - other_clock;
  const Number since = now - start;
  std::array<Number, D> offset, velocity, turns, image;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < D; ++k) {
    offset[k] = multiply_add(other[v + k], other_flown, other[k]) -
                multiply_add(Number(body.v[k]), flown, Number(body.x[k]));
    velocity[k] = other[v + k] - body.v[k];
    if (k == D - 1 && flight.g != 0) {
      offset[k] = offset[k] - (other_flown * other_flown - flown * flown) * (flight.g / 2);
      velocity[k] = velocity[k] - (other_flown - flown) * flight.g;
    }
    const Number present = multiply_add(velocity[k], since, offset[k]);
    turns[k] = multiply_add(present, Number(flight.periods.inverse[k]), Number(rounder)) - rounder;
    image[k] = multiply_add(turns[k], Number(-flight.periods.length[k]), offset[k]);
  }
  Number time = sphere_collision_time(image, velocity, contact);
  if (!flight.images.empty()) [[unlikely]] {
    for (const Vector& more : flight.images) {
#pragma GCC unroll 3
      for (std::size_t k = 0; k < D; ++k)
        image[k] =
            multiply_add(Number(turns[k] + more[k]), Number(-flight.periods.length[k]), offset[k]);
      time = smaller(time, sphere_collision_time(image, velocity, contact));
    }
  }
  return start + time;
}

template <std::size_t D>
double collision_time(const Flight& flight, const Body& body, const Body& other, double now) {
  return collision_time<D>(flight, body, std::bit_cast<BodyFields<double>>(other), now);
}

struct Forecast {
  /// A tie goes to the lowest id.
  void offer(double other_time, BodyId other) {
    if (other_time < time || (other_time == time && other < partner)) *this = {other_time, other};
  }

  double time = infinity;
  BodyId partner = 0;
};

/// `others` must be one of NeighbourLists, since it is read past its end.
using PairSearch = Forecast (*)(const Flight& flight, const Body* bodies, const Body& body,
                                std::span<const BodyId> others, double now);

PairSearch pair_search(std::size_t dim, Simd level);

}  // namespace carom::spheres
