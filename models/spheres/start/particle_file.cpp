#include "models/spheres/start/particle_file.hpp"

#include "models/input/csv.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/spheres/info.hpp"

namespace carom::spheres {
namespace {

constexpr std::size_t largest_file = std::size_t{16} << 30U;

ParticleFile read_csv(const std::string& name, std::string_view text) {
  using Row = BodyRow;
  static const std::map<std::string, Row::Field> known{{"x", Row::x},
                                                       {"y", Row::y},
                                                       {"z", Row::z},
                                                       {"vx", Row::vx},
                                                       {"vy", Row::vy},
                                                       {"vz", Row::vz},
                                                       {"ix", Row::ix},
                                                       {"iy", Row::iy},
                                                       {"iz", Row::iz},
                                                       {"radius", Row::radius},
                                                       {"diameter", Row::diameter},
                                                       {"mass", Row::mass}};
  CsvReader csv(name, text,
                {"x", "y", "z", "vx", "vy", "vz", "radius", "diameter", "mass", "ix", "iy", "iz"});
  csv.require({"x", "y"});
  if (csv.has("vx") || csv.has("vy") || csv.has("vz")) {
    csv.require({"vx", "vy"});
    if (csv.has("z") || csv.has("vz")) csv.require({"z", "vz"});
  }
  if (csv.has("radius") && csv.has("diameter"))
    refuse("{}: give radius or diameter, not both", name);
  std::vector<Row::Field> fields;
  for (const std::string& column : csv.columns()) fields.push_back(known.at(column));

  ParticleFile file{name};
  for (Row row; csv.next(); row.finish(file, csv.line())) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      try {
        row.set(fields[i], csv.cell(i));
      } catch (const InputError& error) {
        refuse("{}: {}", csv.place(i), error.what());
      }
    }
  }
  return file;
}

}  // namespace

std::string ParticleFile::place(std::size_t row) const {
  return fmt::format("{}, row {} (line {})", name, row + 1, lines[row]);
}

std::string ParticleFile::place(std::size_t first, std::size_t second) const {
  return fmt::format("{}, rows {} and {} (lines {} and {})", name, first + 1, second + 1,
                     lines[first], lines[second]);
}

void BodyRow::set(Field field, std::string_view text) {
  const double value = parse_number(text);
  const bool is_size = field == radius || field == diameter || field == mass;
  if (is_size && value <= 0) refuse("it must be above 0, not {}", value);
  if (is_size && value < 1 / widest_scale)
    refuse("it must be at least {}, not {}", 1 / widest_scale, value);
  if (field != last_collision && field != clock &&
      std::abs(value) > widest_scale * (is_size ? 1 : widest_scale))
    refuse("{} is too large", value);
  if (field >= ix && field <= iz && (value != std::floor(value) || std::abs(value) > 1e9))
    refuse("an image count is a whole number of up to 1e9, not {}", value);
  values_[field] = value;
  given_[field] = true;
}

void BodyRow::finish(ParticleFile& file, std::size_t line) const {
  State& state = file.state;
  if (static_cast<double>(state.size()) >= most_bodies)
    refuse("{}: there are more than {} bodies", file.name, most_bodies);
  file.has_z = given_[z];
  file.has_mass = given_[mass];
  file.has_velocity = given_[vx] || given_[px];
  file.needs_mass = given_[px] && !given_[vx] && !given_[mass];
  file.has_radius = given_[radius] || given_[diameter];
  file.lines.push_back(static_cast<std::uint32_t>(line));
  Body& body = state.bodies.emplace_back();
  BodyDetails& detail = state.details.emplace_back();
  body.radius = given_[radius] ? values_[radius] : values_[diameter] / 2;
  body.clock = values_[clock];
  if (given_[mass]) detail.mass = values_[mass];
  if (given_[last_collision]) detail.last_collision = values_[last_collision];
  detail.streak = static_cast<std::uint8_t>(std::clamp(values_[streak], 0.0, 100.0));
  for (std::size_t k = 0; k < 3; ++k) {
    body.x[k] = values_[x + k];
    body.v[k] = given_[vx] ? values_[vx + k] : values_[px + k] / detail.mass;
    const double momentum = body.v[k] * detail.mass;
    if (given_[px] && given_[mass] &&
        std::abs(values_[px + k] - momentum) > 1e-6 * std::abs(momentum) + 1e-7 * (1 + detail.mass))
      refuse(
          "{}, line {}: its velocity and its momentum disagree; remove the one that is out of date",
          file.name, line);
    detail.image[k] = static_cast<std::int32_t>(values_[ix + k]);
  }
  if (given_[x0]) state.origins.push_back({values_[x0], values_[y0], values_[z0]});
}

ParticleFile read_particles(const std::string& name, Files& files) {
  const std::string text = files.read(name, largest_file);
  // XYZ starts with the number of bodies, alone on its line.
  const std::string_view start = trim(text);
  const std::string_view first = trim(start.substr(0, start.find_first_of("\r\n")));
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  if (extension == ".dump" || extension == ".lammpstrj")
    refuse("{}: a start is read from CSV or extended XYZ, not from a LAMMPS dump", name);
  const bool xyz = extension.ends_with("xyz") || (extension != ".csv" && plain_number(first));
  return xyz ? read_xyz(name, text) : read_csv(name, text);
}

}  // namespace carom::spheres
