// A start from n, packing and temperature.
#include <numeric>

#include <fmt/ranges.h>

#include "models/input/error.hpp"
#include "models/random.hpp"
#include "models/spheres/measure/snapshot.hpp"
#include "models/spheres/measure/tally.hpp"
#include "models/spheres/start/placement.hpp"
#include "models/spheres/start/start.hpp"

namespace carom::spheres {
namespace {

struct Species {
  double diameter;
  double mass;
  double share;
  std::size_t count = 0;
};

class Mixture {
 public:
  Mixture(const Settings& settings, const Box& box) : dim_(box.dim) {
    const std::size_t kinds = std::max({std::size_t{1}, settings.length("diameter"),
                                        settings.length("mass"), settings.length("fraction")});
    const auto each = [&](const char* name) { return settings.each(name, kinds, "species", 1); };
    const std::vector<double> diameters = each("diameter"), masses = each("mass"),
                              shares = each("fraction");
    const double all = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (all == 0) refuse("fraction must be above 0 for some species");
    double mean_volume = 0;
    for (std::size_t i = 0; i < kinds; ++i) {
      species.push_back({diameters[i], masses[i], shares[i] / all});
      mean_volume += species[i].share * ball_volume(dim_, diameters[i] / 2);
    }
    double n = settings.number("n", 4000);
    if (settings.has("box") && settings.has("packing")) {
      if (settings.has("n")) refuse("n, packing and box are all given, but any two set the third");
      n = std::round(settings.number("packing", 0) * box.volume() / mean_volume);
      at_place("packing and box", [&] { parameter_named("n").check(n); });
    }
    // Rounding the running sum gives each species its share to within one body.
    double before = 0;
    for (Species& kind : species) {
      const double after = &kind == &species.back() ? n : before + kind.share * n;
      kind.count = static_cast<std::size_t>(std::round(after) - std::round(before));
      before = after;
    }
    std::erase_if(species, [](const Species& kind) { return kind.count == 0; });
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t sum = 0;
    for (const Species& kind : species) sum += kind.count;
    return sum;
  }
  [[nodiscard]] double volume() const {
    double sum = 0;
    for (const Species& kind : species)
      sum += static_cast<double>(kind.count) * ball_volume(dim_, kind.diameter / 2);
    return sum;
  }
  [[nodiscard]] double smallest() const {
    return std::ranges::min(species, {}, &Species::diameter).diameter;
  }
  [[nodiscard]] double largest() const {
    return std::ranges::max(species, {}, &Species::diameter).diameter;
  }

  std::vector<Species> species;

 private:
  std::size_t dim_;
};

[[noreturn]] void refuse_packing(const Mixture& mixture, const Box& box, std::string_view why) {
  refuse("a packing of {:.6g} cannot be reached: {} (n = {}, box = {:.6g})",
         mixture.volume() / box.volume(), why, mixture.size(),
         fmt::join(std::span(box.side).first(box.dim), " x "));
}

void add_bodies(const Mixture& mixture, State& state) {
  const std::size_t n = mixture.size();
  std::vector<Species> left = mixture.species;
  state.bodies.resize(n);
  state.details.resize(n);
  Random random(state, Random::species);
  for (std::size_t i = 0; i < n; ++i) {
    Species* kind = left.data();
    for (std::size_t pick = random.below(n - i); pick >= kind->count; ++kind) pick -= kind->count;
    --kind->count;
    state.bodies[i].radius = kind->diameter / 2;
    state.details[i].mass = kind->mass;
  }
}

}  // namespace

void draw_velocities(double temperature, State& state) {
  Random random(state, Random::velocities);
  for (std::size_t i = 0; i < state.size(); ++i) {
    for (std::size_t k = 0; k < state.box.dim; ++k)
      state.bodies[i].v[k] = random.normal() / std::sqrt(state.details[i].mass);
  }
  const Snapshot::Sums drawn = Snapshot(state, 0).sums();
  for (Body& body : state.bodies) {
    for (std::size_t k = 0; k < 3; ++k) body.v[k] -= drawn.momentum[k] / drawn.mass;
  }
  const double heat = Snapshot(state, 0).sums().heat;
  const double factor =
      state.size() > 1 ? std::sqrt(temperature * degrees_of_freedom(state) / (2 * heat)) : 0;
  for (Body& body : state.bodies) {
    for (double& v : body.v) v = v * factor + 0.0;
  }
}

std::size_t generated_count(const Settings& settings, const Box& box) {
  return Mixture(settings, box).size();
}

void outline_generated(const Settings& settings, State& state) {
  Box& box = state.box;

  read_box(settings, box);
  const Mixture mixture(settings, box);
  if (!settings.has("box"))
    std::fill_n(box.side.begin(), box.dim,
                side_of(mixture.volume() / settings.number("packing", 0.3), box.dim));
  check_room(state, mixture.smallest(), mixture.largest());
  for (std::size_t k = 0; k < box.dim; ++k) {
    if (box.side[k] < mixture.largest())
      refuse("the bodies start in a box {} wide in {}, less than a diameter", box.side[k],
             axis_names[k]);
  }
  const double densest = mixture.smallest() < mixture.largest()
                             ? 1
                             : std::numbers::pi / std::sqrt(box.dim == 2 ? 12.0 : 18.0);
  if (mixture.volume() >= densest * box.volume())
    refuse_packing(mixture, box, fmt::format("the densest is {:.4f}", densest));
}

void fill_generated(const Settings& settings, State& state, Simd level, const Control& control) {
  const Mixture mixture(settings, state.box);
  add_bodies(mixture, state);
  // Equal bodies without order jam before this.
  const double jammed = mixture.smallest() < mixture.largest() ? 1
                        : state.box.dim == 2                   ? 0.85
                                                               : 0.64;
  const bool random =
      settings.number("start", 0) == 0 && mixture.volume() < jammed * state.box.volume();
  if (!(random && place_at_random(state, level, control)) && !place_on_lattice(state)) {
    refuse_packing(mixture, state.box,
                   fmt::format("the bodies {} on no lattice",
                               random ? "jam when placed at random, and fit" : "fit"));
  }
  const Periods periods(state.box);
  for (Body& body : state.bodies) {
    for (std::size_t k = 0; k < state.box.dim; ++k) periods.wrap(k, body.x[k]);
  }
  draw_velocities(settings.number("temperature", 1), state);
}

}  // namespace carom::spheres
