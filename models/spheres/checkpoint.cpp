#include "models/spheres/checkpoint.hpp"

#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/spheres/start/overlap.hpp"
#include "models/spheres/start/start.hpp"

namespace carom::spheres {
namespace {

/// Calls visit(name, value) for each number of the state that is not of a body or of the box.
template <class Visit>
void for_each_key(State& state, const Visit& visit) {
  const auto whole = [&]<class Whole>(const std::string& name, Whole& value, double most) {
    auto number = static_cast<double>(value);
    visit(name, number);
    if (!(number >= 0 && number <= most)) refuse("{} must be from 0 to {}", name, most);
    value = static_cast<Whole>(number);
  };
  const auto each = [&](const std::string& name, auto& values) {
    for (std::size_t i = 0; i < values.size(); ++i)
      visit(fmt::format("{}_{}", name, i + 1), values[i]);
  };
  const auto integrals = [&](const std::string& name, Integrals& values) {
    visit(name + "_virial", values.virial), visit(name + "_heat", values.heat);
  };
  for_each_number(state.physics, visit);
  auto law = static_cast<int>(state.physics.law);
  whole("law", law, 2);
  state.physics.law = static_cast<Law>(law);
  std::uint64_t seed_high = state.seed >> 32U, seed_low = state.seed & UINT32_MAX;
  whole("seed_high", seed_high, UINT32_MAX), whole("seed_low", seed_low, UINT32_MAX);
  state.seed = seed_high << 32U | seed_low;
  whole("replica", state.replica, 0x1p53);
  whole("kicks", state.thermostat.kicks, 0x1p53), visit("next_kick", state.thermostat.next_kick);

  Epoch& epoch = state.epoch;
  visit("epoch_start", *epoch.start.parts()[0]), visit("epoch_remainder", *epoch.start.parts()[1]);
  visit("epoch_now", epoch.now), visit("epoch_events", epoch.events),
      visit("epoch_speed", epoch.speed), visit("epoch_heat", epoch.heat);
  visit("floor_phase", epoch.floor_phase), each("offset", epoch.offset), each("drift", epoch.drift);

  Tally& tally = state.tally;
  visit("collisions", tally.collisions), visit("wall_collisions", tally.wall_collisions),
      visit("pile_ups", tally.pile_ups);
  integrals("recent", tally.recent), integrals("past", tally.past);
  visit("tally_time", tally.time), visit("heat", tally.heat), each("momentum", tally.momentum);
  visit("block_size", tally.block_size), visit("block_end", tally.block_end);
  whole("blocks", tally.blocks, Tally::most_blocks - 1);
  for (std::size_t i = 0; i < Tally::most_blocks; ++i)
    integrals(fmt::format("block_{}", i + 1), tally.by_block[i]);
}

}  // namespace

std::vector<std::pair<std::string, double>> checkpoint_keys(const State& state) {
  State outline{state.box, state.physics, state.seed,  state.replica,   {}, {},
                {},        state.epoch,   state.tally, state.thermostat};
  std::vector<std::pair<std::string, double>> keys{{"carom_checkpoint", checkpoint_format}};
  for_each_key(outline,
               [&](const std::string& name, double value) { keys.emplace_back(name, value); });
  return keys;
}

State outline_checkpoint(const ParticleFile& file) {
  const auto format = file.keys.find("carom_checkpoint");
  if (format == file.keys.end())
    refuse("{0} is no checkpoint; to start from its bodies, give particles={0}", file.name);
  if (plain_number(format->second) != checkpoint_format) {
    refuse("{} has the checkpoint format {}, and this carom reads format {}", file.name,
           excerpt(format->second), checkpoint_format);
  }
  State state;
  const auto read = [&](const std::string& name, double& value) {
    const auto found = file.keys.find(name);
    if (found == file.keys.end()) {
      if (std::isnan(value)) return;  // Those that are none by default are left out.
      refuse("the key {} is missing", name);
    }
    value = at_place(name, [&] { return parse_number(found->second); });
    if (const auto parameter = match_parameter(model_info().parameters, name))
      parameter->parameter->check(value);
  };
  at_place(file.name, [&] {
    double dim = 0;
    read("dim", dim);
    state.box.dim = static_cast<std::size_t>(dim);
    read("time", state.resumed_at);
    for_each_key(state, read);
    if (file.state.origins.empty() || !file.has_radius || !file.has_mass)
      refuse("columns are missing");
  });
  read_frame_box(file, state.box);
  return state;
}

void fill_checkpoint(const ParticleFile& file, State& state, Simd level) {
  state.bodies = file.state.bodies;
  state.details = file.state.details;
  state.origins = file.state.origins;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!(state.bodies[i].clock >= 0 && state.bodies[i].clock <= state.epoch.now))
      refuse("{}: its clock is not within the epoch", file.place(i));
  }
  check_bodies(file, state, level, false);
}

}  // namespace carom::spheres
