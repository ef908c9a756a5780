// The functions of portable.hpp for a batch, with the same bits in each lane.
#if defined(CAROM_BATCH_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_BATCH_FUNCTIONS_INL
#undef CAROM_BATCH_FUNCTIONS_INL
#else
#define CAROM_BATCH_FUNCTIONS_INL
#endif

#include "kernel/numeric/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

// sleef.h declares these only where the whole file is compiled for their instruction set.
#if HWY_TARGET == HWY_AVX3
#define CAROM_SLEEF_NAME(name) Sleef_finz_##name##d8_u10avx512f
#elif HWY_TARGET == HWY_AVX2
#define CAROM_SLEEF_NAME(name) Sleef_finz_##name##d4_u10avx2
#elif HWY_TARGET == HWY_NEON
#define CAROM_SLEEF_NAME(name) Sleef_finz_##name##d2_u10advsimd
#endif

#ifdef CAROM_SLEEF_NAME
using Raw = decltype(hn::Vec<Tag>::raw);
struct RawPair {
  Raw first, second;
};

#define CAROM_SLEEF_UNARY(name)                                   \
  extern "C" Raw CAROM_SLEEF_NAME(name)(Raw);                     \
  template <std::size_t N>                                        \
  BatchOf<N> name(const BatchOf<N>& a) {                          \
    BatchOf<N> result;                                            \
    for (std::size_t i = 0; i < N; ++i)                           \
      result.part[i].raw = CAROM_SLEEF_NAME(name)(a.part[i].raw); \
    return result;                                                \
  }
#define CAROM_SLEEF_BINARY(name)                                                 \
  extern "C" Raw CAROM_SLEEF_NAME(name)(Raw, Raw);                               \
  template <std::size_t N>                                                       \
  BatchOf<N> name(const BatchOf<N>& a, const BatchOf<N>& b) {                    \
    BatchOf<N> result;                                                           \
    for (std::size_t i = 0; i < N; ++i)                                          \
      result.part[i].raw = CAROM_SLEEF_NAME(name)(a.part[i].raw, b.part[i].raw); \
    return result;                                                               \
  }

CAROM_SLEEF_UNARY(exp)
CAROM_SLEEF_UNARY(log)
CAROM_SLEEF_UNARY(tan)
CAROM_SLEEF_UNARY(asin)
CAROM_SLEEF_UNARY(acos)
CAROM_SLEEF_UNARY(atan)
CAROM_SLEEF_UNARY(sinh)
CAROM_SLEEF_UNARY(cosh)
CAROM_SLEEF_UNARY(tanh)
CAROM_SLEEF_BINARY(pow)
CAROM_SLEEF_BINARY(atan2)

template <std::size_t N>
BatchOf<N> fifth_root(const BatchOf<N>& a) {
  return pow(a, BatchOf<N>(0.2));
}

extern "C" RawPair CAROM_SLEEF_NAME(sincos)(Raw);

template <std::size_t N>
void sine_and_cosine(const BatchOf<N>& angle, BatchOf<N>& sine, BatchOf<N>& cosine) {
  for (std::size_t i = 0; i < N; ++i) {
    const RawPair both = CAROM_SLEEF_NAME(sincos)(angle.part[i].raw);
    sine.part[i].raw = both.first;
    cosine.part[i].raw = both.second;
  }
}

#undef CAROM_SLEEF_BINARY
#undef CAROM_SLEEF_UNARY
#undef CAROM_SLEEF_NAME
#endif

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
