#include "models/chain/settings.hpp"
#include "models/input/each.hpp"
#include "models/input/text.hpp"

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
          {"mass", Kind::numbers, "1", "kg", "one mass for all, a vector, or each(FORMULA)", 0,
           huge, true},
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
          {.name = "boundary",
           .kind = Kind::word,
           .default_value = "line",
           .about = "line, or ring for a periodic one",
           .words = {"line", "ring"}},
          {"length", Kind::number, "from the gaps", "m", "the circumference of a ring", 0, huge,
           true},
          {"floor_amplitude", Kind::number, "0", "m", "A of the left wall's motion A sin(2 pi f t)",
           0, 1e100},
          {"floor_frequency", Kind::number, "0", "1/s", "its f", 0, 1e100},
          {"left_temperature", Kind::number, "none", "J", "kT of a thermal left wall", 0, huge,
           true},
          {"right_temperature", Kind::number, "none", "J", "kT of a thermal right wall", 0, huge,
           true},
          {"replica", Kind::whole, "0", "", "picks other draws for each() and thermal walls", 0,
           0x1p53},
          {"budget", Kind::number, "220000", "", "most collisions to rerun in higher precision", 0,
           most},
      },
      {
          {"collisions", "", "the count, walls included; inf past a collapse"},
          {"collapse_time", "s", "the first limit of infinitely many collisions"},
          {"x1...", "m", "centres, for up to 64 spheres"},
          {"v1...", "m/s", "velocities, for up to 64 spheres"},
          {"energy", "J", "kinetic energy, plus the sum of m g x"},
          {"momentum", "kg m/s", "total momentum"},
          {"verdict", "", "what the count is: exact, proved, presumed or rounded"},
          {"pressure", "N", "the mean force, on a ring or between two walls"},
          {"left_heat", "J", "the energy that a thermal left wall has given"},
          {"right_heat", "J", "the same for the right wall"},
      },
      "",
      {Record::events, Record::trajectory, Record::final},
      {},
      Record::trajectory,
      [](const Setting& setting) {
        return setting.name.ends_with("_temperature") ? lower_case(trim(setting.value)) != "none"
                                                      : has_draws(trim(setting.value));
      },
  };
  return info;
}

Slot slot_of(const ParameterName& name) { return {static_cast<Field>(name.index), name.element}; }

}  // namespace carom::chain
