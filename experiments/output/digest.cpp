#include "experiments/output/digest.hpp"

#include <new>

#include <fmt/format.h>
#include <xxhash.h>
#ifdef CAROM_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>  // Redirects the calls to the widest SIMD.
#endif

namespace carom {

Digest::Digest(std::string_view first)
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
  add(first);
}

void Digest::add(std::string_view bytes) {
  if (!bytes.empty()) XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string Digest::text() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace carom
