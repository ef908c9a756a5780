// Runs on SIMD lanes against the same runs alone, and the fast path against the general one.
#include "models/hybrid/definition.hpp"
#include "tests/models/mechanisms.hpp"

namespace carom::test {
namespace {

void check_every_width(const std::string& words, const Files::Texts& files = {}) {
  CAPTURE(words, files);
  const Result alone = study(words + " --simd none --threads 1", files);
  for (const Simd level : available_simd()) {
    if (level == Simd::none) continue;
    const Result batched =
        study(fmt::format("{} --simd {} --threads 1", words, name_of(level)), files);
    CHECK(identical(batched.rows.table, alone.rows.table));
    CHECK(identical(batched.events.table, alone.events.table));
    CHECK(batched.notes == alone.notes);
  }
}

// The two paths round differently, so the last bounces of a pile-up differ. Rows are compared up to
// the first that follows its forerunner closely.
void check_both_paths(const std::string& name, const std::string& options,
                      const Files::Texts& texts = {}) {
  CAPTURE(name, options, texts);
  Files files(&texts);
  const std::string words = fmt::format("run {} {} --events", name, options);
  const Result fast = study(words, texts);
  const Result general =
      study(words, texts,
            hybrid::make_model(hybrid::read_definition(name, files), hybrid::FastPath::off));
  const auto check_row = [](const Collector& found, const Collector& expected, std::size_t row) {
    for (std::size_t column = 0; column < expected.columns.size(); ++column) {
      const double a = found.table.columns[column].values.at(row);
      const double b = expected.table.columns[column].values.at(row);
      CAPTURE(row, expected.columns[column].name);
      if (a == b || (std::isnan(a) && std::isnan(b)) || expected.columns[column].name == "work")
        continue;
      REQUIRE_THAT(a, near(b, 1e-8 * (1 + std::abs(b))));
    }
  };
  const std::vector<double>& times = general.events["t"];
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double wait = row > 0 ? times[row] - times[row - 1] : 0;
    if (wait > 0 && wait < 1e-6) break;
    check_row(fast.events, general.events, row);
  }
  REQUIRE(fast.status() == general.status());
  if (general.status() != "limit") check_row(fast.rows, general.rows, 0);
}

std::string random_term(std::mt19937_64& random) {
  const std::array terms{"sin(2*x)",
                         "cos(p*t)",
                         "tanh(v)",
                         "abs(x)*v/4",
                         "sign(v)/5",
                         "exp(-x^2)",
                         "x^3/9",
                         "atan2(x, 1 + v^2)",
                         "sqrt(1 + v^2)/2",
                         "1/(2 + x^2)",
                         "max(0, x - 0.3)",
                         "mod(t, 1.5)/3",
                         "log(2 + x^2)",
                         "(1 + x^2)^0.3",
                         "n/9",
                         "if(x > v, 0.2, -0.1)",
                         "atan(v)*cosh(x/9)"};
  return fmt::format("{}{}", random() % 2 == 0 ? "+" : "-", terms.at(random() % terms.size()));
}

std::string random_event(std::mt19937_64& random) {
  const std::array events{"when='x > 0.4', set='v = -p*v/2'",
                          "when='x < -0.5', set='v = -0.9*v; n = n + 1'",
                          "when='v == 0'",
                          "every='p/2', set='v = v + 0.3'",
                          "at=2, set='x = 0'",
                          "when='x == 0.1', if='v > 0', set='n = -n'",
                          "when='n > 3', stop=true",
                          "when='v > 0.2', in='a', goto='b'",
                          "when='v < -0.1', in='b', goto='a'",
                          "every=0.7"};
  return events.at(random() % events.size());
}

std::string random_model(std::mt19937_64& random) {
  std::string force = "-x - v/9";
  std::string events;
  for (int i = 0; i < 3; ++i) {
    force += random_term(random);
    events += fmt::format("{{name='e{}', {}}},", i, random_event(random));
  }
  return model_file(
      "x' = v; v' = push " + force, "x=0, v=1, n=0", events,
      "parameters.p = 1\nmode.a.equations = 'push = 0'\nmode.b.equations = 'push = -v/2'\n"
      "outputs = {top='peak(x*v)', area='integral(x)', work='steps() + evaluations()'}");
}

}  // namespace

TEST_CASE("the fast path gives what the general one does") {
  for (const auto& [name, options] : {std::pair{"impact-oscillator", "--until 50"},
                                      {"impact-oscillator", "w=0.2 --until 70"},
                                      {"double-pendulum", "--until 6"},
                                      {"planets", "--until 20"},
                                      {"tumbling-toy", "--until 0.2"},
                                      {"woodpecker", "--until 0.3"},
                                      {"ball", "--until 30"},
                                      {"rope-pendulum", "--until 8"},
                                      {"cannon", "--digits 25"}})
    check_both_paths(name, options);
  std::mt19937_64 random(12);
  for (int trial = 0; trial < 400; ++trial) {
    const std::string options =
        fmt::format("p={} --until 6 --max-events 300", uniform(random, 0.5, 1.9));
    check_both_paths("m.toml", options, {{"m.toml", random_model(random)}});
  }
}

TEST_CASE("built-in models give the same bits on lanes") {
  for (const char* words :
       {"impact-oscillator w=0.15:3:70 --until 40 --events",
        "impact-oscillator w=1:2:70 --max-events 5",
        "double-pendulum a=1:1.25:50 --until 6 --events --from 3", "planets h0=3:10:40 --until 8",
        "planets h0=6990:7001:40 v0=9 --until 3", "tumbling-toy th=1:1.2:40 --until 0.2",
        "woodpecker mu=0.2:0.4:40 --until 0.2", "ball e=0:0.8:40 --until 9",
        "rope-pendulum omega=3:20:40 --until 3", "cannon angle=0:1.5:70 --tolerance 1e-9"})
    check_every_width(fmt::format("sweep {}", words));
  check_every_width("sample m.toml e=uniform(0,0.5) a=uniform(0,3) y=2 --runs 30 --until 2",
                    {{"m.toml", box_file()}});
}

TEST_CASE("random models give the same bits on lanes") {
  std::mt19937_64 random(11);
  for (int trial = 0; trial < 40; ++trial) {
    check_every_width("sweep m.toml p=0.5:1.9:37 --until 6 --max-events 300 --events",
                      {{"m.toml", random_model(random)}});
  }
}

TEST_CASE("a run that fails or never ends holds no other back") {
  const std::string model =
      model_file("x' = p*x^2; y' = -1", "x=1, y=1", "{name='floor', when='y < 0', stop=true}",
                 "parameters.p = 0");
  check_every_width("sweep m.toml p=0:2:65", {{"m.toml", model}});
  const Result result = study("sweep m.toml p=0:2:64", {{"m.toml", model}});
  for (std::size_t run = 0; run < 64; ++run) {
    const double p = result("p", run);
    CHECK(result.status(run) == (p < 1 ? "stopped" : "failed"));
    if (p < 1) CHECK_THAT(result("x", run) * (1 - p), near(1, 1e-13));
  }
}

TEST_CASE("long records of runs on lanes come in run order", "[.slow]") {
  check_every_width(
      "sweep m.toml v=1:2:70 --until 20000 --events",
      {{"m.toml", model_file("x' = v", "x=0, v=1", "{name='wrap', when='x > 1', set='x = 0'}")}});
}

}  // namespace carom::test
