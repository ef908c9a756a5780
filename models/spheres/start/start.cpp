#include "models/spheres/start/start.hpp"

#include "models/input/error.hpp"
#include "models/spheres/checkpoint.hpp"

namespace carom::spheres {
namespace {

/// What the settings leave out stays as it is.
void read_physics(const Settings& settings, State& state) {
  Physics& p = state.physics;
  const Physics before = p;
  for_each_number(p, [&](const std::string& name, double& value) {
    if (settings.mentions(name)) value = settings.number(name, missing);
  });
  if (!settings.has("e_wall") && before.e_wall == before.e) p.e_wall = p.e;
  p.law = static_cast<Law>(settings.number("law", static_cast<double>(p.law)));
  if (p.thermostat_rate != before.thermostat_rate || !p.has_thermostat())
    state.thermostat.next_kick = missing;

  if (!settings.has("law") && p.law != Law::tc) settings.refuse_any({"tc"}, " without law=tc");
  if (!settings.has("law") && p.law != Law::viscoelastic)
    settings.refuse_any({"v_ref"}, " without law=viscoelastic");
  if (!settings.mentions("thermostat") && !p.has_thermostat())
    settings.refuse_any({"thermostat_rate"}, " without thermostat");
  if (p.law == Law::tc && std::isnan(p.tc)) refuse("law=tc needs the time tc, such as tc=1e-6");
  if (p.floor_amplitude > 0 && p.floor_frequency == 0 && !settings.has("floor_frequency") &&
      !settings.has("restart"))
    refuse("floor_amplitude has no effect without floor_frequency");
}

void check_floor(const State& state) {
  if (state.physics.floor_moves() && !state.box.has_walls(state.last_axis())) {
    refuse("the floor is a wall of the last axis: give boundary=walls, or 'boundary=[{}walls]'",
           state.box.dim == 2 ? "periodic," : "periodic,periodic,");
  }
}

void check_end(const State& state, const RunOptions& options) {
  if (options.until && *options.until < state.resumed_at)
    refuse("--until {} is before the start, at t = {}", *options.until, state.resumed_at);
  if (options.max_events && static_cast<double>(*options.max_events) < state.tally.collisions)
    refuse("--max-events counts from t = 0, and the checkpoint is after {} collisions",
           state.tally.collisions);
  if (options.until || options.max_events) return;
  if (state.box.count(Boundary::open) < state.box.dim || state.physics.has_thermostat())
    refuse("these spheres never stop colliding: give --until or --max-events");
}

}  // namespace

void read_box(const Settings& settings, Box& box) {
  const std::vector<double> boundaries = settings.each("boundary", box.dim, "axes", missing);
  const std::vector<double> sides = settings.each("box", box.dim, "axes", missing);
  for (std::size_t k = 0; k < box.dim; ++k) {
    if (!std::isnan(boundaries[k])) box.boundary[k] = static_cast<Boundary>(boundaries[k]);
    if (!std::isnan(sides[k])) box.side[k] = sides[k];
    if (settings.has("box") && box.side[k] == 0)
      refuse("box gives no side for {}: set box too, or all of its elements", axis_names[k]);
  }
}

double side_of(double volume, std::size_t dim) {
  return dim == 2 ? std::sqrt(volume) : portable::pow(volume, 1.0 / 3);
}

void check_room(const State& state, double smallest, double largest) {
  constexpr double most_diameters = 1e9;
  if (largest > most_diameters * smallest)
    refuse("the diameters differ by more than a factor of {}", most_diameters);
  for (std::size_t k = 0; k < state.box.dim; ++k) {
    const double side = state.box.side[k];
    if (state.box.boundary[k] == Boundary::open) continue;
    if (side > most_diameters * smallest)
      refuse("the box is more than {} diameters wide in {}: make that axis open", most_diameters,
             axis_names[k]);
    if (side < largest)
      refuse("the box is {} wide in {}, less than a diameter of {}", side, axis_names[k], largest);
    if (k == state.last_axis() && state.physics.floor_moves() &&
        side - state.physics.floor_amplitude <= largest)
      refuse("a floor that rises by {} leaves no room for a diameter of {} under the ceiling at {}",
             state.physics.floor_amplitude, largest, side);
  }
}

std::size_t dimension_of(const Settings& settings, const ParticleFiles& files) {
  bool flat = std::max(settings.length("box"), settings.length("boundary")) == 2;
  for (const char* name : {"particles", "restart"}) {
    if (!settings.has(name)) continue;
    const ParticleFile& file = files.at(settings.file(name));
    flat = flat || !file.has_z || (file.keys.contains("dim") && file.keys.at("dim") == "2");
  }
  return static_cast<std::size_t>(settings.number("dim", flat ? 2 : 3));
}

State outline_start(const Settings& settings, const ParticleFiles& files,
                    const RunOptions& options) {
  State state;
  if (settings.has("restart")) {
    settings.refuse_any(
        {"dim", "n", "packing", "temperature", "replica", "start", "diameter", "mass", "fraction",
         "particles", "box", "boundary", "floor_amplitude", "floor_frequency", "g", "warmup"},
        " beside restart; to change it, start from --final with particles=");
    state = outline_checkpoint(files.at(settings.file("restart")));
  } else {
    state.box.dim = dimension_of(settings, files);
    state.seed = options.seed;
    state.replica = static_cast<std::uint64_t>(settings.number("replica", 0));
  }
  read_physics(settings, state);
  if (settings.has("particles")) {
    outline_given(settings, files.at(settings.file("particles")), state);
  } else if (!settings.has("restart")) {
    outline_generated(settings, state);
  }
  check_floor(state);
  check_end(state, options);
  if (options.animate && state.box.dim != 2)
    refuse(
        "--animate shows disks, with dim=2; for spheres, open --trajectory FILE.xyz in a viewer");
  if (options.record[rdf] && state.box.count(Boundary::open) > 0)
    refuse("--rdf needs a volume, and so no open axis");
  return state;
}

State make_start(const Settings& settings, const ParticleFiles& files, const RunOptions& options,
                 const Control& control) {
  State state = outline_start(settings, files, options);
  if (settings.has("restart")) {
    fill_checkpoint(files.at(settings.file("restart")), state, options.simd);
  } else if (settings.has("particles")) {
    fill_given(settings, files.at(settings.file("particles")), state, options.simd);
  } else {
    fill_generated(settings, state, options.simd, control);
  }
  return state;
}

}  // namespace carom::spheres
