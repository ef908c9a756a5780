#include "kernel/predict/classical.hpp"
#include "kernel/predict/polynomial.hpp"
#include "tests/support/catch.hpp"

namespace carom::test {

TEST_CASE("root isolation separates close roots") {
  const std::vector<double> roots{0.125, 0.5, 0.5 + 0x1p-16, 0.75};
  std::vector<double> p{1};
  for (const double root : roots) {
    p.push_back(0);
    for (std::size_t k = p.size(); k-- > 0;) p[k] = (k > 0 ? p[k - 1] : 0) - root * p[k];
  }
  RootIsolator<double> isolator;
  const std::vector<double> found = isolator.sign_changes(p);
  REQUIRE(found.size() == roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) CHECK_THAT(found[i], near(roots[i], 1e-10));
}

TEST_CASE("regula falsi does not stall") {
  int calls = 0;
  const auto f = [&](double t) { return ++calls, 1 - std::pow(t, 10); };
  CHECK_THAT(regula_falsi(f, 0, 1, 2, -1023, 1e-15), near(1, 1e-15));
  CHECK(calls < 40);
}

TEST_CASE("the classical methods take plain callables") {
  using State = ClassicalProblem::State;
  std::vector<double> times;
  ClassicalProblem ball{[](const State& x, State& rates, double) { rates = {x[1], -10}; }};
  ball.events.push_back({[](const State& x, double) { return x[0]; }, Direction::down,
                         [&](State& x, double t) {
                           x[1] *= -0.5;
                           times.push_back(t);
                         },
                         [](const State& x, double) {
                           return std::pair{x[1], -10.0};
                         }});
  ball.step = 0.07;
  ball.predict = GENERATE(0, 2);
  State x{5, 0};
  ball.integrate(x, 0, 2.6);
  REQUIRE(times.size() == 3);
  CHECK_THAT(times[2], near(2.5, 1e-12));
  CHECK_THAT(x[0], near(0.075, 1e-12));
}

TEST_CASE("plain callables follow the event rules") {
  using State = ClassicalProblem::State;
  const auto component = [](std::size_t i, double level) {
    return [=](const State& x, double) { return x[i] - level; };
  };

  SECTION("bounces pile up, the ball rests, and it lifts off") {
    const double floor = GENERATE(0.0, 0.3);
    const double e = GENERATE(0.0, 0.5, 0.9);
    ClassicalProblem ball{[](const State& x, State& rates, double t) {
      rates = {x[1], -10 + 10 * std::max(0.0, t - 24)};
    }};
    ball.events.push_back(
        {component(0, floor), Direction::down, [=](State& x, double) { x[1] *= -e; }});
    State x{floor + 5, 0};
    ball.integrate(x, 0, 24);
    CHECK_THAT(x[0], near(floor, 1e-12));
    CHECK_THAT(x[1], near(0, 1e-8));
    ball.integrate(x, 24, 26);
    CHECK_THAT(x[0], near(floor + 5.0 / 3, 1e-7));
  }

  ClassicalProblem ramp{[](const State&, State& rates, double) { rates = {1, 0, 0}; }};
  State x{0, 0, 0};
  SECTION("a clamp holds") {
    ramp.events.push_back({component(0, 1), Direction::up, [](State& y, double) { y[0] = 1; }});
    ramp.integrate(x, 0, 3);
    CHECK(x[0] == 1);
  }
  SECTION("ties are judged before any acts, and a reset fires what it throws across") {
    ramp.events.push_back(
        {component(0, 1.005), Direction::up, [](State& y, double) { y[0] = -9; }});
    ramp.events.push_back(
        {component(0, 1.005), Direction::both, [](State& y, double) { y[1] += 5; }});
    ramp.events.push_back({component(1, 3), Direction::up, [](State& y, double t) { y[2] = t; }});
    ramp.integrate(x, 0, 2);
    CHECK_THAT(x[2], near(1.005, 1e-13));
  }
  SECTION("an event at the end time fires") {
    ramp.events.push_back({component(0, 0.7), Direction::up, [](State& y, double) { ++y[1]; }});
    ramp.integrate(x, 0, 0.7);
    CHECK(x[1] == 1);
  }
  SECTION("an endless cascade fails") {
    ramp.events.push_back({component(0, 1), Direction::up, [](State& y, double) { y[0] = -2; }});
    ramp.events.push_back({component(0, -1), Direction::down, [](State& y, double) { y[0] = 2; }});
    CHECK_THROWS_WITH(ramp.integrate(x, 0, 2),
                      contains("without end, and no motion continues them: 0, 1"));
  }
}

}  // namespace carom::test
