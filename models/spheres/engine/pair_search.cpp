#include "models/spheres/engine/pair_search.hpp"

#include "kernel/numeric/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/spheres/engine/pair_search.cpp"
#include <hwy/foreach_target.h>

#include "kernel/numeric/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::spheres::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

template <std::size_t D>
Forecast search(const Flight& flight, const Body* bodies, const Body& body,
                std::span<const BodyId> others, double now) {
  return fused<double>([&] {
    Forecast first;
    for (const BodyId other : others)
      first.offer(collision_time<D>(flight, body, bodies[other], now), other);
    return first;
  });
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using carom::HWY_NAMESPACE::BatchOf;
using carom::HWY_NAMESPACE::Tag;
using carom::HWY_NAMESPACE::vector_lanes;

#define CAROM_UNROLLED _Pragma("GCC unroll 8")

/// Loads a body into each lane. Whole rows and shuffles are several times as fast as gathers.
template <std::size_t N>
BodyFields<BatchOf<N> > transposed(const Body* bodies, const BodyId* ids) {
  constexpr std::size_t half = vector_lanes / 2;
  BodyFields<BatchOf<N> > fields;
  CAROM_UNROLLED for (std::size_t part = 0; part < N; ++part, ids += vector_lanes) {
    CAROM_UNROLLED for (std::size_t first = 0; first < fields.size(); first += vector_lanes) {
      BatchOf<vector_lanes> rows;
      CAROM_UNROLLED for (std::size_t i = 0; i < vector_lanes; ++i) rows.part[i] =
          hn::Load(Tag(), reinterpret_cast<const double*>(bodies + ids[i]) + first);
      CAROM_UNROLLED for (std::size_t round = 1; round < vector_lanes; round *= 2) {
        const BatchOf<vector_lanes> old = rows;
        CAROM_UNROLLED for (std::size_t i = 0; i < half; ++i) {
          const auto low = old.part[2 * i];
          const auto high = old.part[2 * i + 1];
          if (vector_lanes != 4) {
            rows.part[i] = hn::ConcatEven(Tag(), high, low);
            rows.part[half + i] = hn::ConcatOdd(Tag(), high, low);
          } else if (round == 1) {  // AVX2 has no one instruction for those.
            rows.part[i] = hn::InterleaveLower(Tag(), low, high);
            rows.part[half + i] = hn::InterleaveUpper(Tag(), low, high);
          } else {
            rows.part[i] = hn::ConcatLowerLower(Tag(), high, low);
            rows.part[half + i] = hn::ConcatUpperUpper(Tag(), high, low);
          }
        }
      }
      CAROM_UNROLLED for (std::size_t i = 0; i < vector_lanes; ++i) fields[first + i].part[part] =
          rows.part[i];
    }
  }
  return fields;
}

template <std::size_t D, std::size_t N>
Forecast search_lanes(const Flight& flight, const Body* bodies, const Body& body, const BodyId* ids,
                      double now) {
  const BatchOf<N> times = collision_time<D>(flight, body, transposed<N>(bodies, ids), now);
  auto least = times.part[0];
  CAROM_UNROLLED for (std::size_t part = 1; part < N; ++part) least =
      hn::Min(least, times.part[part]);
  const double time = hn::GetLane(hn::MinOfLanes(Tag(), least));
  std::uint64_t lanes = bits_set(times == time);
  Forecast first{time, ids[std::countr_zero(lanes)]};
  while ((lanes &= lanes - 1) != 0 && time != infinity)
    first.offer(time, ids[std::countr_zero(lanes)]);
  return first;
}

// Vectors side by side hide one another's latency, and one round of the widest takes most lists.
template <std::size_t D>
[[gnu::flatten]] Forecast search(const Flight& flight, const Body* bodies, const Body& body,
                                 std::span<const BodyId> others, double now) {
  constexpr std::size_t vectors = D == 2 ? 2 : 3;
  constexpr std::size_t lanes = vectors * vector_lanes;
  static_assert(lanes <= NeighbourLists::readable);
  Forecast first = search_lanes<D, vectors>(flight, bodies, body, others.data(), now);
  constexpr std::size_t more_vectors = vector_lanes < 8 ? vectors : 1;
  for (std::size_t at = lanes; at < others.size(); at += more_vectors * vector_lanes) {
    const BodyId* ids = others.data() + std::min(at, others.size() - more_vectors * vector_lanes);
    const Forecast more = search_lanes<D, more_vectors>(flight, bodies, body, ids, now);
    first.offer(more.time, more.partner);
  }
  return first;
}

#undef CAROM_UNROLLED

#endif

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
