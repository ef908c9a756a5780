#include <algorithm>
#include <numbers>
#include <numeric>

#include "experiments/studies/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {

using Values = std::vector<double>;

TEST_CASE("a grid has both ends and its last name varies fastest") {
  const Result result = study("sweep chain v0=1:100:3:log e=0.5:1:3 --columns v4");
  CHECK(names_of(result.rows.columns) == std::vector<std::string>{"v0", "e", "v4"});
  CHECK(result.rows["v0"] == Values{1, 1, 1, 10, 10, 10, 100, 100, 100});
  CHECK(result.rows["e"] == Values{0.5, 0.75, 1, 0.5, 0.75, 1, 0.5, 0.75, 1});
  CHECK(result("v4", 5) == 10);
  CHECK(study("sweep chain e=0:1:11 --columns t")("e", 3) == 0.30000000000000004);  // As NumPy's.
}

TEST_CASE("a sweep can vary sizes and words and vectors") {
  const Result sizes = study("sweep chain e=1 n=2,5");
  CHECK(sizes.rows["collisions"] == Values{1, 4});
  CHECK(std::isnan(sizes("v5", 0)));
  CHECK(sizes("v5", 1) == 1);
  const Result cases = study("sweep chain --cases c.csv",
                             {{"c.csv", "E,law,mass\n0.05,Cluster,1\n1,newton,\"[1,3]\"\n"}});
  CHECK_THAT(cases("v4", 0), near(0.2625, 1e-14));
  CHECK(cases("v2", 1) == 0.5);
  CHECK(word_at(cases.rows, "law", 0) == "cluster");
}

TEST_CASE("a failed run holds no other back") {
  const Result result = study("sweep chain position.2=0.5,1.5,2");
  CHECK(result.outcome.failed);
  CHECK(result.status(0) == "failed");
  CHECK(std::isnan(result("collisions", 0)));
  CHECK(result("collisions", 2) == 6);
  CHECK_THAT(result.notes,
             contains("run 1 (position.2=0.5) failed at the start: spheres 1 and 2 overlap"));
}

TEST_CASE("solve finds the boundary value of C12") {
  const Result result = study("solve chain e=0:1 --target v4==v0/2");
  REQUIRE(result.rows.table.rows == 1);
  CHECK_THAT(result("e"), near(std::cbrt(4.0) - 1, 1e-15));
  CHECK_THAT(word_at(study("solve chain e=0.3:1:5 --target v4=v0/2 --digits 40").rows, "e", 0),
             contains("0.58740105196819947475170563927230826039"));
}

TEST_CASE("solve finds close and double roots and names a jump") {
  const Result pair = study("solve chain e=0.3:1 --target (e-0.50003)*(e-0.50004)=0");
  REQUIRE(pair.rows.table.rows == 2);
  CHECK_THAT(pair("e", 1), near(0.50004, 1e-15));
  CHECK_THAT(study("solve chain e=0.3:1 --target (v4-0.5)^2=0")("e"),
             near(std::cbrt(4.0) - 1, 1e-7));
  // The fourth sphere is struck once only above 2 - sqrt(3).
  const Result jump = study("solve chain e=0.26:1 --target collisions=6.5");
  CHECK(jump.rows.table.rows == 0);
  CHECK(jump.outcome.failed);
  CHECK_THAT(jump.notes, contains("at e = 0.26794919"));
  CHECK(study("solve chain e=0.3:1 --target 1/(e-0.5001)=0").rows.table.rows == 0);
}

TEST_CASE("solve finds an edge for each value of a list") {
  const Result result = study("solve chain n=3,4 e=0.01:1 --edge collisions==inf");
  REQUIRE(result.rows["n"] == Values{3, 4});
  CHECK_THAT(result("e", 0), near(7 - 4 * std::numbers::sqrt3, 1e-9));
  CHECK_THAT(result("e", 1), near(3 - 2 * std::numbers::sqrt2, 1e-9));
  CHECK(result("collisions", 1) == infinity);
  const Result words = study("solve chain e=0.1:1:5 --edge verdict==exact --within 1e-3");
  CHECK_THAT(words("e"), near(3 - 2 * std::numbers::sqrt2, 1e-3));
  const Result both = study("solve chain e=0.3:1:30 --edge abs(v4-0.5)<0.1");
  REQUIRE(both.rows.table.rows == 2);
  CHECK_THAT(both("e", 1), near(2 * std::cbrt(0.6) - 1, 1e-9));
  CHECK_THROWS_WITH(study("solve chain e=0:1 --edge v4"), contains("a condition"));
}

