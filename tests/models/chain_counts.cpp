// Counts and their verdicts, against an independent loop in rationals or with many digits.
#include <numbers>

#include "tests/models/chain_oracle.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

std::string verdict_of(const Result& result, std::size_t row = 0) {
  return word_at(result.rows, "verdict", row);
}

double formula_threshold(double spheres) {
  return std::pow(std::tan(std::numbers::pi / 4 * (1 - 2 / spheres)), 2);
}

/// Few and short decimals, so that collisions coincide, spheres touch, and speeds cancel.
ChainCase tied_chain(std::uint64_t seed, std::size_t most_spheres) {
  std::mt19937_64 random(seed);
  const auto among = [&](std::initializer_list<double> values) {
    return *(values.begin() + random() % values.size());
  };
  const std::size_t n = 2 + random() % (most_spheres - 1);
  const bool equal = random() % 2 == 0;
  const bool touching = random() % 3 == 0;
  ChainCase chain;
  for (std::size_t i = 0; i < n; ++i) {
    chain.mass.push_back(equal ? 1 : among({1, 1, 2, 5, 0.5, 0.3, 0.1, 3000}));
    chain.velocity.push_back(among({0, 0, 0.1, -0.1, 0.3, -0.3, 0.7, -0.7, 0.9, -0.9, 1.1}));
    if (i > 0)
      chain.gap.push_back(touching && random() % 2 == 0 ? 0 : among({0.1, 0.2, 0.4, 0.6, 0.8}));
  }
  chain.e = among({0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1, 1});
  const std::uint64_t ends = random() % 6;
  if (ends == 1 || ends == 3) chain.left = among({0.1, 0.3, 0.7});
  if (ends == 2 || ends == 3) chain.right = among({0.2, 0.3, 0.9});
  if (ends == 4) chain.closing_gap = among({0.2, 0.4, 0.6});
  if (ends == 3 || ends == 4 || random() % 3 == 0) chain.until = among({1, 2, 4, 6, 10.5});
  if (random() % 5 == 0) chain.tc = among({0.001, 0.1, 0.5, 1});
  return chain;
}

ChainCase falling_chain(std::uint64_t seed) {
  ChainCase chain = tied_chain(seed, 6);
  chain.closing_gap.reset();
  chain.g = seed % 2 == 0 ? 1 : 0.45;
  if (seed % 5 != 0) chain.left = 0.1 * static_cast<double>(std::max<std::uint64_t>(1, seed % 4));
  chain.until = 2 + static_cast<double>(seed % 7 * 3);
  return chain;
}

/// Says whether the oracle came to an end.
bool check_against(const ChainCase& chain, const OracleEnding& expected) {
  const std::string command = "run chain " + chain.settings();
  CAPTURE(command);
  if (!expected.ended) {
    const Result result = study(fmt::format("{} --max-events {}", command, expected.collisions));
    const bool collapsed = std::isinf(result("collisions"));
    CHECK((collapsed || result("collisions") == expected.collisions));
    CHECK_THAT(result(collapsed ? "collapse_time" : "t"), near(expected.t, 1e-6 * expected.t));
    return false;
  }
  const Result result = study(command + " --final");
  CHECK(result("collisions") == expected.collisions);
  CHECK(verdict_of(result) == "exact");
  for (std::size_t i = 0; i < expected.v.size(); ++i)
    CHECK_THAT(result.bodies["v"][i], near(expected.v[i], 1e-4));
  if (chain.closing_gap || (chain.left && chain.right)) {
    const double gaps = chain.closing_gap ? static_cast<double>(chain.mass.size()) : 2;
    const double pressure = expected.last_impulses / gaps / expected.t;
    CHECK_THAT(result("pressure"), near(pressure, 1e-5 * (1 + pressure)));
  }
  return true;
}

void check_tied_chains(std::uint64_t first, std::uint64_t count, std::size_t most_spheres) {
  std::uint64_t ended = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const ChainCase chain = tied_chain(seed, most_spheres);
    ended += check_against(chain, in_rationals(chain, 300)) ? 1 : 0;
  }
  CHECK(ended > count / 3);
}

