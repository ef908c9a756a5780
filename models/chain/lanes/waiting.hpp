#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/chain/plain/plain_chain.hpp"

namespace carom::chain {

/// Runs that outlasted most of their block wait here until they can fill another.
template <class Lanes>
class Waiting {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  void push(PlainChain<Lanes>& chain, const Lanes& runs, const MaskOf<Lanes>& chosen) {
    std::array<std::size_t, lanes> picked{};
    std::size_t count = 0;
    for_each_lane(chosen, [&](std::size_t lane) { picked[count++] = lane; });
    if (values_.empty()) {
      std::size_t fields = 1;
      chain.for_each_field([&](const Lanes& /*field*/) { ++fields; });
      values_.resize(fields * capacity);
    }
    double* to = values_.data() + size_;
    const auto keep = [&](const Lanes& field) {
      for (std::size_t i = 0; i < count; ++i) to[i] = field.at(picked[i]);
      to += capacity;
    };
    keep(runs);
    chain.for_each_field(keep);
    size_ += count;
  }

  /// Fills the first lanes, and says how many.
  std::size_t pop(PlainChain<Lanes>& chain, Lanes& runs) {
    const std::size_t taken = std::min(size_, lanes);
    size_ -= taken;
    const double* from = values_.data() + size_;
    const auto fetch = [&](Lanes& field) {
      field = Lanes::load(from);
      from += capacity;
    };
    fetch(runs);
    chain.for_each_field(fetch);
    return taken;
  }

 private:
  static constexpr std::size_t lanes = Lanes::lanes;
  static constexpr std::size_t capacity = 3 * lanes;
  std::size_t size_ = 0;
  std::vector<double> values_;
};

}  // namespace carom::chain
