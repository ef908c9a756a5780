// Random chains, against conservation laws, an independent event loop, and each other.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/chain/engine/run.hpp"
#include "models/chain/settings.hpp"
#include "tests/models/chain_oracle.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

struct RandomChain {
  RandomChain(std::uint64_t seed, std::size_t fewest, std::size_t most) {
    std::mt19937_64 random(seed);
    const std::size_t n = fewest + random() % (most - fewest + 1);
    const bool equal = random() % 2 == 0;
    const bool touching = random() % 5 == 0;
    for (std::size_t i = 0; i < n; ++i) {
      mass.push_back(equal ? 1 : uniform(random, 0.4, 2.5));
      velocity.push_back(uniform(random, -1, 1));
      if (i > 0) gap.push_back(touching ? 0 : uniform(random, 0, 2));
    }
    e = uniform(random, 0.02, std::min(1.0, 0.12 * static_cast<double>(n)));
  }

  [[nodiscard]] std::string settings(double length = 1, double speed = 1, double weight = 1) const {
    const auto scaled = [](std::vector<double> values, double unit) {
      for (double& value : values) value *= unit;
      return fmt::format("[{}]", fmt::join(values, ","));
    };
    return fmt::format("mass={} velocity={} gap={} diameter={}", scaled(mass, weight),
                       scaled(velocity, speed), scaled(gap, length), length);
  }
  [[nodiscard]] std::string run() const { return fmt::format("run chain {} e={}", settings(), e); }

  std::vector<double> mass, velocity, gap;
  double e;
};

struct Ending {
  double collisions = 0;
  double t = 0;
  std::vector<double> v;
};

Ending ending_of(const Result& result) {
  return {result("collisions"), result("t"), result.bodies["v"]};
}

Ending on_calendar(const RandomChain& chain) {
  chain::Parameters<double> parameters;
  parameters.n = chain.mass.size();
  parameters.e = chain.e;
  parameters.mass.each = std::make_shared<std::vector<double>>(chain.mass);
  parameters.velocity.each = std::make_shared<std::vector<double>>(chain.velocity);
  parameters.gap.each = std::make_shared<std::vector<double>>(chain.gap);
  Control control;
  chain::Run<double> run(parameters, {}, control, {.on_calendar = true});
  while (run.has_next()) run.step();
  Ending ending{run.collisions(), run.time(), {}};
  run.read(run.time(),
           [&](std::size_t, const chain::Sphere<double>& sphere) { ending.v.push_back(sphere.v); });
  return ending;
}

void require_same(const Ending& a, const Ending& b, double within) {
  REQUIRE(a.collisions == b.collisions);
  for (std::size_t i = 0; i < a.v.size(); ++i) REQUIRE_THAT(a.v[i], near(b.v[i], within));
}

void check_against_textbook(std::uint64_t seeds, std::size_t most_spheres) {
  constexpr double most = 200;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const RandomChain chain(seed, 2, most_spheres);
    CAPTURE(chain.run());
    const OracleEnding expected =
        with_digits({chain.mass, chain.velocity, chain.gap, chain.e}, 600, most);
    if (expected.ended) {
      require_same(ending_of(study(chain.run() + " --final")), {expected.collisions, 0, expected.v},
                   1e-13);
    } else {
      const Result result = study(chain.run() + " --max-events 200");
      const double reached = result("collisions") == most ? result("t") : result("collapse_time");
      REQUIRE_THAT(reached, near(expected.t, 1e-8 * expected.t));
    }
  }
}

void check_conservation(const std::string& command, bool keeps_momentum) {
  CAPTURE(command);
  const Result result = study(command + " --trajectory");
  REQUIRE(result.status() != "failed");
  const Collector& path = result.trajectory;
  const std::vector<double>& energy = path["energy"];
  const double rounding = 1e-12 * (1 + std::abs(energy.front()));
  CHECK(std::ranges::is_sorted(path["t"]));
  CHECK(std::ranges::adjacent_find(
            energy, [&](double a, double b) { return !(b <= a + rounding); }) == energy.end());
  const auto [least, most] = std::ranges::minmax(path["momentum"]);
  if (keeps_momentum) CHECK(most - least < 1e-12);
  for (std::size_t i = 0; i < path.columns.size(); ++i) {
    if (path.columns[i].name.starts_with('y'))
      CHECK(std::ranges::min(path.table.columns[i].values) >= 0);
  }
}

}  // namespace

TEST_CASE("random chains agree with an independent event loop") { check_against_textbook(120, 8); }

TEST_CASE("many more random chains agree with an independent event loop", "[.slow]") {
  check_against_textbook(3000, 22);
}

TEST_CASE("momentum is kept and energy never rises and no gap is negative") {
  const std::string law = GENERATE("", " law=cluster", " law=viscoelastic", " law=tc tc=0.01");
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const std::string run =
        RandomChain(seed, 2, seed % 3 == 0 ? 24 : 7).run() + law + " --max-events 1000";
    check_conservation(run, true);
    check_conservation(run + " left=0.5 right=0.7 --until 30", false);
    check_conservation(run + " left=0.5 g=2 e_wall=0.6 --until 30", false);
  }
}

