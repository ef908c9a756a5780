// Which SIMD instructions to use. The choice changes speed, never a result.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace carom {

enum class Simd { none, neon, avx2, avx512 };

/// The levels that this processor and this build have, the widest last.
const std::vector<Simd>& available_simd();

inline Simd widest_simd() { return available_simd().back(); }

std::string_view name_of(Simd level);

}  // namespace carom

// The function NAME as compiled for `level`.
#define CAROM_FOR_LEVEL(level, NAME)                                            \
  std::array<decltype(&HWY_STATIC_DISPATCH(NAME)), 4>{                          \
      &HWY_STATIC_DISPATCH(NAME), HWY_CHOOSE_NEON(NAME), HWY_CHOOSE_AVX2(NAME), \
      HWY_CHOOSE_AVX3(NAME)}                                                    \
      .at(static_cast<std::size_t>(level))
