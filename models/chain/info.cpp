#include "models/chain/settings.hpp"

namespace carom::chain {

const ModelInfo& model_info() {
  using Kind = Parameter::Kind;
  constexpr double huge = 1e300;  // Leaves room for sums.
  constexpr double most = std::numeric_limits<double>::max();
  static const ModelInfo info{
      "chain",
      "Spheres on a line, with walls and gravity; the defaults are ARGESIM benchmark C12",
      {
          {"n", Kind::whole, "4", "", "number of spheres; a vector's length sets it too", 1,
           most_spheres},
          {"e", Kind::number, "0.5", "", "restitution, 0 to 1", 0, 1},
          {"v0", Kind::number, "1", "m/s", "velocity of the first sphere", -huge, huge},
          {"mass", Kind::numbers, "1", "kg", "one mass for all, or a vector", 0, huge, true},
          {"diameter", Kind::numbers, "1", "m", "one diameter for all, or a vector", 0, most},
          {"gap", Kind::numbers, "1", "m", "one gap for all, or a vector of n - 1", 0, most},
          {"velocity", Kind::numbers, "[v0,0,...]", "m/s", "one velocity for all, or a vector",
           -huge, huge},
          {"position", Kind::numbers, "0", "m", "the first centre, or all centres in place of gap",
           -huge, huge},
          {"spheres", Kind::file, "none", "", "a CSV file of x, v and optionally mass, diameter"},
          {"left", Kind::number, "none", "m", "gap from the first sphere to a fixed wall", 0, most},
          {"right", Kind::number, "none", "m", "gap from the last sphere to a fixed wall", 0, most},
          {"e_wall", Kind::number, "e", "", "restitution of the walls", 0, 1},
          {"g", Kind::number, "0", "m/s^2", "gravity, towards the left", 0, most},
          {.name = "law",
           .kind = Kind::word,
           .default_value = "newton",
           .about = "newton, cluster, viscoelastic or tc",
           .words = {"newton", "cluster", "viscoelastic", "tc"}},
          {"v_ref", Kind::number, "1", "m/s", "speed at which law=viscoelastic gives e", 0, most,
           true},
          {"tc", Kind::number, "none", "s", "how long after a collision law=tc is elastic", 0,
           most},
      },
      {
          {"collisions", "", "the count, walls included; inf past a collapse"},
          {"collapse_time", "s", "the first limit of infinitely many collisions"},
          {"x1...", "m", "centres, for up to 64 spheres"},
          {"v1...", "m/s", "velocities, for up to 64 spheres"},
          {"energy", "J", "kinetic energy, plus the sum of m g x"},
          {"momentum", "kg m/s", "total momentum"},
      },
      "",
      {Record::events, Record::trajectory, Record::final},
  };
  return info;
}

Slot slot_of(const ParameterName& name) { return {static_cast<Field>(name.index), name.element}; }

}  // namespace carom::chain
