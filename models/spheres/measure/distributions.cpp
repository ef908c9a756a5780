#include "models/spheres/measure/distributions.hpp"

#include "kernel/predict/spheres.hpp"
#include "models/record_writer.hpp"
#include "models/spheres/measure/tally.hpp"
#include "models/spheres/space/close_pairs.hpp"

namespace carom::spheres {
namespace {

void count_in(std::vector<double>& bins, double position) {
  if (position >= 0 && position < static_cast<double>(bins.size()))
    ++bins[static_cast<std::size_t>(position)];
}

}  // namespace

RadialDistribution::RadialDistribution(const State& state, std::size_t bins, double range,
                                       Simd level)
    : state_(state), level_(level) {
  if (std::isnan(range))
    range = 8 * usual_radius(state.size(), [&](std::size_t i) { return state.bodies[i].radius; });
  width_ = range / static_cast<double>(bins);
  const double half =
      *std::min_element(state.box.side.begin(), state.box.side.begin() + state.box.dim) / 2;
  pairs_.resize(range <= half ? bins : static_cast<std::size_t>(half / width_));
}

void RadialDistribution::add(const Snapshot& snapshot) {
  if (pairs_.empty()) return;
  ++samples_;
  std::vector<Vector> centres(snapshot.size());
  for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = snapshot.body(i).x;
  const Periods periods(state_.box);
  const double reach = width_ * static_cast<double>(pairs_.size()) / 2;
  const auto ball_of = [&](std::size_t i) { return Ball{centres[i], reach}; };
  for_each_close_pair(state_.box, centres.size(), level_, ball_of, [&](BodyId i, BodyId j) {
    const Vector offset = periods.between(centres[i], centres[j]);
    count_in(pairs_, std::sqrt(dot(offset, offset)) / width_);
  });
}

Rows RadialDistribution::rows() const {
  const auto n = static_cast<double>(state_.size());
  const double pairs_per_volume = samples_ * n * (n - 1) / 2 / state_.box.volume();
  const auto volume = [&](double edge) { return ball_volume(state_.box.dim, edge * width_); };
  Rows rows;
  for (const double pairs : pairs_) {
    const auto bin = static_cast<double>(rows.size());
    rows.push_back({decimal_multiple(2 * bin + 1, width_ / 2),
                    pairs / (pairs_per_volume * (volume(bin + 1) - volume(bin)))});
  }
  return rows;
}

void VelocityDistribution::add(const Snapshot& snapshot) {
  const Snapshot::Sums sums = snapshot.sums();
  if (sums.heat == 0) return;
  const double temperature = 2 * sums.heat / degrees_of_freedom(snapshot.state());
  const double per_bin = static_cast<double>(speeds_.size()) / (2 * range);
  for (std::size_t i = 0; i < snapshot.size(); ++i, ++bodies_) {
    const double scale = std::sqrt(snapshot.state().details[i].mass / temperature);
    Vector c = snapshot.body(i).v;
    for (std::size_t k = 0; k < dim_; ++k) {
      c[k] = (c[k] - sums.bulk[k]) * scale;
      count_in(components_, (c[k] + range) * per_bin);
    }
    count_in(speeds_, (std::sqrt(dot(c, c)) + range) * per_bin);
  }
}

Rows VelocityDistribution::rows() const {
  const auto bins = static_cast<double>(speeds_.size());
  const double samples = bodies_ * 2 * range / bins;
  Rows rows;
  for (std::size_t bin = 0; bin < speeds_.size(); ++bin) {
    const double c = range * (2 * static_cast<double>(bin) + 1 - bins) / bins;
    const double bell = portable::exp(-c * c / 2);
    const double gaussian = bell / std::sqrt(2 * std::numbers::pi);
    const double maxwell = dim_ == 2 ? c * bell : 2 * c * c * gaussian;
    rows.push_back({c, components_[bin] / (samples * static_cast<double>(dim_)), gaussian,
                    c > 0 ? speeds_[bin] / samples : missing, c > 0 ? maxwell : missing});
  }
  return rows;
}

}  // namespace carom::spheres
