// A number type that holds one double for each of many runs. Highway includes this file once for
// every instruction set, so it has a toggle in place of an include guard.
//
// The shared templates are compiled for the baseline processor and reach SIMD speed by being
// inlined into a [[gnu::flatten]] function of the target. A batch has several vectors, so it is
// passed in memory and a call that is not inlined is slow but right.
#if defined(CAROM_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_BATCH_INL
#undef CAROM_BATCH_INL
#else
#define CAROM_BATCH_INL
#endif

#include <cstddef>
#include <cstring>

#include <hwy/highway.h>

#include "kernel/numeric/scalar.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;

// Independent vectors side by side hide the latency of a division.
inline constexpr std::size_t batch_vectors = 4;
inline constexpr std::size_t vector_lanes = hn::MaxLanes(Tag());

#define CAROM_EACH_VECTOR _Pragma("GCC unroll 8") for (std::size_t i = 0; i < batch_vectors; ++i)

// Code for the baseline processor would align these to 16 bytes only.
// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would be compiled for the baseline processor.
struct alignas(sizeof(hn::Mask<Tag>)) Mask {
  static Mask all() {
    Mask mask;
    CAROM_EACH_VECTOR mask.part[i] = hn::FirstN(Tag(), vector_lanes);
    return mask;
  }

  hn::Mask<Tag> part[batch_vectors];
};

struct alignas(sizeof(hn::Vec<Tag>)) Batch {
  static constexpr std::size_t lanes = batch_vectors * vector_lanes;

  Batch() = default;
  // The compiler's own copies move 16 bytes at a time, which stalls the wider loads that follow.
  Batch(const Batch& other) { CAROM_EACH_VECTOR part[i] = other.part[i]; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  Batch& operator=(const Batch& other) {
    CAROM_EACH_VECTOR part[i] = other.part[i];
    return *this;
  }
  ~Batch() = default;
  explicit Batch(double value) { CAROM_EACH_VECTOR part[i] = hn::Set(Tag(), value); }

  static Batch load(const double* from) {
    Batch result;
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

  [[nodiscard]] double last() const {
    return hn::ExtractLane(part[batch_vectors - 1], vector_lanes - 1);
  }

  hn::Vec<Tag> part[batch_vectors];
};
// NOLINTEND(modernize-avoid-c-arrays)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CAROM_LANEWISE(Result, signature, value) \
  inline Result signature {                      \
    Result result;                               \
    CAROM_EACH_VECTOR result.part[i] = value;    \
    return result;                               \
  }
#define CAROM_BINARY(Result, name, Operand, operation)             \
  CAROM_LANEWISE(Result, name(const Operand& a, const Operand& b), \
                 hn::operation(a.part[i], b.part[i]))
// NOLINTEND(bugprone-macro-parentheses)

CAROM_BINARY(Batch, operator+, Batch, Add)
CAROM_BINARY(Batch, operator-, Batch, Sub)
CAROM_BINARY(Batch, operator*, Batch, Mul)
CAROM_BINARY(Batch, operator/, Batch, Div)
CAROM_BINARY(Batch, larger, Batch, Max)
CAROM_BINARY(Batch, smaller, Batch, Min)
CAROM_BINARY(Mask, operator<, Batch, Lt)
CAROM_BINARY(Mask, operator<=, Batch, Le)
CAROM_BINARY(Mask, operator>, Batch, Gt)
CAROM_BINARY(Mask, operator>=, Batch, Ge)
CAROM_BINARY(Mask, operator==, Batch, Eq)
CAROM_BINARY(Mask, operator&&, Mask, And)
CAROM_BINARY(Mask, operator||, Mask, Or)
CAROM_LANEWISE(Mask, operator!(const Mask& a), hn::Not(a.part[i]))
CAROM_LANEWISE(Batch, operator-(const Batch& a), hn::Neg(a.part[i]))
CAROM_LANEWISE(Batch, abs(const Batch& a), hn::Abs(a.part[i]))
CAROM_LANEWISE(Batch, select(const Mask& condition, const Batch& a, const Batch& b),
               hn::IfThenElse(condition.part[i], a.part[i], b.part[i]))
CAROM_LANEWISE(Batch, add_scaled(const Batch& a, const Batch& b, double power_of_two),
               hn::MulAdd(b.part[i], hn::Set(Tag(), power_of_two), a.part[i]))

inline bool any(const Mask& mask) {
  auto joined = mask.part[0];
  CAROM_EACH_VECTOR joined = hn::Or(joined, mask.part[i]);
  return !hn::AllFalse(Tag(), joined);
}

inline std::size_t count(const Mask& mask) {
  std::size_t total = 0;
  CAROM_EACH_VECTOR total += hn::CountTrue(Tag(), mask.part[i]);
  return total;
}

#undef CAROM_BINARY
#undef CAROM_LANEWISE
#undef CAROM_EACH_VECTOR

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
