// A proof of collapse from a pattern of collisions that repeats and attracts.
#pragma once

#include "models/chain/collapse/rehearsal.hpp"

namespace carom::chain {

/// The largest relative change in the ratios among the gaps and among the rates. It may stop at any
/// value above `enough`.
template <class Number>
double change_of_shape(const std::vector<Link<Number>>& now, const std::vector<Link<Wide>>& before,
                       double enough) {
  double largest = 0;
  for (const auto& [is, was] : {std::pair{&Link<Number>::rate, &Link<Wide>::rate},
                                std::pair{&Link<Number>::gap, &Link<Wide>::gap}}) {
    Wide scale;
    for (std::size_t i = 0; i < now.size() && largest <= enough; ++i) {
      const Wide value(now[i].*is);
      if ((value == Wide()) != (before[i].*was == Wide())) return 1;
      if (value == Wide()) continue;
      if (scale == Wide()) scale = value / before[i].*was;
      largest =
          std::max(largest, std::abs(static_cast<double>(value / (before[i].*was * scale)) - 1));
    }
  }
  return largest;
}

/// Whether the next `period` collisions repeat for ever, from any state within the errors of this.
bool repeats_for_ever(const Rehearsal& at, std::uint64_t period);

}  // namespace carom::chain