TEST_CASE("solve takes lists for any model, and names the values with no root") {
  const Result result = study("solve chain e=0.3:1:20 v0=1,2,0.1 --target v4=0.7");
  REQUIRE(result.rows["v0"] == Values{1, 2});
  CHECK_THAT(result("e", 1), near(2 * std::cbrt(0.35) - 1, 1e-15));
  CHECK(result.outcome.failed);
  CHECK_THAT(result.notes, contains("with v0=0.1, no root"));
  // A ball dropped from h first lands at sqrt(2h/g).
  const Result ball = study("solve ball beta=0 g=1:20:8 h=1,2 --until 0.6 --edge events>0");
  CHECK_THAT(ball("g", 1), near(2 * 2 / 0.36, 1e-8));
}

TEST_CASE("hazard: solving across a threshold") {
  CHECK_THAT(study("solve chain e=0:1 --target collapse_time=9")("e"), near(0.169184, 1e-6));
  CHECK_THAT(study("solve chain n=3 e=0.9:0.01 --target 1/collisions=0")("e"),
             near(7 - 4 * std::numbers::sqrt3, 1e-9));
  CHECK_THAT(study("solve chain e=0.3:1 --target abs(v4-0.5)=0")("e"),
             near(std::cbrt(4.0) - 1, 1e-14));
  CHECK_THAT(study("solve chain e=0.1:1:20 --target collisions=1e9").notes, contains("jumped"));
}

TEST_CASE("sample gives the moments of the C12 study") {
  const Result result = study("sample chain e=normal(0.5,0.05) --runs 200000 --columns v4");
  const auto statistic = [&](const char* name) { return result.summary[name].at(0); };
  CHECK_THAT(statistic("mean"), near(0.42328125, 4e-4));
  CHECK_THAT(statistic("sd"), near(0.04228, 3e-4));
  CHECK_THAT(statistic("q975"), near(std::pow((1.5 + 1.959964 * 0.05) / 2, 3), 1.5e-3));
  CHECK_THAT(statistic("mean_high") - statistic("mean"),
             near(1.96 * statistic("sd") / std::sqrt(2e5), 1e-8));
}

TEST_CASE("a draw depends on the seed and its name and its run alone") {
  const Values few = study("sample chain e=uniform(0.3,1) --runs 7").rows["e"];
  const Result many = study("sample chain v0=uniform(0.3,1) e=uniform(0.3,1) --runs 100");
  CHECK(std::equal(few.begin(), few.end(), many.rows["e"].begin()));
  CHECK(many("v0") != many("e"));
  CHECK(study("sample chain e=uniform(0.3,1) --runs 7 --seed 1").rows["e"] != few);
}

TEST_CASE("the distributions have their means") {
  const auto mean = [](const std::string& distribution) {
    const Values v0 =
        study("sample chain n=1 --runs 40000 --columns t v0=" + distribution).rows["v0"];
    return std::accumulate(v0.begin(), v0.end(), 0.0) / 40000;
  };
  CHECK_THAT(mean("normal(0,1,0,100)"), near(std::sqrt(2 / std::numbers::pi), 0.012));
  CHECK_THAT(mean("normal(0,1,10,11)"), near(10.0981, 0.002));
  CHECK_THAT(mean("lognormal(1,0.5)"), near(std::exp(1.125), 0.035));
}

TEST_CASE("streamed quantiles are exact") {
  const double levels = GENERATE(1.0, 3.0, 2000.0, 1e15);
  std::mt19937_64 random(3);
  Values values(300001);
  for (double& value : values) value = std::floor(uniform(random, 0, levels));
  StreamStatistics statistics(values.size());
  for (std::size_t i = 0; i < values.size(); i += 777) {
    statistics.add(std::span(values).subspan(i, std::min<std::size_t>(777, values.size() - i)));
  }
  const Statistics result = statistics.result();
  std::ranges::sort(values);
  CHECK(result.q025 == values[7500]);
  CHECK(result.q975 == values[292500]);
  CHECK(result.max == values.back());
}

}  // namespace carom::test
