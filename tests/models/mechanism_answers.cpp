// The built-in mechanisms against their reference runs, and small ones against closed forms.
#include <complex>
#include <numbers>

#include "tests/models/mechanisms.hpp"

namespace carom::test {

using std::numbers::pi;

TEST_CASE("the tumbling toy gives its reference impacts") {
  const Result result = study("run tumbling-toy --max-events 14 --events");
  CHECK(story_of(result) == "Q2 Q1 Q1 Q1 P2 P1 B2 Q1 B2 Q2 B1 P1 Q2 Q1");
  check_same(result.events["t"],
             {0.01898333358074263, 0.03651158952816183, 0.04822518111042691, 0.08839910145358654,
              0.1004221932973887, 0.1020052999029680, 0.1391937434248016, 0.1715773033138958,
              0.1964959184562488, 0.1965249132043113, 0.2666654659856524, 0.2903149399826564,
              0.3043662213134993, 0.3632040806582617},
             1e-11);
}

TEST_CASE("the tumbling toy keeps its energy and stays above the rail") {
  const Result result = study("run tumbling-toy --until 100 --max-events 200 --trajectory");
  const Collector& path = result.trajectory;
  double lowest = 0;
  double drift = 0;
  const double pitch = 0.025 / std::cos(0.28);
  for (std::size_t row = 0; row < path.table.rows; ++row) {
    drift = std::max(drift, std::abs(path["energy"][row] - 0.054606694606203));
    lowest = std::min(lowest, 0.035 - std::abs(path["z"][row]));
    for (const double turn : {-pi / 6, pi / 2, 7 * pi / 6}) {
      const std::complex<double> corner = (std::complex(0.0105, 0.002) + std::polar(0.0025, turn)) *
                                          std::polar(1.0, path["th"][row]);
      for (const std::complex<double> offset : {corner, -corner}) {
        const double x = path["x"][row] + offset.real();
        const double u = x - pitch * std::floor(x / pitch);
        const double rail =
            u < 0.025 * std::cos(0.28) ? u * std::tan(0.28) : (pitch - u) / std::tan(0.28);
        lowest = std::min(lowest, path["y"][row] + offset.imag() - rail);
      }
    }
  }
  CHECK(result("events") == 200);
  CHECK(drift < 1e-12);
  CHECK(lowest > -1e-13);
}

TEST_CASE("the double pendulum gives its reference impacts") {
  check_same(study("run double-pendulum --max-events 5 --events").events["t"],
             reference_times("double-pendulum", "impact"), 1e-12);
}

TEST_CASE("the woodpecker gives its first cycle and its limit cycle") {
  const Result first = study("run woodpecker --until 0.17 --events");
  CHECK(story_of(first) ==
        "lower:rest lower:stick lower:slip lower:release upper beak upper upper:rest "
        "upper:release lower lower lower:rest lower:stick");
  check_same(first.events["t"],
             {0, 0.021636314, 0.061213931, 0.067023398, 0.077877992, 0.080988805, 0.081575329,
              0.081575329, 0.083416386, 0.118675113, 0.121335471, 0.121335471, 0.167389523},
             1e-9);
  const Result late = study("run woodpecker --until 20 --from 19.6 --events");
  const std::size_t rows_in_cycle = 11;  // Nine events, two of which end in rest.
  CHECK_THAT(late.events["t"][rows_in_cycle] - late.events["t"][0], near(0.1459760651, 1e-9));
  CHECK_THAT(late.events["y"][0] - late.events["y"][rows_in_cycle], near(0.0194453793, 1e-9));
}

TEST_CASE("a mass slides off a sphere") {
  const Result result =
      run_file(mechanism_file("x y", particle, "{name='dome', gap='sqrt(x^2 + y^2) - 1'}"),
               "y=1 vx=0.5 --until 2");
  CHECK(story_of(result) == "dome:rest dome:release");
  CHECK_THAT(result.events["y"][1], near((2 + 0.25 / gravity) / 3, 1e-13));
}

TEST_CASE("friction stops a block and holds it until it is pushed hard enough") {
  const Result result =
      run_file(mechanism_file("x y", particle, "{name='floor', gap='y', friction=0.3, slip='vx'}",
                              "mechanism.forces.x = '-max(0, t - 2)'"),
               "vx=2 --until 6");
  const double limit = 0.3 * gravity;
  CHECK(story_of(result) == "floor:rest floor:stick floor:slip");
  check_same(result.events["t"], {0, 2 / limit, 2 + limit}, 1e-13);
  CHECK_THAT(result("x"), near(2 / limit - std::pow(4 - limit, 3) / 6, 1e-13));
}

TEST_CASE("a block on two corners sticks as a point would") {
  const Result result = run_file(box_file(), "b=2 mu=0.3 vx=-3 push=1 --until 4");
  const double limit = 0.3 * gravity;
  const double stop = std::sqrt(limit * limit + 6) - limit;
  CHECK(story_of(result) == "left:rest right:rest left:stick right:stick left:slip right:slip");
  check_same(result.events["t"], {0, 0, stop, stop, limit, limit}, 1e-12);
}

TEST_CASE("a sliding ball comes to roll at five sevenths of its speed") {
  const std::string ball =
      mechanism_file("x y a", "(vx^2 + vy^2 + 0.4*va^2)/2 - g*y",
                     "{name='floor', gap='y - 1', restitution=0.6, friction=0.2, slip='vx + va'}");
  const Result sliding = run_file(ball, "y=1 vx=7 --until 5");
  check_same(times_of(sliding, "floor:stick"), {2 / (0.2 * gravity)}, 1e-13);
  CHECK_THAT(sliding("vx"), near(5, 1e-13));
  // An impact takes the slip if friction allows, and else its bound.
  CHECK_THAT(run_file(ball, "y=1 vx=7 vy=-10 --until 0")("vx"), near(5, 1e-14));
  CHECK_THAT(run_file(ball, "y=1 vx=7 vy=-1 --until 0")("vx"), near(7 - 0.2 * 1.6, 1e-14));
}

TEST_CASE("a body settles in a groove and leaves it when pushed") {
  const std::string contacts = GENERATE(
      "{name='a', gap='y - 0.5*(x - 3)', restitution=0}, {name='b', gap='y + 0.5*(x - 3)', "
      "restitution=0}",
      "{name='b', gap='y - 0.5*abs(x - 3)', restitution=0}",
      "{name='b', gap='y - min(mod(x - 3, 8), 8 - mod(x - 3, 8))/2', restitution=0}");
  const std::string groove =
      mechanism_file("x y", particle, contacts, "mechanism.forces.x = 'max(0, t - 10)'");
  // Each pass keeps the cosine of the groove's bend, 0.6, of the speed.
  const double first = std::sqrt(2 * std::sqrt(1.25) / (gravity * std::sqrt(0.2)));
  const Result settled = run_file(groove, "x=4 y=0.5 --until 10");
  CHECK(settled("events") == infinity);
  CHECK_THAT(times_of(settled, "b:rest").back(), near(first * (1 + 2 * 0.6 / 0.4), 1e-6));
  const Result pushed = run_file(groove, "x=4 y=0.5 --until 16");
  CHECK_THAT(pushed("x"), near(3 + 0.8 * std::pow(6 - gravity / 2, 3) / 6, 1e-12));
}

TEST_CASE("a ball on a vibrating table lifts off and finds its orbit") {
  const std::string table = mechanism_file(
      "y", "vy^2/2 - g*y", "{name='table', gap='y - 1.1*g*sin(t)', restitution=0.5}");
  const Result carried = run_file(table, "vy=1.1*9.81 --until 1.5");
  check_same(times_of(carried, "table:release"), {std::asin(1 / 1.1)}, 1e-13);
  // With one bounce a period, the table rises at (1 - e)/(1 + e) of the ball's speed, g pi.
  const double phase = std::acos(pi / 3 / 1.1);
  const Result orbit =
      run_file(table, fmt::format("t={} y={} vy={} --until 1900", phase,
                                  1.1 * gravity * std::sin(phase), gravity * pi * 1.001));
  CHECK_THAT(times_of(orbit, "table").at(299), near(phase + 600 * pi, 1e-9));
}

TEST_CASE("a block rocks as Housner found and comes to rest") {
  const Result result = run_file(box_file(), "a=0.2 --until 20");
  const double radius = std::hypot(0.25, 1);
  const double slenderness = std::atan(0.25);
  const double ratio = 1 - 1.5 * std::pow(std::sin(slenderness), 2);
  double rate =
      -std::sqrt(1.5 * gravity / radius * (std::cos(slenderness - 0.2) - std::cos(slenderness)));
  int impacts = 0;
  for (std::size_t row = 0; impacts < 20; ++row) {
    if (word_at(result.events, "event", row).find(':') != std::string::npos) continue;
    CHECK_THAT(result.events["va_before"][row], near(rate, 1e-12));
    rate *= -ratio;
    ++impacts;
  }
  CHECK(result("events") == infinity);
  CHECK_THAT(result("energy"), near(gravity, 1e-13));
}

TEST_CASE("restitution may depend on the speed") {
  const Result result = run_file(
      mechanism_file("y", "vy^2/2 - g*y", "{name='floor', gap='y', restitution='1/(1 + speed)'}"),
      "vy=-3 --max-events 3");
  check_same(result.events["vy"], {3. / 4, 3. / 7, 3. / 10}, 1e-14);
}

TEST_CASE("a Lagrangian may depend on time and have velocity terms of any form") {
  // A damped oscillator, a charge in a magnetic field, and a relativistic particle under a force.
  const Result result = run_file(
      mechanism_file("q x y z",
                     "exp(t/5)*(vq^2 - 1.01*q^2)/2 + (vx^2 + vy^2)/2 + x*vy - sqrt(1 - vz^2) + z",
                     ""),
      "vq=1 vx=1 --until 3");
  CHECK_THAT(result("q"), near(std::exp(-0.3) * std::sin(3), 1e-14));
  CHECK_THAT(result("y"), near(std::cos(3) - 1, 1e-14));
  CHECK_THAT(result("z"), near(std::sqrt(10) - 1, 1e-13));
}

}  // namespace carom::test
