// Small mechanisms for the tests.
#pragma once

#include <fmt/ranges.h>
#include <boost/algorithm/string.hpp>

#include "tests/models/reference.hpp"
#include "tests/support/equations.hpp"

namespace carom::test {

inline constexpr double gravity = 9.81;
inline const std::string particle = "(vx^2 + vy^2)/2 - g*y";

/// The velocity of each coordinate is named by a v before it. `contacts` is the inside of a TOML
/// array, and `more` is further TOML.
inline std::string mechanism_file(const std::string& coordinates, const std::string& lagrangian,
                                  const std::string& contacts, const std::string& more = "") {
  std::vector<std::string> names;
  boost::split(names, coordinates, boost::is_space());
  return fmt::format(
      "mechanism.coordinates = ['{}']\nmechanism.velocities = ['v{}']\n"
      "mechanism.lagrangian = \"{}\"\ncontact = [{}]\nparameters.g = {}\n{}\n",
      fmt::join(names, "', '"), fmt::join(names, "', 'v"), lagrangian, contacts, gravity, more);
}

/// A box of half-sides b and h on a rough floor, with the output `lowest`.
inline std::string box_file() {
  std::string contacts;
  std::string lowest = "1";
  for (const auto& [name, across, up] : {std::tuple{"left", "-b", "-h"},
                                         {"right", "b", "-h"},
                                         {"top-left", "-b", "h"},
                                         {"top-right", "b", "h"}}) {
    const std::string gap = fmt::format("y + {}*sin(a) + {}*cos(a)", across, up);
    contacts += fmt::format(
        R"({{name="{}", gap="{}", restitution="e", friction="mu", slip="(x + {}*cos(a) - {}*sin(a))'"}},)",
        name, gap, across, up);
    lowest = fmt::format("min({}, trough({}))", lowest, gap);
  }
  return mechanism_file(
      "x y a", "(vx^2 + vy^2 + (b^2 + h^2)/3 * va^2)/2 - g*y", contacts,
      "parameters.b = 0.25\nparameters.h = 1\nparameters.e = 0\nparameters.mu = 1\n"
      "initial.y = 'b*abs(sin(a)) + h*cos(a)'\nparameters.push = 0\n"
      "mechanism.forces.x = 'push * t'\noutputs.highest = 'peak(energy)'\n"
      "outputs.lowest = '" +
          lowest + "'");
}

/// The names of the rows of the event file, joined by spaces.
inline std::string story_of(const Result& result) {
  std::vector<std::string> names;
  for (std::size_t row = 0; row < result.events.table.rows; ++row)
    names.push_back(word_at(result.events, "event", row));
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace carom::test
