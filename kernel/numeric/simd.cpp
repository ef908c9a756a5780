#include "kernel/numeric/simd.hpp"

#include <array>

#include <hwy/detect_targets.h>

namespace carom {

const std::vector<Simd>& available_simd() {
  static const std::vector<Simd> levels = [] {
    // Highway's own detection is in its shared library, which takes milliseconds to load.
    std::vector<Simd> found{Simd::none};
#if HWY_TARGETS & HWY_NEON
    found.push_back(Simd::neon);
#endif
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")) {
      found.push_back(Simd::avx2);
    }
#endif
#if HWY_TARGETS & HWY_AVX3
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
      found.push_back(Simd::avx512);
    }
#endif
    return found;
  }();
  return levels;
}

std::string_view name_of(Simd level) {
  constexpr std::array<std::string_view, 4> names{"none", "neon", "avx2", "avx512"};
  return names.at(static_cast<std::size_t>(level));
}

}  // namespace carom
