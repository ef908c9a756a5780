// Mechanisms where contacts pile up, cancel or jam, and the mistakes in their files.
#include "tests/models/mechanisms.hpp"

namespace carom::test {
namespace {

std::string rod_file(const std::string& contact) {
  return mechanism_file("x y a", "(vx^2 + vy^2 + va^2/3)/2 - g*y",
                        "{name='tip', gap='y - sin(a)', slip='vx + sin(a)*va', " + contact + "}",
                        "initial.y = 'sin(a)'");
}

}  // namespace

TEST_CASE("a mistake in a mechanism is named") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {mechanism_file("x y", particle, "{name='floor', gap='y - 1e-9'}"),
       "penetrates the contact floor: its gap is -1e-09"},
      {mechanism_file("x y", "vx^2 - y", ""), "line 3, column 25: the mass matrix is singular"},
      {mechanism_file("x y", "(0.1*vx + 0.3*vy)^2", ""), "mass matrix is singular along y"},
      {mechanism_file("r a", "vr^2 + r^2*va^2", ""), "mass matrix is singular along a"},
      {mechanism_file("x", "-vx^2", ""), "mass matrix is negative"},
      {mechanism_file("x y", particle, "{name='floor', gap='y', friction=0.3}"),
       "floor has friction but no slip"},
      {mechanism_file("x y", particle, "{name='floor', gap='y', friction=0.3, slip='x'}"),
       "must be a signed velocity"},
      {mechanism_file("x y", particle, "{name='floor', gap='y', friction=-1, slip='vx'}"),
       "must not be negative"},
      {mechanism_file("x y", particle, "{name='floor', gap='y', restitution=1.5}"),
       "must be from 0 to 1"},
      {mechanism_file("x y", particle, "{name='floor', gap='y > 0'}"), "not a condition"},
      {mechanism_file("x y", particle, "{name='floor', gap='vy'}"),
       "must not depend on a velocity"},
      {mechanism_file("x y", particle, "{name='floor', gap='t'}"),
       "does not change with any coordinate"},
      {mechanism_file("x", "vx^4 + vx^2", "{name='wall', gap='x'}"), "quadratic in the velocities"},
      {mechanism_file("x", "vx^2 + x*vx'", ""), "uses an acceleration"},
      {mechanism_file("x", "vx^2", "", "equations = \"x' = 1\""), "moves by the Lagrangian"},
      {mechanism_file("x y", particle, "{name='a', gap='y', friction='a.force', slip='vx'}"),
       "a contact's force"},
      {mechanism_file("x", "vx^2", "", "equations = 'energy = 1'"), "'energy' is reserved"},
      {mechanism_file("x", "vx^2", "", "outputs.energy = 'x'"), "'energy' is reserved"},
      {mechanism_file("x", "vx^2", "", "mechanism.forces.vx = '1'"), "'vx' is none"},
      {"[[contact]]\nname = 'a'", "needs a [mechanism]"},
  }));
  CHECK_THROWS_WITH(run_file(text, "--until 1"), contains(message));
}

TEST_CASE("a mechanism that cannot go on fails by name") {
  const auto [text, options, message] = GENERATE(table<std::string, std::string, std::string>({
      {rod_file("friction=2"), "a=1.1 vx=-5", "at tip agree with the motion: friction jams"},
      {mechanism_file("x", "(1 - x)*vx^2", ""), "vx=1", "mass matrix becomes singular along x"},
      {mechanism_file("x y", particle, "{name='stairs', gap='y - floor(x)'}"), "vx=1",
       "the gap of stairs jumps below zero"},
      {mechanism_file("x y", particle, "{name='floor', gap='y'}",
                      "event = [{name='a', at=1, set='y=-1'}]"),
       "y=9", "jumps below zero"},
      {mechanism_file("x", "vx^2/2 - if(x > 1, 1, 0)", ""), "vx=1",
       "the Lagrangian or a momentum jumps"},
      {mechanism_file("y", "vy^2", "{name='a', gap='y'}, {name='b', gap='-t^2 - y'}"), "y=0",
       "the body is crushed"},
      {mechanism_file(
           "y", "vy^2",
           "{name='a', gap='y', restitution=0.5}, {name='b', gap='1 - t - y', restitution=0.5}"),
       "y=0.5", "a, b"},
  }));
  const Result result = run_file(text, options + " --until 3");
  CHECK(result.status() == "failed");
  CHECK_THAT(result.notes, contains(message));
}

