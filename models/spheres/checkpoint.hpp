// A State as one frame of extended XYZ, from which a run goes on bit for bit.
#pragma once

#include "models/spheres/start/particle_file.hpp"

namespace carom::spheres {

inline constexpr double checkpoint_format = 1;

/// Calls visit(name, value) for each number of Physics, by the name of its parameter.
template <class Visit>
void for_each_number(Physics& p, const Visit& visit) {
  visit("e", p.e), visit("e_wall", p.e_wall), visit("v_ref", p.v_ref), visit("tc", p.tc);
  visit("pile_gap", p.pile_gap), visit("g", p.g);
  visit("floor_amplitude", p.floor_amplitude), visit("floor_frequency", p.floor_frequency);
  visit("thermostat", p.thermostat), visit("thermostat_rate", p.thermostat_rate);
}

/// The keys of the frame, beside those of the box. A value may be `missing`.
std::vector<std::pair<std::string, double>> checkpoint_keys(const State& state);

// These throw InputError.
State outline_checkpoint(const ParticleFile& file);
void fill_checkpoint(const ParticleFile& file, State& state, Simd level);

}  // namespace carom::spheres
