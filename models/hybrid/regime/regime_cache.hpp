#pragma once

#include <map>
#include <memory>

#include "models/hybrid/regime/regime.hpp"

namespace carom::hybrid {

/// Something for each regime that was in use lately. A model with n contacts has up to 2^n regimes,
/// so it keeps two generations, and drops the older when the younger is full.
template <class Pointer>
class RegimeCache {
 public:
  /// `make` gives a shared pointer to something that has a size() in slots.
  template <class Make>
  const Pointer& find_or_make(const RegimeKey& key, const Make& make) {
    if (const auto found = younger_.find(key); found != younger_.end()) return found->second;
    const auto old = older_.extract(key);
    Pointer value = old ? old.mapped() : make();
    if (slots_ > most_slots && younger_.size() >= fewest_regimes) {
      older_ = std::exchange(younger_, {});
      slots_ = 0;
    }
    slots_ += value->size();
    return younger_[key] = std::move(value);
  }

 private:
  static constexpr std::size_t most_slots = 1U << 18U;  // Some 60 MB.
  static constexpr std::size_t fewest_regimes = 8;

  std::map<RegimeKey, Pointer> younger_, older_;
  std::size_t slots_ = 0;
};

}  // namespace carom::hybrid
