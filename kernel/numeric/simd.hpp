// Which SIMD instructions to use. The choice changes speed, never a result.
#pragma once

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
