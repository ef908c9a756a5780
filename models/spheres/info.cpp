#include "models/spheres/info.hpp"

namespace carom::spheres {

const ModelInfo& model_info() {
  using Kind = Parameter::Kind;
  constexpr double huge = widest_scale;
  constexpr double tiny = 1 / widest_scale;
  const auto word = [](const char* name, const char* about, std::vector<std::string> words) {
    return Parameter{.name = name,
                     .kind = Kind::word,
                     .default_value = words.front(),
                     .about = about,
                     .words = words};
  };
  static const ModelInfo info{
      "spheres",
      "Hard disks and spheres: fluids, granular gases and vibrated layers",
      {
          {"dim", Kind::whole, "3", "", "2 for disks, 3 for spheres", 2, 3},
          {"n", Kind::whole, "4000", "", "number of bodies in a generated start", 1, most_bodies},
          {"packing", Kind::number, "0.3", "", "the part of the box that they fill", 0, 1, true},
          {"temperature", Kind::number, "1", "J", "kT of a generated start", 0, huge},
          {"replica", Kind::whole, "0", "", "picks another random start", 0, 0x1p53},
          word("start", "a generated start is random, or on a lattice", {"random", "lattice"}),
          {"diameter", Kind::numbers, "1", "m", "one for all, or one for each species", tiny, huge},
          {"mass", Kind::numbers, "1", "kg", "one for all, or one for each species", tiny, huge},
          {"fraction", Kind::numbers, "1", "", "the share of each species, by number", 0, huge},
          {"particles", Kind::file, "none", "", "a start from a CSV or extended XYZ file"},
          {"restart", Kind::file, "none", "", "go on from a file of --checkpoint"},
          {"box", Kind::numbers, "from packing", "m", "the side, or one for each axis", tiny, huge},
          word("boundary", "periodic, walls or open; one for all, or one for each axis",
               {"periodic", "walls", "open"}),
          {"e", Kind::number, "1", "", "restitution, 0 to 1", 0, 1},
          {"e_wall", Kind::number, "e", "", "restitution of the walls", 0, 1},
          word("law", "newton, viscoelastic or tc", {"newton", "viscoelastic", "tc"}),
          {"v_ref", Kind::number, "1", "m/s", "speed at which law=viscoelastic gives e", tiny,
           huge},
          {"tc", Kind::number, "none", "s", "how long after a collision law=tc is elastic", 0,
           huge},
          {"pile_gap", Kind::number, "0.001", "",
           "flights shorter than this many diameters make a pile-up", 1e-12, 0.1},
          {"thermostat", Kind::number, "none", "J", "a temperature to hold, by Andersen kicks", 0,
           huge},
          {"thermostat_rate", Kind::number, "1", "1/s", "kicks for each body and unit of time",
           tiny, huge},
          {"floor_amplitude", Kind::number, "0", "m", "A of the floor's motion A sin(2 pi f t)", 0,
           huge},
          {"floor_frequency", Kind::number, "0", "1/s", "its f", 0, huge},
          {"g", Kind::number, "0", "m/s^2", "gravity, down the last axis", 0, huge},
          {"warmup", Kind::number, "0", "", "collisions for each body before the clock starts", 0,
           1e12},
          {"bins", Kind::whole, "200", "", "bins of --rdf and --velocities", 1, 1e6},
          {"rdf_range", Kind::number, "4 diameters", "m",
           "how far --rdf reaches, up to half the box", tiny, huge},
      },
      {
          {"collisions", "", "the count, walls included"},
          {"temperature", "J", "kT at the end"},
          {"energy", "J", "kinetic energy, plus the sum of m g z"},
          {"pressure", "Pa", "from the virial, averaged over the run"},
          {"Z", "", "P V / (n kT)"},
          {"Z_error", "", "the standard error of Z, from blocks"},
          {"collision_rate", "1/s", "collisions with other bodies, for each body and unit of time"},
          {"msd", "m^2", "mean squared displacement since t = 0"},
          {"height", "m", "the centre of mass, on the last axis"},
          {"wall_collisions", "", "those of the collisions that were with walls"},
          {"pile_ups", "", "collisions that the rule for pile-ups changed"},
      },
      "",
      {events, trajectory, final, history, rdf, velocities, checkpoint},
      {trajectory, final, checkpoint},
      history,
  };
  return info;
}

}  // namespace carom::spheres
