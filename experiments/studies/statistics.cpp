#include "experiments/studies/statistics.hpp"

#include <algorithm>
#include <array>

#include <boost/math/distributions/students_t.hpp>

namespace carom {
namespace {

constexpr std::size_t block_values = 1024;

/// Combines term(value) over the values in four strands, which the processor overlaps.
template <class Combine, class Term>
double fold(std::span<const double> values, double start, Combine combine, Term term) {
  std::array<double, 4> strands{start, start, start, start};
  std::size_t i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    for (std::size_t k = 0; k < 4; ++k) strands[k] = combine(strands[k], term(values[i + k]));
  }
  for (; i < values.size(); ++i) strands[0] = combine(strands[0], term(values[i]));
  return combine(combine(strands[0], strands[1]), combine(strands[2], strands[3]));
}

}  // namespace

StreamQuantile::StreamQuantile(double probability, std::uint64_t most_values)
    : probability_(probability),
      half_width_(static_cast<std::size_t>(1000 + 8 * std::sqrt(static_cast<double>(most_values) *
                                                                probability * (1 - probability)))) {
}

void StreamQuantile::add(std::span<const double> values) {
  const double low = low_;
  const double high = high_;
  std::uint64_t below = 0;
  for (const double value : values) {
    below += value < low ? 1 : 0;
    // One branch that is rarely taken, where two would each be a toss.
    if (std::max(low, std::min(value, high)) != value) continue;
    if (value == low) {
      ++at_low_;
    } else if (value == high) {
      ++at_high_;
    } else {
      inside_.push_back(value);
    }
  }
  below_ += below;
  count_ += values.size();
  if (inside_.size() >= 3 * half_width_) narrow();
}

void StreamQuantile::narrow() {
  std::ranges::sort(inside_);
  const auto centre = static_cast<std::uint64_t>(probability_ * static_cast<double>(count_));
  const double low = centre > half_width_ ? at_rank(centre - half_width_) : low_;
  const double high = centre + half_width_ < count_ ? at_rank(centre + half_width_) : high_;

  const auto lows = std::equal_range(inside_.begin(), inside_.end(), low);
  const auto highs = std::equal_range(inside_.begin(), inside_.end(), high);
  const auto size = [](const auto& range) {
    return static_cast<std::uint64_t>(range.second - range.first);
  };
  if (low != low_) {
    below_ += at_low_ + static_cast<std::uint64_t>(lows.first - inside_.begin());
    at_low_ = low == high_ ? at_high_ : size(lows);
  }
  at_high_ = high == low ? 0 : high == high_ ? at_high_ : size(highs);
  const auto first_kept = std::min(lows.second, highs.first) - inside_.begin();
  inside_.erase(highs.first, inside_.end());
  inside_.erase(inside_.begin(), inside_.begin() + first_kept);
  inside_.shrink_to_fit();
  inside_.reserve(3 * half_width_ + block_values);
  low_ = low;
  high_ = high;
}

double StreamQuantile::at_rank(std::uint64_t rank) const {
  if (rank < below_ + at_low_) return low_;
  rank -= below_ + at_low_;
  return rank < inside_.size() ? inside_[rank] : high_;
}

double StreamQuantile::value() {
  std::ranges::sort(inside_);
  const double position = probability_ * static_cast<double>(count_ - 1);
  const auto rank = static_cast<std::uint64_t>(position);
  const double part = position - static_cast<double>(rank);
  const double first = at_rank(rank);
  if (part == 0 || std::isinf(first)) return first;
  return first + part * (at_rank(rank + 1) - first);
}

void StreamStatistics::add(std::span<const double> values) {
  while (!values.empty()) {
    std::size_t filled = block_.size();
    const std::size_t taken = std::min(values.size(), block_values - filled);
    block_.resize(filled + taken);
    for (const double value : values.first(taken)) {
      block_[filled] = value;
      filled += std::isnan(value) ? 0 : 1;
    }
    block_.resize(filled);
    values = values.subspan(taken);
    if (filled == block_values) add_block();
  }
}

// Two passes over a block, joined to the rest by Chan's formula.
void StreamStatistics::add_block() {
  if (block_.empty()) return;
  const auto size = static_cast<double>(block_.size());
  const double first = block_.front();
  const double mean =
      first + fold(block_, 0, std::plus(), [&](double x) { return x - first; }) / size;
  const double step = mean - mean_;
  const double share = size / (count_ + size);
  squares_ += fold(block_, 0, std::plus(), [&](double x) { return (x - mean) * (x - mean); }) +
              step * count_ * step * share;
  mean_ += step * share;
  count_ += size;
  min_ = fold(block_, min_, std::ranges::min, std::identity());
  max_ = fold(block_, max_, std::ranges::max, std::identity());
  lower_.add(block_);
  upper_.add(block_);
  block_.clear();
}

Statistics StreamStatistics::result() {
  add_block();
  if (count_ == 0) return {};
  Statistics result{.n = count_,
                    .mean = mean_,
                    .q025 = lower_.value(),
                    .q975 = upper_.value(),
                    .min = min_,
                    .max = max_};
  if (std::isinf(min_) || std::isinf(max_)) {
    result.mean = min_ + max_;
  } else if (count_ > 1) {
    result.sd = std::sqrt(squares_ / (count_ - 1));
    const double margin =
        quantile(boost::math::students_t(count_ - 1), 0.975) * result.sd / std::sqrt(count_);
    result.mean_low = mean_ - margin;
    result.mean_high = mean_ + margin;
  }
  return result;
}

}  // namespace carom
