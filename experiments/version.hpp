#pragma once

#include <string_view>

namespace carom {

inline constexpr std::string_view version = CAROM_VERSION;

}  // namespace carom
