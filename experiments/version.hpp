#pragma once

#include <string>
#include <string_view>

namespace carom {

inline constexpr std::string_view version = CAROM_VERSION;

/// The version, the commit that was built, and the SIMD level that this processor gets.
std::string full_version();

}  // namespace carom
