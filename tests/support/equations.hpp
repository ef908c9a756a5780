// Small model files, written in a line or two.
#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {

/// `events` is the inside of a TOML array, and `more` is further TOML.
inline std::string model_file(const std::string& equations, const std::string& initial,
                              const std::string& events = "", const std::string& more = "") {
  return fmt::format("equations = \"{}\"\ninitial = {{ {} }}\nevent = [{}]\n{}\n", equations,
                     initial, events, more);
}

inline Result run_file(const std::string& text, const std::string& options) {
  return study("run m.toml --events " + options, {{"m.toml", text}});
}

inline std::vector<double> times_of(const Result& result, const std::string& event) {
  std::vector<double> times;
  for (std::size_t row = 0; row < result.events.table.rows; ++row) {
    if (word_at(result.events, "event", row) == event) times.push_back(result.events["t"][row]);
  }
  return times;
}

inline void check_times(const Result& result, const std::string& event,
                        const std::vector<double>& expected, double within = 1e-10) {
  CAPTURE(event, result.notes);
  const std::vector<double> found = times_of(result, event);
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK_THAT(found[i], near(expected[i], within));
}

inline void check_end(const Result& result,
                      const std::vector<std::pair<std::string, double>>& expected,
                      double within = 1e-10) {
  CAPTURE(result.notes);
  for (const auto& [name, value] : expected) {
    CAPTURE(name);
    if (std::isinf(value)) CHECK(result(name) == value);
    if (!std::isinf(value)) CHECK_THAT(result(name), near(value, within));
  }
}

}  // namespace carom::test
