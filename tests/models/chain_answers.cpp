// Closed forms and reference values. c12.csv is from an event loop in 1000-bit arithmetic or
// better.
#include <fstream>
#include <numbers>

#include <fmt/format.h>

#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

void check_velocities(const Result& result, const std::vector<double>& expected,
                      double within = 1e-14) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK_THAT(result(fmt::format("v{}", i + 1)), near(expected[i], within));
  }
}

}  // namespace

TEST_CASE("C12 gives its reference rows through run and sweep") {
  std::ifstream file(CAROM_SOURCE "/tests/models/reference/c12.csv");
  std::vector<std::string> lines;
  std::string list;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('e')) continue;
    lines.push_back(line);
    list += (list.empty() ? "" : ",") + line.substr(0, line.find(','));
  }
  REQUIRE(lines.size() == 29);
  const Result sweep = study("sweep chain e=" + list + " --threads 1");
  for (std::size_t row = 0; row < lines.size(); ++row) {
    CAPTURE(lines[row]);
    const auto cells = split_outside_brackets(lines[row], ',');
    const auto cell = [&](std::size_t i) { return std::stod(std::string(cells[i])); };
    const Result run = study(fmt::format("run chain e={}", cells[0]));
    CHECK(run("collisions") == cell(1));
    // The last flight of a long run is a ratio of nearly cancelling numbers.
    CHECK_THAT(run("t") / cell(2), near(1, cell(1) > 800 && cells[3].empty() ? 1e-3 : 1e-8));
    CHECK(std::isnan(run("collapse_time")) == cells[3].empty());
    if (!cells[3].empty()) CHECK_THAT(run("collapse_time"), near(cell(3), 1e-10));
    check_velocities(run, {cell(4), cell(5), cell(6), cell(7)});
    for (const Column& column : run.rows.columns) {
      CHECK(word_at(sweep.rows, column.name, row) == word_at(run.rows, column.name, 0));
    }
  }
}

TEST_CASE("the count is infinite exactly below the threshold") {
  const Result result = study("sweep chain e=0.0001:1:10000 --columns collisions");
  for (std::size_t row = 0; row < 10000; ++row) {
    CAPTURE(result("e", row));
    REQUIRE(std::isinf(result("collisions", row)) ==
            (result("e", row) < 3 - 2 * std::numbers::sqrt2));
  }
}

TEST_CASE("a long finite run is no collapse however small its gaps") {
  const std::string gap = GENERATE("1", "1e-40", "0");
  const Result three = study("sweep chain n=3 e=7-4*sqrt(3)-1e-8,7-4*sqrt(3)+1e-8 gap=" + gap);
  CHECK(three("collisions", 0) == infinity);
  CHECK(three("collisions", 1) > 5000);
  CHECK(three("collisions", 1) < infinity);
}

TEST_CASE("a tight group keeps its exact count after time has stopped") {
  // After its first collision this is C12 at a scale of 1e-30. The spheres far ahead take no part.
  const std::string n = GENERATE("4", "6", "40");
  const Result result = study(
      "sweep chain gap=1e9 gap.1=1 gap.2=1e-30 gap.3=1e-30 e=0.171573,0.1715729,0.1715728,0.1 "
      "--until 2 n=" +
      n);
  CHECK(result.rows["collisions"] == std::vector<double>{6583, 14770, infinity, infinity});
}

TEST_CASE("C12 at e = 0.2 has its published order of collisions") {
  const Result result = study("run chain e=0.2 --until 15 --events");
  std::string order;
  for (const double i : result.events["i"]) order += fmt::format("{}", i);
  CHECK(order == "1213213232121");
  CHECK(result.events["v1_before"][0] == 1);
  CHECK_THAT(result.events["v2"][0], near(0.6, 1e-15));
  CHECK(result("t") == 15);
}

TEST_CASE("Galperin's billiard counts the digits of pi") {
  const Result result = study("sweep chain mass.2=1:1e10:6:log velocity=[0,-1] left=1 e=1");
  CHECK(result.rows["collisions"] == std::vector<double>{3, 31, 314, 3141, 31415, 314159});
}

TEST_CASE("Galperin's billiard counts eight digits", "[.slow]") {
  CHECK(study("run chain mass=[1,100^7] velocity=[0,-1] left=1 e=1")("collisions") == 31415926);
}

TEST_CASE("a run goes on through a collapse") {
  const Result result = study("run chain e=0.05 velocity=[1,0,0,2] --events");
  CHECK_THAT(result("collapse_time"), near(3.5, 1e-13));
  check_velocities(result, {1.0 / 3, 1.0 / 3, 1.0 / 3, 2});
  const std::size_t last = result.events.table.rows - 1;
  CHECK(word_at(result.events, "event", last) == "collapse");
  CHECK(result.events["j"][last] == 3);
  CHECK(study(fmt::format("run chain e=0.05 velocity=[1,0,0,2] --max-events {}", last))(
            "collisions") == last);
  CHECK(study("run chain e=0.05 --until 3.4")("collisions") < infinity);
  CHECK_THAT(study("run chain e=0.05 --until 5")("x2"), near(2 + 5.0 / 3, 1e-13));
}

TEST_CASE("under the cluster law touching spheres are one body") {
  check_velocities(study("run chain e=0.05 law=cluster"),
                   {0.7375 / 3, 0.7375 / 3, 0.7375 / 3, 0.2625});
  const Result cradle = study("run chain e=1 gap=[1,0,0] law=cluster");
  CHECK(cradle("collisions") == 1);
  check_velocities(cradle, {-0.5, 0.5, 0.5, 0.5});
}

