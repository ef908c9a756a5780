// The state from which a run starts.
#pragma once

#include "models/spheres/settings.hpp"
#include "models/spheres/start/particle_file.hpp"

namespace carom::spheres {

using ParticleFiles = std::map<std::string, ParticleFile>;

/// From particles=, from restart=, or generated. `files` has the one that the settings name.
/// Throws InputError and Interrupted.
State make_start(const Settings& settings, const ParticleFiles& files, const RunOptions& options,
                 const Control& control);

/// All of it but the bodies, and so quick for any number. Throws InputError.
State outline_start(const Settings& settings, const ParticleFiles& files,
                    const RunOptions& options);

/// How many bodies a generated start has.
std::size_t generated_count(const Settings& settings, const Box& box);

/// As given, or else as the file or the length of a vector shows.
std::size_t dimension_of(const Settings& settings, const ParticleFiles& files);

// The kinds of start beside a checkpoint, each first without its bodies. All throw InputError.
void outline_generated(const Settings& settings, State& state);
void fill_generated(const Settings& settings, State& state, Simd level, const Control& control);
void outline_given(const Settings& settings, const ParticleFile& file, State& state);
void fill_given(const Settings& settings, const ParticleFile& file, State& state, Simd level);

/// The boundaries and, where the settings give them, the sides. The others are left as they are.
void read_box(const Settings& settings, Box& box);
/// The same from the keys of an XYZ frame.
void read_frame_box(const ParticleFile& file, Box& box);
/// Gaussian, with no net momentum and exactly this temperature.
void draw_velocities(double temperature, State& state);
/// The side of a square or a cube.
double side_of(double volume, std::size_t dim);
/// Throws InputError unless bodies with these diameters fit.
void check_room(const State& state, double smallest, double largest);

}  // namespace carom::spheres
