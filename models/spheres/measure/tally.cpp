#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {
namespace {

/// The standard error of the ratio of the two sums, from the scatter of the blocks about it.
double error_of_ratio(const Tally& tally) {
  constexpr std::size_t fewest_blocks = 8;
  if (tally.blocks < fewest_blocks) return missing;
  const double heat = tally.block_heat[tally.blocks - 1];
  const double ratio = tally.block_virial[tally.blocks - 1] / heat;
  double squares = 0;
  double before = 0;
  for (std::size_t i = 0; i < tally.blocks; ++i) {
    const double excess = (tally.block_virial[i] - ratio * tally.block_heat[i]) / heat;
    squares += (excess - before) * (excess - before);
    before = excess;
  }
  const auto blocks = static_cast<double>(tally.blocks);
  return std::sqrt(squares * blocks / (blocks - 1) * heat / tally.heat_integral);
}

}  // namespace

void close_block(Tally& tally) {
  tally.block_virial[tally.blocks] = tally.virial;
  tally.block_heat[tally.blocks] = tally.heat_integral;
  if (++tally.blocks == Tally::most_blocks) {
    tally.blocks /= 2;
    tally.block_size *= 2;
    for (auto* sums : {&tally.block_virial, &tally.block_heat}) {
      for (std::size_t i = 0; i < Tally::most_blocks; ++i)
        (*sums)[i] = i < tally.blocks ? (*sums)[2 * i + 1] : 0;
    }
  }
  tally.block_end += tally.block_size;
}

double total_mass(const State& state) {
  double mass = 0;
  for (const Dossier& dossier : state.dossiers) mass += dossier.mass;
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

Averages averages(const State& state, const Tally& from, const Tally& to, double duration) {
  Averages result;
  if (!(duration > 0)) return result;
  const auto n = static_cast<double>(state.size());
  const double pairs =
      (to.collisions - to.wall_collisions) - (from.collisions - from.wall_collisions);
  result.collision_rate = 2 * pairs / (n * duration);
  if (state.box.count(Boundary::open) > 0) return result;
  const double ideal_per_heat = 2 * n / degrees_of_freedom(state);
  const double ideal = ideal_per_heat * (to.heat_integral - from.heat_integral);
  const auto dim = static_cast<double>(state.box.dim);
  const double excess = (to.virial - from.virial) / dim;
  result.pressure = (ideal + excess) / (state.box.volume() * duration);
  result.z = 1 + excess / ideal;
  result.z_error = error_of_ratio(to) / (dim * ideal_per_heat);
  return result;
}

}  // namespace carom::spheres
