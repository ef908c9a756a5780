// A number type that holds one double for each of many runs. Highway includes this file once for
// every instruction set, so it has a toggle in place of an include guard.
//
// The shared templates are compiled for the baseline processor and reach SIMD speed by being
// inlined into a [[gnu::flatten]] function of the target. Batches and masks have copy
// constructors, so they are passed in memory and a call that is not inlined is slow but right.
#if defined(CAROM_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_BATCH_INL
#undef CAROM_BATCH_INL
#else
#define CAROM_BATCH_INL
#endif

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <hwy/highway.h>

#include "kernel/numeric/scalar.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;

inline constexpr std::size_t vector_lanes = hn::MaxLanes(Tag());

#define CAROM_EACH_VECTOR _Pragma("GCC unroll 8") for (std::size_t i = 0; i < N; ++i)

// Code for the baseline processor would align these to 16 bytes only.
// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would be compiled for the baseline processor.
template <std::size_t N>
struct alignas(sizeof(hn::Mask<Tag>)) Masks {
  Masks() { CAROM_EACH_VECTOR part[i] = hn::FirstN(Tag(), 0); }
  Masks(const Masks& other) { CAROM_EACH_VECTOR part[i] = other.part[i]; }
  Masks& operator=(const Masks&) = default;
  ~Masks() = default;

  static Masks all() {
    Masks mask;
    CAROM_EACH_VECTOR mask.part[i] = hn::FirstN(Tag(), vector_lanes);
    return mask;
  }

  /// From a bit for each lane.
  static Masks of_bits(std::uint64_t bits) {
    Masks mask;
    CAROM_EACH_VECTOR {
      const std::uint8_t bytes[8]{static_cast<std::uint8_t>(bits >> (i * vector_lanes))};
      mask.part[i] = hn::LoadMaskBits(Tag(), bytes);
    }
    return mask;
  }

  mutable hn::Mask<Tag> part[N];
};

/// N vectors side by side, which hide one another's latency.
template <std::size_t N>
struct alignas(sizeof(hn::Vec<Tag>)) BatchOf {
  static constexpr std::size_t lanes = N * vector_lanes;

  // GCC 12 cannot clear a vector from code for the baseline processor.
  BatchOf() : BatchOf(0.0) {}
  // The compiler's own copies move 16 bytes at a time, which stalls the wider loads that follow.
  BatchOf(const BatchOf& other) { CAROM_EACH_VECTOR part[i] = other.part[i]; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  BatchOf& operator=(const BatchOf& other) {
    CAROM_EACH_VECTOR part[i] = other.part[i];
    return *this;
  }
  ~BatchOf() = default;
  explicit BatchOf(double value) { CAROM_EACH_VECTOR part[i] = hn::Set(Tag(), value); }

  static BatchOf load(const double* from) {
    BatchOf result;
    CAROM_EACH_VECTOR result.part[i] = hn::LoadU(Tag(), from + i * vector_lanes);
    return result;
  }

  void store(double* to) const {
    CAROM_EACH_VECTOR hn::StoreU(part[i], Tag(), to + i * vector_lanes);
  }

  [[nodiscard]] double at(std::size_t lane) const {
    double value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(part) + lane * sizeof value, sizeof value);
    return value;
  }

  [[nodiscard]] double last() const { return hn::ExtractLane(part[N - 1], vector_lanes - 1); }

  // Without `mutable`, GCC 12 keeps a const local in memory, and stores to it in every loop.
  mutable hn::Vec<Tag> part[N];
};
// NOLINTEND(modernize-avoid-c-arrays)

// Four hide the latency of a division.
using Batch = BatchOf<4>;
using Mask = Masks<4>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CAROM_LANEWISE(Result, signature, value) \
  template <std::size_t N>                       \
  Result<N> signature {                          \
    Result<N> result;                            \
    CAROM_EACH_VECTOR result.part[i] = value;    \
    return result;                               \
  }
#define CAROM_BINARY(Result, name, operation)                            \
  CAROM_LANEWISE(Result, name(const BatchOf<N>& a, const BatchOf<N>& b), \
                 hn::operation(a.part[i], b.part[i]))                    \
  CAROM_LANEWISE(Result, name(const BatchOf<N>& a, double b),            \
                 hn::operation(a.part[i], hn::Set(Tag(), b)))            \
  CAROM_LANEWISE(Result, name(double a, const BatchOf<N>& b),            \
                 hn::operation(hn::Set(Tag(), a), b.part[i]))
// NOLINTEND(bugprone-macro-parentheses)

CAROM_BINARY(BatchOf, operator+, Add)
CAROM_BINARY(BatchOf, operator-, Sub)
CAROM_BINARY(BatchOf, operator*, Mul)
CAROM_BINARY(BatchOf, operator/, Div)
CAROM_BINARY(Masks, operator<, Lt)
CAROM_BINARY(Masks, operator<=, Le)
CAROM_BINARY(Masks, operator>, Gt)
CAROM_BINARY(Masks, operator>=, Ge)
CAROM_BINARY(Masks, operator==, Eq)
// True for NaN, as it is for doubles.
CAROM_LANEWISE(Masks, operator!=(const BatchOf<N>& a, const BatchOf<N>& b),
               hn::Not(hn::Eq(a.part[i], b.part[i])))
