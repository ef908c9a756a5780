// A start from particles=.
#include <iterator>
#include <sstream>

#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/spheres/start/overlap.hpp"
#include "models/spheres/start/start.hpp"

namespace carom::spheres {
namespace {

double radius_of(const Settings& settings, const ParticleFile& file, const Body& body) {
  return file.has_radius ? body.radius : settings.number("diameter", 1) / 2;
}

// The default packing is taken only if the bodies bear it out.
void box_from_packing(const Settings& settings, const ParticleFile& file, Box& box) {
  long double volume = 0;
  for (const Body& body : file.state.bodies)
    volume += ball_volume(box.dim, radius_of(settings, file, body));
  const double side =
      side_of(static_cast<double>(volume) / settings.number("packing", 0.3), box.dim);
  const auto n = static_cast<double>(file.state.size());
  for (std::size_t k = 0; k < box.dim; ++k) {
    box.side[k] = side;
    if (settings.has("packing") || box.boundary[k] == Boundary::open) continue;
    double highest = -infinity;
    for (const Body& body : file.state.bodies)
      highest =
          std::max(highest, body.x[k] + (box.has_walls(k) ? radius_of(settings, file, body) : 0));
    if (n < 50 || highest > side * (1 + 1e-12) || highest < side * (1 - 12 / n))
      refuse("{} does not give the size of the box: set box or packing, or boundary=open",
             file.name);
  }
}

}  // namespace

void read_frame_box(const ParticleFile& file, Box& box) {
  const auto words_of = [&](const char* key, std::size_t count) {
    const auto found = file.keys.find(key);
    std::istringstream text(found == file.keys.end() ? "" : found->second);
    std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    if (!words.empty() && words.size() < count)
      refuse("{}: {} has {} values, and needs {}", file.name, key, words.size(), count);
    return words;
  };
  const std::vector<std::string> lattice = words_of("lattice", 9),
                                 periodic = words_of("pbc", box.dim),
                                 boundary = words_of("boundary", box.dim);
  at_place(file.name, [&] {
    for (std::size_t k = 0; k < box.dim; ++k) {
      for (std::size_t m = 0; m < 3 && !lattice.empty(); ++m) {
        const double length = at_place("Lattice", [&] { return parse_number(lattice[3 * k + m]); });
        if (m == k ? length < 0 : length != 0) refuse("Lattice must be a box along the axes");
        if (m == k) box.side[k] = length;
      }
      if (!boundary.empty()) {
        box.boundary[k] =
            static_cast<Boundary>(parameter_named("boundary").word_index(boundary[k]));
      } else if (!periodic.empty() && !lower_case(periodic[k]).starts_with('t')) {
        box.boundary[k] = box.side[k] > 0 ? Boundary::walls : Boundary::open;
      }
    }
  });
}

void outline_given(const Settings& settings, const ParticleFile& file, State& state) {
  const std::string why = fmt::format(", since {} gives the bodies", file.name);
  settings.refuse_any({"n", "start", "fraction"}, why);
  if (file.has_velocity) settings.refuse_any({"temperature"}, why);
  if (!file.has_velocity && !settings.has("temperature"))
    refuse("{} has no velocities: add them, or set temperature", file.name);
  if (file.needs_mass && !settings.has("mass"))
    refuse("{} has momenta but no masses: add them, or set mass", file.name);
  for (const auto& [name, in_file] :
       {std::pair{"mass", file.has_mass}, {"diameter", file.has_radius}}) {
    if (in_file) settings.refuse_any({name}, why);
    static_cast<void>(settings.each(name, 1, "species", 1));
  }
  if (file.keys.contains("carom_checkpoint"))
    refuse("{0} is a checkpoint: give restart={0}", file.name);
  if (!file.has_radius && !settings.has("diameter"))
    refuse("{}: the column 'radius' is missing; add it, or set diameter", file.name);
  if (settings.has("box")) settings.refuse_any({"packing"}, " beside particles and box");

  Box& box = state.box;
  if (box.dim == 3 && !file.has_z)
    refuse("{}: the column 'z' is missing, which dim=3 needs", file.name);
  read_frame_box(file, box);
  read_box(settings, box);
  bool unsized = false;
  for (std::size_t k = 0; k < box.dim; ++k)
    unsized = unsized || (box.side[k] == 0 && box.boundary[k] != Boundary::open);
  if (unsized || settings.has("packing")) box_from_packing(settings, file, box);
}

void fill_given(const Settings& settings, const ParticleFile& file, State& state, Simd level) {
  state.bodies = file.state.bodies;
  state.details = file.state.details;
  const double mass = settings.number("mass", 1);
  const double radius = settings.number("diameter", 1) / 2;
  for (std::size_t i = 0; i < state.size(); ++i) {
    Body& body = state.bodies[i];
    BodyDetails& detail = state.details[i];
    body.clock = 0;
    if (!file.has_radius) body.radius = radius;
    for (double& v : body.v) v /= file.needs_mass ? mass : 1;
    detail = {.mass = file.has_mass ? detail.mass : mass, .image = detail.image};
    if (state.box.dim == 2 && (body.x[2] != 0 || body.v[2] != 0))
      refuse("{}: z and vz must be 0 in two dimensions", file.place(i));
  }
  check_bodies(file, state, level, true);
  const Periods periods(state.box);
  for (std::size_t i = 0; i < state.size(); ++i)
    wrap(periods, state.box.dim, state.bodies[i], state.details[i]);
  if (!file.has_velocity) draw_velocities(settings.number("temperature", 1), state);
}

}  // namespace carom::spheres