void check_falling_chains(std::uint64_t first, std::uint64_t count) {
  std::uint64_t ended = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const ChainCase chain = falling_chain(seed);
    ended += check_against(chain, with_digits(chain, 700, 400)) ? 1 : 0;
  }
  CHECK(ended > count / 3);
}

/// From eight spheres on, the threshold falls behind the formula.
void check_across_threshold(std::size_t n, int points, unsigned digits, double most) {
  const double middle =
      formula_threshold(static_cast<double>(n)) - 0.003 * std::max(0.0, static_cast<double>(n) - 7);
  for (int k = 0; k < points; ++k) {
    const double e = std::round(1e4 * (middle - 0.002 + 0.008 * k / (points - 1))) / 1e4;
    CAPTURE(n, e);
    const Result result = study(fmt::format("run chain n={} e={} budget={}", n, e, most));
    // The oracle's velocities lose a few bits at each collision, so it is given what it needs.
    const OracleEnding expected = with_digits(ChainCase::equal_spheres(n, e), digits, most);
    if (expected.ended) {
      CHECK(result("collisions") == expected.collisions);
      CHECK(verdict_of(result) == "exact");
    } else {
      CHECK(result("collisions") >= most);
    }
  }
}

/// How many collisions a group has, up to `most`, in rescaled doubles.
int lifetime(const ChainCase& chain, int most) {
  const std::size_t gaps = chain.gap.size();
  std::vector<long double> gap(chain.gap.begin(), chain.gap.end());
  std::vector<long double> closing(gaps + 2);
  for (std::size_t j = 0; j < gaps; ++j) closing[j + 1] = chain.velocity[j] - chain.velocity[j + 1];
  for (int count = 0; count < most; ++count) {
    std::size_t hit = gaps;
    for (std::size_t j = 0; j < gaps; ++j) {
      if (closing[j + 1] > 0 &&
          (hit == gaps || gap[j] * closing[hit + 1] < gap[hit] * closing[j + 1]))
        hit = j;
    }
    if (hit == gaps) return count;
    const long double speed = closing[hit + 1];
    const long double flight = gap[hit] / speed;
    for (std::size_t j = 0; j < gaps; ++j)
      gap[j] = j == hit ? 0 : std::max(0.0L, gap[j] - flight * closing[j + 1]);
    const long double share = (1 + chain.e) * speed / (chain.mass[hit] + chain.mass[hit + 1]);
    closing[hit] += share * chain.mass[hit + 1];
    closing[hit + 2] += share * chain.mass[hit];
    closing[hit + 1] *= -chain.e;
    closing.front() = closing.back() = 0;
    const long double widest = std::ranges::max(gap);
    // One part has left the rest far behind in scale: it collapses by itself.
    if (speed < 1e-2000L * std::ranges::max(closing) ||
        speed < -1e-2000L * std::ranges::min(closing))
      return most;
    for (long double& each : gap) each /= widest;
    for (long double& each : closing) each /= speed;
  }
  return most;
}

void check_infinite_counts(std::uint64_t first, std::uint64_t count, int most) {
  int infinite = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    std::mt19937_64 random(seed);
    const std::size_t n = 4 + seed % 7;
    ChainCase chain = ChainCase::equal_spheres(
        n, formula_threshold(static_cast<double>(n)) - uniform(random, 0, 0.06));
    for (std::size_t i = 0; i < n; ++i) {
      if (seed % 2 == 0) chain.mass[i] = uniform(random, 0.6, 1.6);
      chain.velocity[i] = uniform(random, 0, 1) - static_cast<double>(i);
      if (i > 0) chain.gap[i - 1] = uniform(random, 0, 1);
    }
    CAPTURE(chain.settings());
    const Result result = study("run chain budget=20000 " + chain.settings());
    // Only a verdict that came early, on a criterion or a proof, is in question.
    if (!std::isinf(result("collisions"))) continue;
    ++infinite;
    CHECK(lifetime(chain, most) == most);
  }
  CHECK(infinite > static_cast<int>(count / 3));
}

}  // namespace

