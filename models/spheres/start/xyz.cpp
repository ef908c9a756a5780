// Reads extended XYZ.
#include <iomanip>
#include <sstream>

#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/spheres/info.hpp"
#include "models/spheres/start/particle_file.hpp"

namespace carom::spheres {
namespace {

class Lines {
 public:
  Lines(const std::string& file, std::string_view text) : file_(&file), rest_(text) {}

  [[nodiscard]] bool ended() const { return rest_.empty(); }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] std::string place() const { return fmt::format("{}, line {}", *file_, number_); }

  std::string_view next() {
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r') ++end;
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end, 2) == "\r\n" ? 2 : 1)));
    ++number_;
    return trim(line);
  }

  /// Empty only at the end.
  std::string_view next_filled() {
    while (!ended()) {
      if (const std::string_view line = next(); !line.empty()) return line;
    }
    return {};
  }

 private:
  const std::string* file_;
  std::string_view rest_;
  std::size_t number_ = 0;
};

std::map<std::string, std::string> keys_of(std::string_view line) {
  std::map<std::string, std::string> keys;
  std::istringstream stream{std::string(line)};
  for (std::string words; std::getline(stream, words, '=');) {
    const std::string_view before = trim(words);
    stream >> std::quoted(keys[lower_case(before.substr(before.find_last_of(" \t") + 1))]);
  }
  return keys;
}

/// The field of each column, or `fields` for one that is passed over.
std::vector<BodyRow::Field> columns_of(const std::string& properties) {
  using Row = BodyRow;
  static const std::map<std::string, Row::Field> known{
      {"pos", Row::x},        {"positions", Row::x},       {"velo", Row::vx},
      {"vel", Row::vx},       {"velocities", Row::vx},     {"velocity", Row::vx},
      {"momenta", Row::px},   {"image", Row::ix},          {"radius", Row::radius},
      {"radii", Row::radius}, {"diameter", Row::diameter}, {"mass", Row::mass},
      {"masses", Row::mass},  {"origin_x", Row::x0},       {"origin_y", Row::y0},
      {"origin_z", Row::z0},  {"clock", Row::clock},       {"last_collision", Row::last_collision},
      {"streak", Row::streak}};
  const std::vector<std::string_view> parts = split_outside_brackets(properties, ':');
  if (parts.size() % 3 != 0) refuse("Properties must be of the form NAME:TYPE:COUNT:...");
  std::vector<Row::Field> columns;
  for (std::size_t i = 0; i < parts.size(); i += 3) {
    const double count = plain_number(parts[i + 2]).value_or(0);
    const auto found = known.find(lower_case(parts[i]));
    const bool is_known = found != known.end();
    const bool fits = is_known && found->second < Row::x0 ? count == 2 || count == 3
                      : is_known                          ? count == 1
                                                          : count >= 1 && count <= 1000;
    if (!fits)
      refuse("the property {} cannot have {} columns", excerpt(parts[i]), excerpt(parts[i + 2]));
    for (int k = 0; k < count; ++k)
      columns.push_back(is_known ? static_cast<Row::Field>(found->second + k) : Row::fields);
  }
  const auto has = [&](Row::Field field) { return std::ranges::count(columns, field) > 0; };
  if (!has(Row::x)) refuse("Properties has no pos");

  return columns;
}

void read_body(std::string_view line, std::span<const BodyRow::Field> columns, BodyRow& row) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  std::size_t count = 0;
  for (const auto* at = line.begin(); at != line.end(); ++count) {
    const auto* end = std::find_if(at, line.end(), is_blank);
    if (count < columns.size() && columns[count] != BodyRow::fields)
      row.set(columns[count], {at, end});
    at = std::find_if_not(end, line.end(), is_blank);
  }
  if (count != columns.size())
    refuse("it has {} columns, but Properties names {}", count, columns.size());
}

}  // namespace

ParticleFile read_xyz(const std::string& name, std::string_view text) {
  Lines lines(name, text);
  Lines last_frame = lines;
  std::size_t bodies = 0;
  for (std::string_view line; !(line = lines.next_filled()).empty();) {
    const double count = plain_number(line).value_or(0);
    if (count < 1 || count > most_bodies || count != std::floor(count)) {
      refuse("{}: a frame must start with its number of bodies, not '{}'{}", lines.place(),
             excerpt(line),
             bodies > 0 ? fmt::format("; the frame above has more than its {}", bodies) : "");
    }
    bodies = static_cast<std::size_t>(count);
    last_frame = lines;
    for (std::size_t filled = 0; filled <= bodies; ++filled) {
      if (lines.next_filled().empty())
        refuse("{}: the file ends before the {} bodies of this frame", last_frame.place(), bodies);
    }
  }
  if (bodies == 0) refuse("{}: the file is empty", name);

  lines = last_frame;
  ParticleFile file{.name = name, .keys = keys_of(lines.next_filled())};
  if (!file.keys.contains("properties"))
    refuse("{}: there is no Properties=...: this is plain XYZ, not extended XYZ", lines.place());
  const auto columns = at_place(lines.place(), [&] { return columns_of(file.keys["properties"]); });
  file.state.bodies.reserve(bodies);
  file.state.details.reserve(bodies);
  for (BodyRow row; file.state.size() < bodies; row.finish(file, lines.number())) {
    try {
      read_body(lines.next_filled(), columns, row);
    } catch (const InputError& error) {
      refuse("{}: {}", lines.place(), error.what());
    }
  }
  return file;
}

}  // namespace carom::spheres
