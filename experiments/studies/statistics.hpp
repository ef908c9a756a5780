// Statistics of a stream of values in bounded memory. Results depend on the values and their order
// alone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiments/output/archive.hpp"
#include "models/table.hpp"

namespace carom {

/// One quantile of independent draws, exactly, as NumPy's default interpolation gives it.
///
/// It keeps only the values in a window around the quantile so far, eight standard deviations of
/// its final rank to either side, and counts the rest. Memory grows as the root of the count.
class StreamQuantile {
 public:
  StreamQuantile(double probability, std::uint64_t most_values);

  void add(std::span<const double> values);
  [[nodiscard]] double value();
  void serialize(Archive& archive) {
    archive(low_, high_, count_, below_, at_low_, at_high_, inside_);
  }

 private:
  void narrow();
  [[nodiscard]] double at_rank(std::uint64_t rank) const;

  double probability_;
  std::size_t half_width_;
  double low_ = -infinity;
  double high_ = infinity;
  std::uint64_t count_ = 0, below_ = 0, at_low_ = 0, at_high_ = 0;
  std::vector<double> inside_;
};

struct Statistics {
  double n = 0;
  double mean = missing, sd = missing, mean_low = missing, mean_high = missing;
  double q025 = missing, q975 = missing, min = missing, max = missing;
};

class StreamStatistics {
 public:
  explicit StreamStatistics(std::uint64_t most_values)
      : lower_(0.025, most_values), upper_(0.975, most_values) {}

  /// Missing values are left out.
  void add(std::span<const double> values);
  [[nodiscard]] Statistics result();
  void serialize(Archive& archive) {
    archive(block_, lower_, upper_, count_, mean_, squares_, min_, max_);
  }

 private:
  void add_block();

  std::vector<double> block_;
  StreamQuantile lower_, upper_;
  double count_ = 0, mean_ = 0, squares_ = 0;
  double min_ = infinity, max_ = -infinity;
};

}  // namespace carom
