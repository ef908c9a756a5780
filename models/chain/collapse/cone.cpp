#include "models/chain/collapse/cone.hpp"

#include <algorithm>
#include <cmath>

namespace carom::chain {

std::optional<InvariantCone> InvariantCone::of(const Suspect& group) {
  // For two gaps, and for three between equal spheres, this product reaches the true threshold.
  const double best = std::sqrt(std::max(group.e[0], 0x1p-40) * std::max(group.e[1], 0x1p-40));
  for (const double part : {1.0, 0.7, 0.45, 0.2}) {
    if (std::optional<InvariantCone> cone = with_product(group, best * part)) return cone;
  }
  return std::nullopt;
}

// An impact at link j acts on a weighted sum as if weight j became
//   left * (weight before) + right * (weight after) - e * (weight j).
// That must stay above its lower bounds, for each extreme of the two neighbours. From left to
// right, each pair of ratios is the one that leaves the most room for the next.
std::optional<InvariantCone> InvariantCone::with_product(const Suspect& group, double product) {
  constexpr double slack = 0x1p-46;  // For the rounding of the coefficients, and of this.
  const std::size_t count = group.links.size();
  InvariantCone cone;
  for (std::size_t j = 0; j < count; ++j) {
    const double gain = (1 + group.e[j]) * (1 - slack);
    const double e = group.e[j] + std::abs(group.e[j]) * slack;
    double from_low = 0;
    double from_high = 1 + e;
    if (j > 0) {
      const double left = gain * static_cast<double>(group.links[j - 1].from_right);
      from_low = left * cone.ratios_.back().backward;
      from_high = left / cone.ratios_.back().forward;
      product = cone.ratios_.back().backward * cone.ratios_.back().forward;
    }
    if (j + 1 == count) {
      if (from_low - e >= product && from_high >= 1 + e) return cone;
      break;
    }
    const double right = gain * static_cast<double>(group.links[j + 1].from_left);
    const double forward = std::max({product + e - from_low, 1 + e - from_high, 0x1p-40}) / right;
    double backward = std::min(from_low + right * forward - e, 1.0) / forward;
    if (from_low < 1 + e) backward = std::min(backward, right / (1 + e - from_low));
    if (!(backward > 0)) break;
    cone.ratios_.push_back({forward, backward});
  }
  return std::nullopt;
}

bool InvariantCone::holds(const Suspect& group, bool despite_errors) const {
  Wide least_sum;
  for (std::size_t j = group.links.size(); j-- > 0;) {
    if (j < ratios_.size())
      least_sum =
          least_sum * Wide(least_sum > Wide() ? ratios_[j].forward : 1 / ratios_[j].backward);
    least_sum = least_sum - group.links[j].rate;
    if (despite_errors) least_sum = least_sum - abs(group.links[j].rate_error);
  }
  return least_sum > Wide();
}

}  // namespace carom::chain
