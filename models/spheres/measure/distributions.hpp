// Histograms that are averaged over the snapshots of a run.
#pragma once

#include <vector>

#include "models/model.hpp"
#include "models/spheres/measure/snapshot.hpp"

namespace carom::spheres {

using Rows = std::vector<std::vector<double>>;

/// g(r), against as many bodies placed independently in the volume of the box.
class RadialDistribution {
 public:
  static std::vector<Column> columns() { return {{"r"}, {"g"}}; }

  /// `range` may be `missing`. Bins beyond half of the box are left out.
  RadialDistribution(const State& state, std::size_t bins, double range, Simd level);

  void add(const Snapshot& snapshot);
  [[nodiscard]] Rows rows() const;

 private:
  const State& state_;
  Simd level_;
  double width_;
  std::vector<double> pairs_;
  double samples_ = 0;
};

/// Of the velocity about that of the centre of mass, in units of sqrt(kT / m) at each snapshot.
class VelocityDistribution {
 public:
  static std::vector<Column> columns() {
    return {{"c"}, {"component"}, {"gaussian"}, {"speed"}, {"maxwell"}};
  }

  VelocityDistribution(std::size_t dim, std::size_t bins)
      : dim_(dim), components_(bins), speeds_(bins) {}

  void add(const Snapshot& snapshot);
  [[nodiscard]] Rows rows() const;

 private:
  static constexpr double range = 8;

  std::size_t dim_;
  std::vector<double> components_, speeds_;
  double bodies_ = 0;
};

}  // namespace carom::spheres
