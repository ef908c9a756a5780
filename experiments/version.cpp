#include "experiments/version.hpp"

#include <fmt/format.h>

#include "kernel/numeric/simd.hpp"

namespace carom {

std::string full_version() {
  return fmt::format("carom {} (commit {}, SIMD {})", version, CAROM_COMMIT,
                     name_of(widest_simd()));
}

}  // namespace carom
