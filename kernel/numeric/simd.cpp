#include "kernel/numeric/simd.hpp"

#include <array>

#include <hwy/targets.h>

namespace carom {

const std::vector<Simd>& available_simd() {
  static const std::vector<Simd> levels = [] {
    const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
    std::vector<Simd> found{Simd::none};
    if ((targets & HWY_NEON) != 0) found.push_back(Simd::neon);
    if ((targets & HWY_AVX2) != 0) found.push_back(Simd::avx2);
    if ((targets & HWY_AVX3) != 0) found.push_back(Simd::avx512);
    return found;
  }();
  return levels;
}

std::string_view name_of(Simd level) {
  constexpr std::array<std::string_view, 4> names{"none", "neon", "avx2", "avx512"};
  return names.at(static_cast<std::size_t>(level));
}

}  // namespace carom
