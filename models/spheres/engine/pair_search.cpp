#include "models/spheres/engine/pair_search.hpp"

#include "kernel/predict/spheres.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/spheres/engine/pair_search.cpp"
#include <hwy/foreach_target.h>

#include "kernel/numeric/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::spheres::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using carom::HWY_NAMESPACE::Tag;
using Lanes = carom::HWY_NAMESPACE::BatchOf<1>;
constexpr std::size_t lanes = Lanes::lanes;
constexpr std::size_t fields = sizeof(Body) / sizeof(double);
using Fields = std::array<Lanes, fields>;

#define CAROM_UNROLLED _Pragma("GCC unroll 8")

/// Loads a body into each lane. Whole rows and shuffles are several times as fast as gathers.
Fields transposed(const Body* bodies, const BodyId* ids) {
  Fields columns;
  CAROM_UNROLLED for (std::size_t first = 0; first < fields; first += lanes) {
    std::array<Lanes, lanes> rows;
    CAROM_UNROLLED for (std::size_t i = 0; i < lanes; ++i) rows[i] =
        Lanes::load(reinterpret_cast<const double*>(bodies + ids[i]) + first);
#if HWY_TARGET != HWY_SCALAR
    CAROM_UNROLLED for (std::size_t round = 1; round < lanes; round *= 2) {
      const std::array<Lanes, lanes> old = rows;
      CAROM_UNROLLED for (std::size_t i = 0; i < lanes / 2; ++i) {
        rows[i].part[0] = hn::ConcatEven(Tag(), old[2 * i + 1].part[0], old[2 * i].part[0]);
        rows[i + lanes / 2].part[0] =
            hn::ConcatOdd(Tag(), old[2 * i + 1].part[0], old[2 * i].part[0]);
      }
    }
#endif
    CAROM_UNROLLED for (std::size_t i = 0; i < lanes; ++i) columns[first + i] = rows[i];
  }
  return columns;
}

/// Both bodies are taken to the later of their clocks.
template <std::size_t D>
Lanes collision_times(const Flight& flight, const Body& body, const Fields& other, double now) {
  constexpr std::size_t v = offsetof(Body, v) / sizeof(double);
  const Lanes& other_clock = other[offsetof(Body, clock) / sizeof(double)];
  const Lanes contact = other[offsetof(Body, radius) / sizeof(double)] + body.radius;
  const Lanes start = larger(other_clock, Lanes(body.clock));
  const Lanes flown = start - body.clock;
  const Lanes other_flown = start - other_clock;
  const Lanes since = now - start;
  std::array<Lanes, D> offset;
  std::array<Lanes, D> velocity;
  CAROM_UNROLLED for (std::size_t k = 0; k < D; ++k) {
    offset[k] = (other[k] + other[v + k] * other_flown) - (body.x[k] + body.v[k] * flown);
    velocity[k] = other[v + k] - body.v[k];
    if (k == D - 1 && flight.g != 0) {
      offset[k] = offset[k] - (other_flown * other_flown - flown * flown) * (flight.g / 2);
      velocity[k] = velocity[k] - (other_flown - flown) * flight.g;
    }
  }
  std::array<Lanes, D> turns;
  std::array<Lanes, D> image;
  CAROM_UNROLLED for (std::size_t k = 0; k < D; ++k) {
    turns[k] = rounded((offset[k] + velocity[k] * since) * flight.periods.inverse[k]);
    image[k] = offset[k] - turns[k] * flight.periods.length[k];
  }
  Lanes time = sphere_collision_time(image, velocity, contact);
  for (const Vector& more : flight.images) {
    CAROM_UNROLLED for (std::size_t k = 0; k < D; ++k) image[k] =
        offset[k] - (turns[k] + more[k]) * flight.periods.length[k];
    time = smaller(time, sphere_collision_time(image, velocity, contact));
  }
  return start + time;
}

Lanes as_numbers(const BodyId* ids) {
  const hn::Rebind<std::int32_t, Tag> whole;
  Lanes numbers;
  numbers.part[0] =
      hn::PromoteTo(Tag(), hn::LoadU(whole, reinterpret_cast<const std::int32_t*>(ids)));
  return numbers;
}

double least(const Lanes& values) { return hn::GetLane(hn::MinOfLanes(Tag(), values.part[0])); }

template <std::size_t D>
[[gnu::flatten]] Forecast search(const Flight& flight, const Body* bodies, const Body& body,
                                 std::span<const BodyId> others, double now) {
  if (others.empty()) return {};
  // A short list is filled up with its last id, and the last round of a long one overlaps.
  std::array<BodyId, lanes> filled;
  if (others.size() < lanes) {
    for (std::size_t i = 0; i < lanes; ++i) filled[i] = others[std::min(i, others.size() - 1)];
    others = filled;
  }
  Lanes first(infinity);
  Lanes partner(0.0);
  for (std::size_t at = 0; at < others.size(); at += lanes) {
    const BodyId* ids = others.data() + std::min(at, others.size() - lanes);
    const Lanes time = collision_times<D>(flight, body, transposed(bodies, ids), now);
    const Lanes id = as_numbers(ids);
    partner = select(time < first || (time == first && id < partner), id, partner);
    first = smaller(first, time);
  }
  const double time = least(first);
  return {time, static_cast<BodyId>(least(select(first == time, partner, Lanes(0x1p31))))};
}

#undef CAROM_UNROLLED

}  // namespace

PairSearch search_for(std::size_t dim) { return dim == 2 ? search<2> : search<3>; }

}  // namespace carom::spheres::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::spheres {

PairSearch pair_search(std::size_t dim, Simd level) {
  return CAROM_FOR_LEVEL(level, search_for)(dim);
}

}  // namespace carom::spheres
#endif
