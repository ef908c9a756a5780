// The built-in models, against high-precision reference runs and published figures.
#include <numbers>

#include "models/hybrid/definition.hpp"
#include "models/input/text.hpp"
#include "tests/models/reference.hpp"
#include "tests/support/equations.hpp"

namespace carom::test {

TEST_CASE("the planets give their reference events") {
  const Result result = study("run planets --events");
  for (const std::string planet : {"earth", "mars"}) {
    for (const std::string event : {"touchdown", "liftoff"}) {
      check_same(times_of(result, planet + "." + event),
                 reference_times("planets-" + planet, event), 1e-11);
    }
  }
  CHECK(std::ranges::is_sorted(result.events["t"]));
  const Result high = study("run planets h0=8000");
  CHECK(word_at(high.rows, "stopped_by", 0) == "mars.ceiling");
  CHECK_THAT(high.notes, contains("valid"));
}

TEST_CASE("the oscillator gives its reference impacts and rests") {
  check_same(times_of(study("run impact-oscillator --events"), "impact"),
             reference_times("oscillator-w1", "impact"), 1e-9);
  const Result slow = study("run impact-oscillator w=0.2 --events --trajectory");
  check_same(times_of(slow, "impact:rest"), reference_times("oscillator-w0.2", "rest"), 1e-9);
  check_same(times_of(slow, "impact:release"), reference_times("oscillator-w0.2", "release"), 1e-9);
  std::vector<double> fast;
  for (std::size_t row = 0; row < slow.events.table.rows; ++row) {
    if (slow.events["v_before"][row] > 1e-3) fast.push_back(slow.events["t"][row]);
  }
  check_same(fast, reference_times("oscillator-w0.2", "impact"), 1e-9);
  CHECK(std::ranges::max(slow.trajectory["x"]) < 0.5 + 1e-14);
}

TEST_CASE("the cannonball lands where it should by every method") {
  const std::string method =
      GENERATE("", "--digits 30", "--method rk4 --step 0.01 --locate regula-falsi", "--method rk45",
               "--method rk4 --step 0.01 --predict 2", "--predict 2 --step 0.1");
  CAPTURE(method);
  const Result result = study("run cannon --events " + method);
  check_same(times_of(result, "impact"), {50 / 9.81}, 1e-10);
  CHECK_THAT(result("x"), near(220.699644186, 1e-9));
  CHECK(result("t") == 5.2);
  if (method.empty()) CHECK_THAT(result("highest"), near(625 / 19.62, 1e-12));
}

TEST_CASE("the ball gives the figures of C21") {
  const Result result = study("run ball --events");
  std::vector<double> bounces = times_of(result, "bounce");
  bounces.resize(3);
  check_same(bounces, {1.4326073254453, 3.9573774356798, 6.198154509373}, 1e-12);
  check_same(times_of(result, "bounce:rest"), {25.589457570117}, 6e-13);
  CHECK_THAT(study("run ball beta=0")("last"), near(27.129019335614225, 2e-12));
  CHECK_THAT(study("solve ball v=0:6:7 --target last=27.129019335614225")("v_initial"),
             near(4.405230456446, 1e-11));
  CHECK_THROWS_WITH(study("run ball h=-1"), contains("at least 0"));
  CHECK_THAT(study("run ball beta=0 --method rk4 --step 0.01")("last"),
             near(27.129019335614225, 1e-6));
}

TEST_CASE("the rope pendulum gives the figures of C21") {
  const Result result = study("run rope-pendulum --events");
  check_same(times_of(result, "slack"), {1.9219990198}, 1e-10);
  check_same(times_of(result, "taut"), {2.6614988941}, 1e-10);
  std::size_t row = 0;
  while (word_at(result.events, "event", row) != "turn" ||
         std::cos(result.events["phi"][row]) > -std::cos(std::numbers::pi / 10))
    ++row;
  CHECK_THAT(result.events["t"][row], near(7.5962714059, 1e-10));
}

TEST_CASE("each classical method shows its order in event times") {
  const auto [method, order] = GENERATE(table<std::string, double>(
      {{"euler", 1}, {"rk4", 4}, {"rk45", 5}, {"rk4 --predict 1", 2}, {"rk4 --predict 2", 3}}));
  // The root's place in its step is the same for steps that differ by this factor.
  const std::string text = model_file("x'=x", "x=1", "{name='a', when='x>exp(1)', stop=true}");
  const auto error = [&, method = method](double steps) {
    return std::abs(run_file(text, fmt::format("--until 2 --method {} --step {}", method,
                                               1 / (steps + 0.5)))("t") -
                    1);
  };
  CAPTURE(method);
  CHECK_THAT(std::log(error(13) / error(40)) / std::log(3), near(order, 0.2));
}

TEST_CASE("a row of a sweep of equations is that of its run") {
  const Result sweep = study("sweep impact-oscillator w=0.2:3:8 --until 50 --threads 2");
  const Result run = study(
      fmt::format("run impact-oscillator w={} --until 50 --events --trajectory", sweep("w", 5)));
  CHECK(run("x") == sweep("x", 5));
}

TEST_CASE("a model can be built in C++") {
  const auto model =
      hybrid::make_model({.until = 2,
                          .equations = "x' = v; v' = -x",
                          .initial = {{"x", "0"}, {"v", "1"}},
                          .outputs = {{"area", "integral(x^2) / peak(x)"}, {"pull", "v'"}}});
  Files files;
  Collector rows;
  Sinks sinks;
  sinks.add(Stream::rows, rows);
  Progress progress;
  Study({}, model, files).run(sinks, progress, [](const std::string&) {});
  CHECK_THAT(rows["area"].at(0), near(1 - std::sin(4) / 4, 1e-14));
  CHECK_THAT(rows["pull"].at(0), near(-std::sin(2), 1e-14));
}

}  // namespace carom::test