TEST_CASE("an impact with friction never gains energy") {
  std::mt19937_64 random(5);
  int lowered = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const double angle = uniform(random, 0.2, 2.9);
    const double vx = uniform(random, -2, 2);
    const Result result =
        run_file(rod_file("friction=0.9"), fmt::format("a={} vx={} vy=-1 --until 0", angle, vx));
    CHECK(result("energy") - gravity * std::sin(angle) < (1 + vx * vx) / 2 + 1e-12);
    lowered += result.notes.find("would gain energy") != std::string::npos ? 1 : 0;
  }
  CHECK(lowered > 5);
}

TEST_CASE("a cradle passes an impact on pair by pair") {
  const Result result = run_file(
      mechanism_file("a b c", "(va^2 + vb^2 + vc^2)/2 + g*(cos(a) + cos(b) + cos(c))",
                     "{name='ab', gap='sin(b) - sin(a)'}, {name='bc', gap='sin(c) - sin(b)'}"),
      "a=-0.5 --until 2");
  CHECK(story_of(result) == "ab bc bc ab");
  CHECK_THAT(result("b"), near(0, 1e-15));
  CHECK_THAT(result("energy"), near(-gravity * (2 + std::cos(0.5)), 1e-13));
}

TEST_CASE("a cascade of impacts passes to its limit") {
  const double mass = GENERATE(1.0, 1e5);
  const Result result = run_file(
      mechanism_file(
          "a b c", fmt::format("({0}*va^2 + vb^2 + {0}*vc^2)/2", mass),
          "{name='ab', gap='b - a', restitution=0}, {name='bc', gap='c - b', restitution=0}"),
      "va=1 --until 1");
  CHECK(result("events") == infinity);
  for (const char* velocity : {"va", "vb", "vc"})
    CHECK_THAT(result(velocity), near(mass / (2 * mass + 1), 1e-12));
}

TEST_CASE("lasting contact does not drift") {
  const Result bowl = run_file(mechanism_file("x y", particle, "{name='bowl', gap='1 - x^2 - y^2'}",
                                              "outputs.off = 'peak(abs(1 - x^2 - y^2) + 1) - 1'"),
                               "y=-1 vx=2 --until 1000");
  CHECK(story_of(bowl) == "bowl:rest");
  CHECK(bowl("off") < 1e-14);
  const Result slope =
      run_file(mechanism_file("x y", particle,
                              "{name='slope', gap='y + 0.3*x', friction=0.5, slip='vx - 0.3*vy'}"),
               "x=0.1 y=-0.03 --until 1e9");
  CHECK_THAT(slope("x"), near(0.1, 1e-15));
}

TEST_CASE("a contact may end at an edge and events see its impacts") {
  const std::string ledge = mechanism_file(
      "x y", particle, "{name='ledge', gap='y', restitution=0.5, if='x < 3'}",
      "initial.n = 0\nevent = [{name='hit', when='y < 0', if='x < 1', set='n = n + 1'}]");
  const Result result = run_file(ledge, "y=4.905/4 vx=0.9 --until 4");
  check_same(times_of(result, "ledge:rest"), {1.5}, 1e-13);
  CHECK(result("n") == 2);
  CHECK_THAT(result("y"), near(-gravity / 2 * std::pow(4 - 3 / 0.9, 2), 1e-13));
}

