// Rings, moving floors, thermal walls and each(), against closed forms and independent loops.
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

double mean_square(const std::vector<double>& values, double about = 0) {
  double sum = 0;
  for (const double value : values) sum += (value - about) * (value - about);
  return sum / static_cast<double>(values.size());
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The times of the first impacts of a ball on the floor A sin(2 pi t), by small steps and
/// bisection.
std::vector<double> impacts_on_floor(double amplitude, double g, double e, double height,
                                     int count) {
  constexpr long double omega = 2 * std::numbers::pi_v<long double>;
  long double start = 0;
  long double y = height;
  long double v = 0;
  const auto gap = [&](long double t) {
    return y + (t - start) * (v - g / 2 * (t - start)) - amplitude * std::sin(omega * t);
  };
  std::vector<double> times;
  while (std::ssize(times) < count) {
    long double high = start + 1e-4L;
    while (gap(high) > 0) high += 1e-4L;
    long double low = high - 1e-4L;
    for (int i = 0; i < 60; ++i) (gap((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
    const long double floor = amplitude * omega * std::cos(omega * high);
    v = floor - e * (v - g * (high - start) - floor);
    y = amplitude * std::sin(omega * high);
    times.push_back(static_cast<double>(start = high));
  }
  return times;
}

void check_in_order(const Result& result, std::size_t gaps) {
  REQUIRE(result.status() == "done");
  for (std::size_t i = 1; i <= gaps; ++i)
    CHECK(std::ranges::min(result.trajectory[fmt::format("y{}", i)]) >= 0);
}

}  // namespace

TEST_CASE("equal elastic rods on a ring have Tonks's pressure") {
  const int n = GENERATE(2, 5, 40, 300);
  const std::string ring = fmt::format(
      "run chain boundary=ring n={} length={} e=1 velocity=each(normal(0.3,1)) --final --until ", n,
      2.5 * n);
  const std::vector<double> v = study(ring + "0").bodies["v"];
  const double temperature = mean_square(v, mean_of(v));
  const Result result = study(ring + fmt::format("{}", 40'000 / n));
  CHECK_THAT(result("pressure") / (n * temperature / (1.5 * n)), near(1, 0.02));
  CHECK_THAT(result("momentum"), near(n * mean_of(v), 1e-10));
}

TEST_CASE("two walls feel Tonks's pressure, and a floor the weight") {
  CHECK_THAT(
      study("run chain e=1 left=1 right=1 velocity=[1,-0.7,0.3,1.9] --until 20000")("pressure"),
      near((1 + 0.49 + 0.09 + 3.61) / 5, 1e-3));
  // The pile lies on the floor, which is one of two walls.
  CHECK_THAT(study("run chain v0=0 left=1 right=1 g=2 --until 1000")("pressure"), near(4, 1e-9));
}

TEST_CASE("a collapse on a ring is that of the same spheres on a line") {
  const int n = GENERATE(5, 30, 200);
  const std::string law = GENERATE("newton", "cluster");
  // Spheres n and 1 lie within the group of three that collapses.
  const Result ring =
      study(fmt::format("run chain boundary=ring n={0} gap=100 gap.{1}=1 length={2} v0=0 "
                        "velocity.{1}=1 e=0.05 law={3} "
                        "--until 20 --final --events",
                        n, n - 1, 101 * n - 198, law));
  CHECK(ring("collisions") == infinity);
  CHECK_THAT(ring("collapse_time"), near(3.5, 1e-12));
  for (const int sphere : {n - 2, n - 1, 0})
    CHECK_THAT(ring.bodies["v"][sphere], near(1.0 / 3, 1e-14));
  CHECK(ring.events["i"].back() == n - 1);
  CHECK(ring.events["j"].back() == 1);
  // Sphere 1 gains 1/3 through the last gap, and spheres n and 1 gain 2/3 through the one before.
  CHECK_THAT(ring("pressure"), near(1.0 / n / 20, 1e-12));
}

TEST_CASE("spheres that cool on a ring keep their momentum and their order") {
  const std::string spheres =
      GENERATE("n=3 e=0.05", "n=12 e=0.3", "n=40 e=0.5", "n=25 e=0", "n=9 e=0",
               "n=30 e=0.2 law=cluster", "n=6 e=0.8 gap=0", "n=2 e=0");
  for (int replica = 0; replica < 4; ++replica) {
    const std::string run = fmt::format(
        "run chain boundary=ring {} mass=each(uniform(0.7,1.4)) velocity=each(normal(0,1)) "
        "replica={} --until 200",
        spheres, replica);
    CAPTURE(run);
    const Result result = study(run + " --trajectory --every 2 --final");
    const std::size_t n = result.bodies.table.rows;
    check_in_order(result, n - 1);
    const auto [least, most] = std::ranges::minmax(result.trajectory["momentum"]);
    CHECK(most - least < 1e-11);
    CHECK(result("energy") <= result.trajectory["energy"].front());
    const double length = static_cast<double>(n) * (spheres.ends_with("gap=0") ? 1 : 2);
    CHECK(result.bodies["x"].back() - result.bodies["x"].front() <= length - 1 + 1e-9);
  }
}

TEST_CASE("a ball on a moving floor follows an independent loop") {
  const Result result = study(
      "run chain n=1 v0=0 left=0.8 g=9.81 e=0.8 floor_amplitude=0.3 floor_frequency=1 --max-events "
      "8 --events");
  const std::vector<double> expected = impacts_on_floor(0.3, 9.81, 0.8, 0.8, 8);
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK_THAT(result.events["t"][i], near(expected[i], 1e-9));
  CHECK(word_at(result.rows, "verdict", 0) == "exact");
}

TEST_CASE("a pile rides on a moving floor until that falls away") {
  const std::string pile = GENERATE("n=1 e=0", "n=3 e=0.2", "n=20 e=0", "n=4 e=0.01 law=cluster");
  CAPTURE(pile);
  const std::string run =
      "run chain v0=0 gap=0 left=0.1 g=1 floor_frequency=2 --trajectory --every 0.001 "
      "--from 6 --until 8 " +
      pile;
  // With twice gravity at its peak, the floor lets go at the phase pi/6, and the pile flies freely.
  const Result thrown = study(run + " floor_amplitude=0.01266515");
  const double omega = 4 * std::numbers::pi;
  const double speed = 0.01266515 * omega * std::cos(std::numbers::pi / 6);
  CHECK_THAT(std::ranges::max(thrown.trajectory["x1"]) + 0.1,
             near(0.01266515 / 2 + speed * speed / 2, 1e-6));
  const Result riding = study(run + " floor_amplitude=0.005");
  for (std::size_t row = 0; row < riding.trajectory.table.rows; row += 37) {
    const double t = riding.trajectory["t"][row];
    CHECK_THAT(riding.trajectory["x1"][row] + 0.1, near(0.005 * std::sin(omega * t), 1e-12));
    CHECK_THAT(riding.trajectory["v1"][row], near(0.005 * omega * std::cos(omega * t), 1e-12));
  }
}

TEST_CASE("no sphere passes a moving floor") {
  const std::string spheres =
      GENERATE("n=3 e=0.4 g=5", "n=5 e=0.9 g=5 right=1", "n=18 e=0.2 g=30 gap=0.01",
               "n=4 e=0.1 right=0.2", "n=3 g=5 law=tc tc=0.001");
  CAPTURE(spheres);
  const Result result = study(
      "run chain left=0.3 floor_amplitude=0.2 floor_frequency=1.1 --until 12 "
      "--trajectory --every 0.003 " +
      spheres);
  check_in_order(result, 2);
  const std::vector<double>& t = result.trajectory["t"];
  for (std::size_t row = 0; row < t.size(); ++row)
    REQUIRE(result.trajectory["x1"][row] + 0.3 >=
            0.2 * std::sin(2.2 * std::numbers::pi * t[row]) - 1e-12);
}

TEST_CASE("the heat that one thermal wall gives goes to the other") {
  const Result result = study(
      "run chain mass=[1,2.5,0.7,1.6] e=1 left=1 right=1 left_temperature=3 right_temperature=1 "
      "--until 20000");
  CHECK(result("left_heat") > 1000);
  CHECK_THAT(result("left_heat") + result("right_heat"), near(result("energy") - 0.5, 1e-7));
  // One sphere takes kT from a wall at each visit, and crosses in L sqrt(pi m / 2kT) on average.
  const Result one =
      study("run chain n=1 left=1 right=1 left_temperature=4 right_temperature=1 --until 2e5");
  CHECK_THAT(one("left_heat") / 2e5 * (2 * std::sqrt(std::numbers::pi / 2) * 1.5), near(3, 0.1));
}

TEST_CASE("equal thermal walls give equipartition") {
  const Result result = study(
      "run chain mass=[1,2.5,0.7] e=1 left=1 right=1 left_temperature=2 right_temperature=2 "
      "--until 60000 "
      "--trajectory --every 2 budget=0");
  const std::vector<double> mass{1, 2.5, 0.7};
  for (std::size_t i = 0; i < 3; ++i)
    CHECK_THAT(mass[i] * mean_square(result.trajectory[fmt::format("v{}", i + 1)]), near(2, 0.1));
  CHECK_THAT(result("pressure"), near(3 * 2.0 / 4, 0.05));
}

TEST_CASE("spheres collapse beside a thermal wall, and not onto it") {
  const std::string spheres =
      GENERATE("n=8 e=0.2 right=1", "n=4 e=0.05 g=1", "n=20 e=0.1 right=0 gap=0", "n=3 e=0 g=1",
               "n=6 e=0.1 law=cluster right=1 right_temperature=2");
  CAPTURE(spheres);
  const Result result = study(
      "run chain v0=-1 left=1 left_temperature=1 --until 100 --trajectory --every 0.1 " + spheres);
  check_in_order(result, 2);
  CHECK(result("energy") - result.trajectory["energy"].front() <=
        result("left_heat") + (spheres.ends_with("temperature=2") ? result("right_heat") : 0));
  CHECK(result.trajectory["x1"].back() > -1);
  CHECK(std::ranges::min(result.trajectory["x1"]) >= -1);
}

TEST_CASE("each gives a value for every body") {
  CHECK(study("run chain mass=each(2^i) velocity=each(n-i) --until 0 --final").bodies["mass"] ==
        std::vector<double>{2, 4, 8, 16});
  CHECK(study("run chain n=3 gap=each(i/2) --until 0")("x3") == 3.5);
  const std::string drawn = "run chain n=20000 --until 0 --final velocity=each";
  const std::vector<double> v = study(drawn + "(normal(1,2))").bodies["v"];
  CHECK_THAT(mean_of(v), near(1, 0.05));
  CHECK_THAT(mean_square(v, 1), near(4, 0.15));
  CHECK_THAT(mean_of(study(drawn + "(uniform(2,3)+exponential(4))").bodies["v"]), near(6.5, 0.1));
  CHECK(study(drawn + "(normal(1,2))").bodies["v"] == v);
  CHECK(study(drawn + "(normal(1,2)) --seed 1").bodies["v"] != v);

  const Result sample = study("sample chain velocity=each(normal(0,1)) --runs 5");
  CHECK(sample("energy", 3) == study("run chain velocity=each(normal(0,1)) replica=3")("energy"));
  CHECK(sample("energy", 3) != sample("energy", 4));
}

TEST_CASE("settings of the ends that cannot hold are refused by name") {
  for (const auto& [settings, message] : std::vector<std::pair<std::string, std::string>>{
           {"length=9", "without boundary=ring"},
           {"boundary=ring left=1", "no walls"},
           {"boundary=ring length=3 --until 1", "do not fit"},
           {"boundary=ring gap=[1,2] --until 1", "needs its length"},
           {"boundary=ring e=1", "never ends"},
           {"floor_amplitude=1 floor_frequency=1", "without left"},
           {"left=1 right=1 floor_amplitude=5 floor_frequency=1 --until 1", "crush"},
           {"left=1 g=1 floor_amplitude=1 floor_frequency=1", "--until"},
           {"right_temperature=1", "without right"},
           {"left=1 right=1 left_temperature=1", "never ends"},
           {"mass=each(2-i)", "at i = 2"},
           {"velocity=each(normal(0,-1))", "SD >= 0"},
           {"velocity=normal(0,1)", "in each()"},
           {"mass=each(k)", "no 'k'"},
           {"e=each(i)", "one number"}}) {
    CHECK_THROWS_WITH(study("run chain " + settings), contains(message));
  }
}

}  // namespace carom::test