TEST_CASE("a change of units changes no count") {
  for (std::uint64_t seed = 100; seed < 140; ++seed) {
    const RandomChain chain(seed, 3, 7);
    CAPTURE(chain.run());
    const double count = study(chain.run())("collisions");
    for (const auto& [length, speed, weight] :
         {std::tuple{1e-3, 3.6, 7.0}, {1e-100, 1e90, 1e-27}, {1e120, 1e-120, 1e200}}) {
      const std::string scaled =
          fmt::format("run chain {} e={}", chain.settings(length, speed, weight), chain.e);
      REQUIRE(study(scaled)("collisions") == count);
    }
  }
}

TEST_CASE("the calendar and the lanes and 100 digits agree") {
  // One of these chains is so near its threshold that the whole budget would take many seconds.
  for (std::uint64_t seed = 200; seed < 240; ++seed) {
    const RandomChain chain(seed, 3, 7);
    CAPTURE(chain.run());
    const Ending precise = ending_of(study(chain.run() + " --final --digits 100 budget=5000"));
    require_same(on_calendar(chain), precise, 1e-11);
    const Result sweep = study(fmt::format("sweep chain {0} e={1}:{1}:4 budget=5000 --threads 1",
                                           chain.settings(), chain.e));
    Ending on_lanes{sweep("collisions", 3), 0, {}};
    for (std::size_t i = 1; i <= chain.mass.size(); ++i)
      on_lanes.v.push_back(sweep(fmt::format("v{}", i), 3));
    require_same(on_lanes, precise, 1e-11);
  }
}

TEST_CASE("every SIMD width and thread count gives the same bits") {
  std::vector<std::string> commands{
      "sweep chain e=0:1:700",
      "sweep chain e=0.1715:0.1717:40",
      "sweep chain e=0.18:1:3000 --until 7.5",
      "sweep chain e=0.1:0.3:200 --max-events 16",
      "sweep chain n=1,2,3,9 e=0.72:1:150 left=1 velocity=-1",
      "sweep chain n=3 e=1e-9:0.1:200:log right=2 e_wall=0.5",
      "sweep chain mass.2=0.001:5000:9:log gap=0,1 e=0.3:1:20",
      "sample chain e=uniform(0.15,1.05) mass.3=lognormal(0,1)",
      "sample chain e=uniform(0.3,1) position.2=uniform(0.9,3)",
      "sweep chain e=0.3:1:71 left=1 right=1 --until 20",
      "sweep chain e=0.5:1:100 boundary=ring n=2,3,7 --until 30",
      "sweep chain e=0.83:1:100 left=1 g=1 --until 10",
      "sweep chain g=0:2:60 e=0.95 left=1 right=0.5 v0=3 --until 9",
      "sweep chain e=0.1:1:300 law=viscoelastic,cluster,tc tc=0.3 mass.2=2",
      "sweep chain e=0.3:1:70 law=cluster n=6 gap.2=0,1 gap.4=0",
      "sweep chain e=0.3:1:70 velocity=[1,0,-1],[1,0,0,-1]",
      "sweep chain e=0.93:1:40 n=20,64,70",
      "sweep chain n=5 e=0.2596:0.261:12",
      "sweep chain v0=1e-200:1e100:300:log e=0.2"};
  for (std::size_t n = 2; n <= 16; ++n) {
    const std::string chain = RandomChain(n, n, n).settings();
    commands.push_back(fmt::format("sweep chain {} e={}:1:300", chain, n < 7 ? 0.1 : 0.7));
    commands.push_back(fmt::format("sample chain {} e=uniform(0.7,1) --runs 300", chain));
  }
  for (const std::string& command : commands) {
    const Result plain = study(command + " --simd none --threads 1");
    for (const Simd level : available_simd()) {
      CAPTURE(command, name_of(level));
      const int threads = level == widest_simd() ? 1 : 3;
      CHECK(identical(plain.rows.table, study(fmt::format("{} --simd {} --threads {}", command,
                                                          name_of(level), threads))
                                            .rows.table));
    }
  }
}

TEST_CASE("recording changes no result") {
  const std::string sweep =
      GENERATE("sweep chain e=0.02:1:50", "sweep chain n=3,20 e=0.4:1:4 left=1 g=1 --until 4");
  const Result recorded = study(sweep + " --events --trajectory --every 1e3 --final --threads 3");
  CHECK(identical(study(sweep).rows.table, recorded.rows.table));
  CHECK(std::ranges::is_sorted(recorded.events["run"]));
}

TEST_CASE("two hundred spheres run through all their collapses") {
  RandomChain chain(1, 200, 200);
  chain.e = 0.5;
  const Result start = study(chain.run() + " --until 0");
  const Result end = study(chain.run() + " --final --events");
  CHECK(end("collisions") == infinity);
  CHECK_THAT(end("momentum"), near(start("momentum"), 1e-11));
  CHECK(std::ranges::is_sorted(end.bodies["v"]));
  CHECK(std::ranges::is_sorted(end.events["t"]));
  const Collector& events = end.events;
  for (std::size_t row = 0; row < 500; ++row) {
    if (word_at(events, "event", row) != "collision") break;
    CHECK_THAT(events["xj"][row] - events["xi"][row], near(1, 1e-12));
    CHECK_THAT(events["vj"][row] - events["vi"][row],
               near(0.5 * (events["vi_before"][row] - events["vj_before"][row]), 1e-14));
  }
}

}  // namespace carom::test