TEST_CASE("equations and events see the forces of contact") {
  const Result result =
      run_file(mechanism_file("x y", particle, "{name='floor', gap='y', friction=0.1, slip='vx'}",
                              "mechanism.forces.y = 't'\ninitial = {work = 0, load = 0}\nequations "
                              "= \"work' = floor.friction * vx\"\n"
                              "event = [{name='light', when=\"vy' + g - t < 5\", set='load = "
                              "floor.force', stop=true}]"),
               "vx=10 --until 9");
  CHECK_THAT(result("t"), near(gravity - 5, 1e-13));
  CHECK_THAT(result("load"), near(5, 1e-13));
  CHECK_THAT(result("work"), near((result("vx") * result("vx") - 100) / 2, 1e-12));
}

TEST_CASE("thrown boxes come to rest on the floor") {
  const Result result = study(
      "sample m.toml e=uniform(0,0.7) mu=uniform(0.1,1.2) a=uniform(0,3) y=3 vx=uniform(-4,4) "
      "va=uniform(-5,5) b=uniform(0.3,1) --runs 40 --until 60",
      {{"m.toml", box_file()}});
  for (std::size_t run = 0; run < 40; ++run) {
    const double b = result("b", run);
    const double start = 3 * gravity + (std::pow(result("vx_initial", run), 2) +
                                        (b * b + 1) / 3 * std::pow(result("va_initial", run), 2)) /
                                           2;
    REQUIRE(result.status(run) == "done");
    CHECK(result("lowest", run) > -1e-13);
    CHECK(result("highest", run) < start + 1e-12);
    CHECK(std::min(std::abs(result("energy", run) - gravity),
                   std::abs(result("energy", run) - gravity * b)) < 1e-12);
  }
}

TEST_CASE("a rough particle that is shaken along a saw stays above it") {
  const std::string saw = mechanism_file(
      "x y", particle,
      "{name='saw', gap='y - k*abs(u)', restitution='e', friction='mu', slip='vx + k*sign(u)*vy'}",
      "equations = 'u = mod(x, 1) - 0.5'\nmechanism.forces.x = 'F*sin(t)'\noutputs.lowest = "
      "'trough(y - k*abs(u))'\n"
      "parameters.k = 1\nparameters.e = 0\nparameters.mu = 0\nparameters.F = 0");
  const Result result = study(
      "sample m.toml e=uniform(0,0.6) mu=uniform(0.1,0.5) k=uniform(1,2.5) F=uniform(14,20) x=0.2 "
      "y=3 --runs 60 --until 7",
      {{"m.toml", saw}});
  for (std::size_t run = 0; run < 60; ++run) CHECK(result("lowest", run) > -1e-12);
}

TEST_CASE("a chain of ten links keeps its energy through elastic impacts") {
  std::string coordinates = "q1";
  std::string equations = "X0 = 0; Y0 = 0";
  std::string lagrangian = "0";
  for (int i = 1; i <= 10; ++i) {
    if (i > 1) coordinates += fmt::format(" q{}", i);
    equations += fmt::format("; X{0} = X{1} + sin(q{0}); Y{0} = Y{1} - cos(q{0})", i, i - 1);
    lagrangian += fmt::format(" + {0}*((X{0}'^2 + Y{0}'^2)/2 - g*Y{0})", i);
  }
  const Result result =
      run_file(mechanism_file(coordinates, lagrangian, "{name='wall', gap='X10 + 0.2'}",
                              "equations = '" + equations + "'"),
               "q1=1 --max-events 5");
  CHECK_THAT(result("energy"), near(gravity * (55 * (1 - std::cos(1)) - 385), 1e-10));
}

TEST_CASE("a mechanism runs with more digits") {
  const Result result =
      run_file(mechanism_file("x y", particle, "{name='floor', gap='y', friction=0.3, slip='vx'}"),
               "vx=2.943 --digits 30");
  CHECK(result.rows.table.columns[find_column(result.rows.columns, "x")].digits_at(0) == "1.4715");
}

}  // namespace carom::test
