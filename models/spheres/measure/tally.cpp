#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {
namespace {

/// The standard error of the ratio of the two sums, from the scatter of the blocks about it.
double error_of_ratio(const Tally& tally) {
  constexpr double fewest_blocks = 6;
  if (tally.blocks == 0) return missing;
  const Integrals all = tally.by_block[tally.blocks - 1];
  double squared_excess = 0;
  double squared_weight = 0;
  for (std::size_t i = 0; i < tally.blocks; ++i) {
    const Integrals block = tally.by_block[i] - (i > 0 ? tally.by_block[i - 1] : Integrals());
    const double weight = block.heat / all.heat;
    const double excess = (block.virial - weight * all.virial) / all.heat;
    squared_excess += excess * excess;
    squared_weight += weight * weight;
  }
  // In a gas that cools, only the first blocks count.
  const double blocks = 1 / squared_weight;
  return blocks < fewest_blocks ? missing : std::sqrt(squared_excess * blocks / (blocks - 1));
}

}  // namespace

void close_block(Tally& tally) {
  tally.by_block[tally.blocks] = tally.past + tally.recent;
  if (++tally.blocks == Tally::most_blocks) {
    tally.blocks /= 2;
    tally.block_size *= 2;
    for (std::size_t i = 0; i < Tally::most_blocks; ++i)
      tally.by_block[i] = i < tally.blocks ? tally.by_block[2 * i + 1] : Integrals();
  }
  tally.block_end += tally.block_size;
}

double total_mass(const State& state) {
  double mass = 0;
  for (const BodyDetails& detail : state.details) mass += detail.mass;
  return mass;
}

double degrees_of_freedom(const State& state) {
  return static_cast<double>(state.box.dim * (state.size() - 1) + state.box.count(Boundary::walls));
}

Tally tally_at(const State& state, double t) {
  Tally tally = state.tally;
  const double g = state.felt_gravity();
  advance(tally, t, g, state.last_axis(), g == 0 ? 0 : total_mass(state));
  return tally;
}

Averages averages(const State& state, const Integrals& integrals, double pairs, double duration) {
  Averages result;
  if (!(duration > 0)) return result;
  const auto n = static_cast<double>(state.size());

  result.collision_rate = 2 * pairs / (n * duration);
  if (state.box.count(Boundary::open) > 0) return result;
  const double ideal_per_heat = 2 * n / degrees_of_freedom(state);
  const double ideal = ideal_per_heat * integrals.heat;
  const auto dim = static_cast<double>(state.box.dim);
  const double excess = integrals.virial / dim;
  result.pressure = (ideal + excess) / (state.box.volume() * duration);
  result.z = 1 + excess / ideal;
  result.z_error = error_of_ratio(state.tally) / (dim * ideal_per_heat);
  return result;
}

}  // namespace carom::spheres