TEST_CASE("the viscoelastic and tc laws act on each collision") {
  check_velocities(study("run chain n=2 v0=32 e=0.5 law=viscoelastic"), {32.0 / 3, 64.0 / 3},
                   1e-13);
  // The second collision comes 4/3 after the first.
  check_velocities(study("run chain n=3 law=tc tc=1.4 --max-events 2"), {0.25, 0, 0.75});
  check_velocities(study("run chain n=3 law=tc tc=1.3 --max-events 2"), {0.25, 0.1875, 0.5625});
  CHECK(study("run chain e=0.05 law=tc tc=1e-9")("collisions") < infinity);
  CHECK(study("run chain e=0.05 law=viscoelastic")("collisions") < infinity);
}

TEST_CASE("a ball comes to rest on the floor") {
  const Result result = study("run chain n=1 left=1 v0=0 g=9.81 e=0.8 --until 10");
  CHECK(result("collisions") == infinity);
  CHECK_THAT(result("collapse_time"), near(9 * std::sqrt(2 / 9.81), 1e-12));
  CHECK(result("x1") == -1);
  CHECK(result("v1") == 0);
  CHECK(study("run chain n=1 left=1 v0=0 g=9.81 e_wall=0")("collisions") == 1);
}

TEST_CASE("a column comes to rest as a pile") {
  const std::string column =
      GENERATE("n=5 e=0.5", "n=40 e=0.3", "n=3 e=0.9", "n=6 e=0", "n=20 e=0.7 law=cluster");
  CAPTURE(column);
  const Result result = study("run chain left=1 g=9.81 --final " + column);
  for (std::size_t i = 0; i < result.bodies.table.rows; ++i) {
    CHECK_THAT(result.bodies["x"][i], near(static_cast<double>(i) - 1, 1e-12));
    CHECK(result.bodies["v"][i] == 0);
  }
}

TEST_CASE("nested chatter and large collapses end", "[.slow]") {
  CHECK(study("run chain n=30 e=0.9 left=1 g=9.81")("momentum") == 0);
  CHECK(study("run chain n=10 law=viscoelastic left=1 g=9.81")("momentum") == 0);
}

TEST_CASE("elastic rods between walls have Tonks's pressure") {
  // Equal rods swap velocities, so each speed meets a wall once in 2 (L - N d) / |v|.
  const Result result =
      study("run chain e=1 left=1 right=1 velocity=[1,-0.7,0.3,1.9] --until 20000 --events");
  double impulse = 0;
  for (std::size_t row = 0; row < result.events.table.rows; ++row) {
    if (result.events["i"][row] == 0) impulse += 2 * result.events["v1"][row];
  }
  CHECK_THAT(impulse / 20000, near((1 + 0.49 + 0.09 + 3.61) / 5, 1e-3));
}

TEST_CASE("hazard: a row of touching rods written in decimals") {
  const Result result = study(
      "run chain position=[-0.5,0.1,0.2,0.3,0.4] diameter=0.1 e=1 --until 1 --events --final");
  REQUIRE(result("collisions") == 4);
  for (const double t : result.events["t"]) CHECK_THAT(t, near(0.5, 1e-15));
  const std::vector<double> centres{0, 0.1, 0.2, 0.3, 0.9};
  for (std::size_t i = 0; i < 5; ++i) CHECK_THAT(result.bodies["x"][i], near(centres[i], 1e-15));
  check_velocities(result, {0, 0, 0, 0, 1});
}

TEST_CASE("hazard: rounding makes no collision between spheres of equal velocity") {
  CHECK(study("run chain velocity=[0.7,0.3,0.1,0.1] e=1")("collisions") == 5);
  CHECK(study("run chain mass=[1,10] e=0.1 left=1")("collisions") == 1);
}

TEST_CASE("hazard: ties go to the leftmost pair and events at the end time fire") {
  CHECK(study("run chain velocity=[1,0,-1] --events").events["i"][0] == 1);
  CHECK(study("run chain e=1 gap=0.1 --until 0.3")("collisions") == 3);
  const Result grid = study("run chain e=1 --until 1.3 --trajectory --every 0.1");
  REQUIRE(grid.trajectory.table.rows == 14);
  CHECK(grid.trajectory["t"][3] == 0.3);
  CHECK(grid.trajectory["v1"][9] == 1);
  CHECK(grid.trajectory["v1"][10] == 0);
}

TEST_CASE("a long cradle passes its impact on") {
  const Result result = study("run chain n=20000 gap=0 e=1 --final");
  CHECK(result("collisions") == 19999);
  CHECK(result.bodies["v"].back() == 1);
}

TEST_CASE("a run that cannot end is refused or fails by name") {
  for (const char* start : {"e=1 left=1 right=1", "e=0.9 left=1 right=1", "e=1 left=1 g=1",
                            "left=1 g=1 law=tc tc=0.1"}) {
    CHECK_THROWS_WITH(study(std::string("run chain ") + start), contains("never ends"));
  }
  CHECK_THAT(study("run chain e=1 left=0 right=0 gap=0").notes,
             contains("for ever at one instant"));
  CHECK_THAT(study("run chain e=0 e_wall=1 left=1 right=1").notes, contains("bounce for ever"));
  CHECK_THAT(study("run chain mass=[1,2] left=1 right=1").notes, contains("past t = 1e300"));
  CHECK(study("run chain e=0.9 left=0 right=0 gap=0")("energy") == 0);
}

TEST_CASE("more digits give the closed form to more digits") {
  // v4 = ((1 + e) / 2)^3 for this e.
  const Result result = study("run chain e=1/3 --digits 40");
  CHECK(word_at(result.rows, "v4", 0) == "0.2962962962962962962962962962962962962963");
}

}  // namespace carom::test