CAROM_LANEWISE(Masks, operator!=(const BatchOf<N>& a, double b),
               hn::Not(hn::Eq(a.part[i], hn::Set(Tag(), b))))
CAROM_LANEWISE(Masks, operator&&(const Masks<N>& a, const Masks<N>& b),
               hn::And(a.part[i], b.part[i]))
CAROM_LANEWISE(Masks, operator||(const Masks<N>& a, const Masks<N>& b),
               hn::Or(a.part[i], b.part[i]))
CAROM_LANEWISE(Masks, operator!(const Masks<N>& a), hn::Not(a.part[i]))
CAROM_LANEWISE(BatchOf, operator-(const BatchOf<N>& a), hn::Neg(a.part[i]))
CAROM_LANEWISE(BatchOf, abs(const BatchOf<N>& a), hn::Abs(a.part[i]))
CAROM_LANEWISE(BatchOf, sqrt(const BatchOf<N>& a), hn::Sqrt(a.part[i]))
CAROM_LANEWISE(BatchOf, floor(const BatchOf<N>& a), hn::Floor(a.part[i]))
CAROM_LANEWISE(BatchOf, select(const Masks<N>& condition, const BatchOf<N>& a, const BatchOf<N>& b),
               hn::IfThenElse(condition.part[i], a.part[i], b.part[i]))
CAROM_LANEWISE(BatchOf, multiply_add(const BatchOf<N>& a, const BatchOf<N>& b, const BatchOf<N>& c),
               hn::MulAdd(a.part[i], b.part[i], c.part[i]))
CAROM_LANEWISE(BatchOf, product_error(const BatchOf<N>& a, const BatchOf<N>& b),
               hn::MulSub(a.part[i], b.part[i], hn::Mul(a.part[i], b.part[i])))
CAROM_LANEWISE(BatchOf, add_scaled(const BatchOf<N>& a, const BatchOf<N>& b, double power_of_two),
               hn::MulAdd(b.part[i], hn::Set(Tag(), power_of_two), a.part[i]))
CAROM_LANEWISE(BatchOf, bits_of(const BatchOf<N>& a),
               hn::ConvertTo(Tag(), hn::BitCast(hn::RebindToSigned<Tag>(), a.part[i])))
CAROM_LANEWISE(BatchOf, with_bits(const BatchOf<N>& a),
               hn::BitCast(Tag(), hn::ConvertTo(hn::RebindToSigned<Tag>(), a.part[i])))

// In a tie or with NaN they give a, as those of scalar.hpp do. So do x86's instructions.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
CAROM_LANEWISE(BatchOf, larger(const BatchOf<N>& a, const BatchOf<N>& b),
               hn::Max(b.part[i], a.part[i]))
CAROM_LANEWISE(BatchOf, smaller(const BatchOf<N>& a, const BatchOf<N>& b),
               hn::Min(b.part[i], a.part[i]))
#endif

template <std::size_t N>
bool any(const Masks<N>& mask) {
  auto joined = mask.part[0];
  CAROM_EACH_VECTOR joined = hn::Or(joined, mask.part[i]);
  return !hn::AllFalse(Tag(), joined);
}

template <std::size_t N>
std::size_t count(const Masks<N>& mask) {
  std::size_t total = 0;
  CAROM_EACH_VECTOR total += hn::CountTrue(Tag(), mask.part[i]);
  return total;
}

/// A bit for each lane.
template <std::size_t N>
std::uint64_t bits_set(const Masks<N>& mask) {
  std::uint64_t bits = 0;
  CAROM_EACH_VECTOR {
    std::uint8_t bytes[8]{};  // NOLINT(modernize-avoid-c-arrays)
    hn::StoreMaskBits(Tag(), mask.part[i], bytes);
    bits |= std::uint64_t{bytes[0]} << (i * vector_lanes);
  }
  return bits;
}

template <std::size_t N, class Action>
void for_each_lane(const Masks<N>& mask, const Action& action) {
  for (std::uint64_t bits = bits_set(mask); bits != 0; bits &= bits - 1)
    action(static_cast<std::size_t>(std::countr_zero(bits)));
}

template <std::size_t N>
double& lane_of(BatchOf<N>& batch, std::size_t lane) {
  return reinterpret_cast<double*>(batch.part)[lane];
}

template <std::size_t N>
double lane_of(const BatchOf<N>& batch, std::size_t lane) {
  return batch.at(lane);
}

#undef CAROM_BINARY
#undef CAROM_LANEWISE
#undef CAROM_EACH_VECTOR

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
