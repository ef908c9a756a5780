#pragma once

#include <fstream>

#include "models/input/text.hpp"
#include "tests/support/catch.hpp"

namespace carom::test {

inline std::vector<double> reference_times(const std::string& name, std::string_view kind) {
  std::ifstream file(CAROM_SOURCE "/tests/models/reference/" + name + ".csv");
  std::vector<double> times;
  for (std::string line; std::getline(file, line);) {
    const auto cells = split_outside_brackets(line, ',');
    if (cells[0] == kind) times.push_back(parse_number(cells[1]));
  }
  REQUIRE_FALSE(times.empty());
  return times;
}

inline void check_same(const std::vector<double>& found, const std::vector<double>& expected,
                       double within) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK_THAT(found[i], near(expected[i], within));
}

}  // namespace carom::test