TEST_CASE("hazard: counts in a chaotic run") {
  // From a plain loop in 3000 bits or more.
  const Result five = study("sweep chain n=5 e=0.26,0.26,0.26,0.26,0.3");
  CHECK(five("collisions", 3) == 2339);
  CHECK(verdict_of(five, 3) == "exact");
  CHECK(study("run chain n=7 e=0.3956")("collisions") == 6087);
  CHECK(study("run chain n=12 e=0.574")("collisions") == 24262);
  CHECK(study("run chain n=6 e=0.3347")("collisions") == 18297);
  CHECK(study("run chain mass=[2,1] v0=0 left=1 g=1 e=1 --until 500")("collisions") == 498);
}

TEST_CASE("hazard: counts in the longest chaotic runs", "[.slow]") {
  CHECK(study("run chain n=6 e=0.3352")("collisions") == 83515);
  CHECK(study("run chain n=6 e=0.3352 --digits 60")("collisions") == 83515);
  const Result endless = study("run chain n=6 e=0.335");
  CHECK(endless("collisions") >= 400'000);
  CHECK(verdict_of(endless) != "exact");
}

TEST_CASE("hazard: ties and close calls in decimal inputs") {
  const std::string tie = "mass=[5,5,1] gap=[0.8,0.4] velocity=[-0.3,-0.7,-0.9] ";
  const std::string close =
      "mass=[10,1,0.1,0.1,0.1] velocity=[1,-1,1,0,-1.51] gap=[0.37,0,1,0] --until 10 ";
  for (const char* options : {"", "--simd none", "--digits 20"}) {
    const Result tied = study("sweep chain e=0.7:0.7:5 " + tie + options);
    CHECK(tied("collisions", 4) == 2);
    CHECK_THAT(tied("v1", 4), near(-0.64, 1e-15));
    CHECK(study("run chain e=0.3 " + close + options)("collisions") == 8037);
  }
  // The first sphere is faster by 1e-20, which a double does not hold.
  CHECK(study("run chain velocity=[1.00000000000000000001,1]")("collisions") == 1);
  CHECK(study("run chain velocity=[0.1+0.2,0.3]")("collisions") == 0);
  CHECK(study("run chain n=2 gap=1/3 --until 1/3")("collisions") == 1);
  // The sphere just touches the wall at the top of its flight.
  CHECK(study("run chain n=1 v0=0.3 g=0.1 right=0.45")("collisions") == 0);
}

TEST_CASE("chains with ties agree with a loop in rationals") {
  check_tied_chains(0, 300, 7);
  check_tied_chains(1000, 30, 30);
}

TEST_CASE("chains under gravity agree with a loop in 700 digits") { check_falling_chains(0, 80); }

TEST_CASE("with more digits too, chains agree with an independent loop") {
  for (std::uint64_t seed = 500; seed < 560; ++seed) {
    const ChainCase chain = seed % 3 == 0 ? falling_chain(seed) : tied_chain(seed, 6);
    const OracleEnding expected = with_digits(chain, 400, 200);
    if (!expected.ended) continue;
    CAPTURE(chain.settings());
    const Result result = study("run chain --digits 25 --final " + chain.settings());
    CHECK(result("collisions") == expected.collisions);
    const Result plain = study("run chain --final " + chain.settings());
    for (std::size_t i = 0; i < expected.v.size(); ++i) {
      CHECK_THAT(result.bodies["v"][i], near(expected.v[i], 1e-14));
      CHECK_THAT(result.bodies["x"][i], near(plain.bodies["x"][i], 1e-4 * (1 + expected.t)));
    }
  }
  // A ball dropped from h comes to rest at sqrt(2h/g) (1 + e)/(1 - e).
  CHECK_THAT(
      word_at(study("run chain n=1 v0=0 left=0.5 g=9 e=0.9 --digits 25").rows, "collapse_time", 0),
      contains("6.33333333333333333333333"));
  CHECK(study("run chain e=0.5 --until 3 --digits 20")("x2") == 3.125);
}

TEST_CASE("many more chains with ties or gravity agree with an independent loop", "[.slow]") {
  check_tied_chains(10'000, 8000, 12);
  check_tied_chains(20'000, 600, 40);
  check_falling_chains(10'000, 2000);
}

TEST_CASE("counts across a threshold agree with an independent loop") {
  check_across_threshold(5, 3, 1500, 3000);
  check_across_threshold(9, 3, 1000, 3000);
}

TEST_CASE("counts across every threshold agree with an independent loop", "[.slow]") {
  for (std::size_t n = 5; n <= 12; ++n) check_across_threshold(n, 5, 3500, 10'000);
}

TEST_CASE("a count that is called infinite goes on in an independent loop") {
  check_infinite_counts(0, 14, 20'000);
}

TEST_CASE("a group that only lasts long is not presumed from its touching twin") {
  // From a loop in 500 digits.
  CHECK(study("run chain e=0.48252892641435885 mass=[0.8149843852229148,1.3363690050977626,"
              "0.7041123556467175,1.0114868016902525,0.7350427405783109,1.5355231351220142,"
              "0.6804662105647027,0.9368322540136942,1.5863210806201737] "
              "velocity=[0.7970330274489896,-0.3329917029849041,-1.4867912239336687,"
              "-2.9140272240732594,-3.342426076872339,-4.75651176609586,-5.242365495639248,"
              "-6.978854467251761,-7.654356504688289] gap=[0.8950879979343737,0.598003509228155,"
              "0.4115111174280922,0.9587807299936084,0.10826445009197683,0.9750926747306156,"
              "0.012601114793331258,0.22369375822876525]")("collisions") == 29302);
}

TEST_CASE("the criteria for a presumed collapse have no exception", "[.slow]") {
  check_infinite_counts(1000, 300, 200'000);
}

TEST_CASE("the verdict says what kind of answer a count is") {
  const Result c12 = study("sweep chain e=0.001:1:1000 --columns collisions,verdict");
  for (std::size_t row = 0; row < 1000; ++row) {
    CAPTURE(c12("e", row));
    REQUIRE(verdict_of(c12, row) ==
            (c12("e", row) < 3 - 2 * std::numbers::sqrt2 ? "proved" : "exact"));
  }
  // Five of these spheres repeat 19 collisions.
  CHECK(verdict_of(study("run chain n=6 e=0.2425")) == "proved");
  CHECK(verdict_of(study("run chain n=6 e=0.3025")) == "presumed");
  CHECK(verdict_of(study("run chain n=1 left=1 g=1")) == "proved");
  CHECK(verdict_of(study("run chain mass=[1,1e10] velocity=[0,-1] left=1 e=1")) == "exact");

  const std::string chaos = "chain mass=[2,1] v0=0 left=1 g=1 e=1,1,1,1 --until 500 budget=100";
  const Result spent = study("sweep " + chaos);
  CHECK(verdict_of(spent, 3) == "rounded");
  CHECK_THAT(spent.notes, contains("budget"));
  CHECK(std::ranges::count(spent.notes, '\n') == 1);
}

TEST_CASE("the records of a rerun are those of its row") {
  for (const char* run :
       {"n=5 e=0.26", "n=5 e=0.26 budget=2000", "n=70 gap=0 e=1", "velocity=[1,0,-1] e=0.05",
        "mass=[2,1] v0=0 left=1 g=1 e=1 --until 500"}) {
    CAPTURE(run);
    const Result recorded = study(fmt::format("run chain {} --events --trajectory", run));
    CHECK(identical(recorded.rows.table, study(fmt::format("run chain {}", run)).rows.table));
    CHECK(std::ranges::is_sorted(recorded.trajectory["t"]));
    if (std::isfinite(recorded("collisions")))
      CHECK(static_cast<double>(recorded.events.table.rows) == recorded("collisions"));
  }
}

}  // namespace carom::test
