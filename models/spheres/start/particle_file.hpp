// Bodies from a CSV or an extended XYZ file. docs/spheres-files.md describes both.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/input/files.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

struct ParticleFile {
  /// "FILE, row 3 (line 5)", or the like for two rows.
  [[nodiscard]] std::string place(std::size_t row) const;
  [[nodiscard]] std::string place(std::size_t first, std::size_t second) const;

  std::string name;
  State state{};  ///< The bodies alone, unless it is a checkpoint.
  std::vector<std::uint32_t> lines{};
  bool has_z = false;
  bool has_mass = false;
  bool has_radius = false;
  bool has_velocity = false;
  bool needs_mass = false;                    ///< Its velocities are momenta.
  std::map<std::string, std::string> keys{};  ///< Of an XYZ frame, by their names in lower case.
};

/// Throws InputError.
ParticleFile read_particles(const std::string& name, Files& files);

/// For the readers of the two formats: the numbers of a body that a file may give.
class BodyRow {
 public:
  enum Field {
    x,
    y,
    z,
    vx,
    vy,
    vz,
    px,
    py,
    pz,
    ix,
    iy,
    iz,
    x0,
    y0,
    z0,
    radius,
    diameter,
    mass,
    clock,
    last_collision,
    streak,
    fields
  };

  /// Throws InputError, with the cause alone.
  void set(Field field, std::string_view text);
  /// Adds the body to the file. Throws InputError.
  void finish(ParticleFile& file, std::size_t line) const;

 private:
  std::array<double, fields> values_{};
  std::array<bool, fields> given_{};
};

/// Reads the last frame. Throws InputError.
ParticleFile read_xyz(const std::string& name, std::string_view text);

}  // namespace carom::spheres
