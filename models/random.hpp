#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>

#include <Random123/philox.h>

#include "kernel/numeric/portable.hpp"

namespace carom {

/// A stream of random numbers that depends on the seed, the replica, its purpose and its number.
class Random {
 public:
  enum Purpose : std::uint64_t { species, positions, velocities, kicks, each_body, walls };

  /// `source` has a `seed` and a `replica`.
  template <class Source>
  Random(const Source& source, Purpose purpose, std::uint64_t number = 0)
      : key_{{source.seed, source.replica}}, counter_{{0, number, purpose, 1}} {}

  /// In (0, 1).
  double uniform() {
    if (used_ == bits_.size()) {
      bits_ = r123::Philox4x64()(counter_, key_);
      ++counter_[0];
      used_ = 0;
    }
    return (static_cast<double>(bits_[used_++] >> 12U) + 0.5) * 0x1p-52;
  }

  std::size_t below(std::size_t count) {
    return std::min(count - 1, static_cast<std::size_t>(uniform() * static_cast<double>(count)));
  }

  double exponential() { return -portable::log(uniform()); }

  /// By the method of Box and Muller.
  double normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    const double radius = std::sqrt(2 * exponential());
    const auto [sine, cosine] = portable::sincos(2 * std::numbers::pi * uniform());
    spare_ = radius * sine;
    return radius * cosine;
  }

 private:
  r123::Philox4x64::key_type key_;
  r123::Philox4x64::ctr_type counter_;
  r123::Philox4x64::ctr_type bits_{};
  std::size_t used_ = 4;
  std::optional<double> spare_;
};

}  // namespace carom
