#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

/// Each row is x,y,vx,vy,radius.
Result disks(const std::string& rows, const std::string& rest) {
  return study("run spheres particles=disks.csv --events --final " + rest,
               {{"disks.csv", "x,y,vx,vy,radius\n" + rows}});
}

void check_body(const Result& result, std::size_t i, const std::array<double, 4>& expected,
                double within) {
  std::size_t column = 0;
  for (const char* name : {"x", "y", "vx", "vy"})
    CHECK_THAT(result.bodies[name][i], near(expected[column++], within));
}

}  // namespace

TEST_CASE("hazard: a disk goes exactly into a corner") {
  const Result result = disks("0.3,0.5,0.3,0.2,0.1", "box=1 boundary=walls --until 3");
  REQUIRE(result("collisions") == 2);
  for (const double t : result.events["t"]) CHECK_THAT(t, near(2, 1e-10));
  check_body(result, 0, {0.6, 0.7, -0.3, -0.2}, 1e-10);
}

TEST_CASE("hazard: disks hit, touch and miss") {
  const double from = GENERATE(4, 4e5);
  const auto pass = [&](double b) {
    return disks(fmt::format("0,0,0,0,0.5\n{},{},1,0,0.5", -from, b),
                 fmt::format("boundary=open --until {}", 2 * from));
  };
  const double b = 1 - 0x1p-30;
  const double s = 4.31583728651069e-5;
  const Result hit = pass(b);
  REQUIRE(hit("collisions") == 1);
  CHECK_THAT(hit.events["t"][0], near(from - s, 1e-9));
  CHECK_THAT(hit.bodies["vx"][0], near(s * s, 1e-9));
  CHECK_THAT(hit.bodies["vy"][0], near(-s * b, 1e-9));
  CHECK_THAT(hit.bodies["vx"][1], near(b * b, 1e-9));
  CHECK_THAT(hit.bodies["vy"][1], near(s * b, 1e-9));
  CHECK(pass(1)("collisions") == 0);
  CHECK(pass(1 + 0x1p-30)("collisions") == 0);
}

TEST_CASE("hazard: a periodic box is under three diameters wide") {
  const Result result = disks("0.5,0.5,-1,0,0.5\n1.75,0.5,0,0,0.5", "box=2.5 --until 10");
  REQUIRE(result("collisions") == 20);
  for (int k = 0; k < 20; ++k) CHECK_THAT(result.events["t"][k], near(0.25 + k / 2.0, 1e-10));
  check_body(result, 0, {0.5, 0.5, -1, 0}, 1e-10);
  check_body(result, 1, {1.75, 0.5, 0, 0}, 1e-10);
  CHECK(result.bodies["ix"] == std::vector<double>{-2, -2});
  CHECK_THAT(result("energy"), near(0.5, 1e-15));
}

TEST_CASE("hazard: a disk touches two images of another at once") {
  // The left image is met along (-0.6, 0.8), and the right one then along (0.6, 0.8).
  const Result result = disks("0.6,1,0,1,0.5\n0,3,0,0,0.5", "box=[1.2,50] --until 2");
  CHECK(result("collisions") == 2);
  CHECK_THAT(result.bodies["vy"][1], near(0.64 + 0.8 * (0.6 * 0.96 - 0.8 * 0.28), 1e-12));
}

TEST_CASE("hazard: a row of touching disks is written in decimals") {
  const Result result =
      disks("-0.5,0,1,0,0.05\n0.1,0,0,0,0.05\n0.2,0,0,0,0.05\n0.3,0,0,0,0.05\n0.4,0,0,0,0.05",
            "boundary=open --until 1");
  CHECK(result("collisions") == 4);
  check_body(result, 3, {0.3, 0, 0, 0}, 1e-14);
  check_body(result, 4, {0.9, 0, 1, 0}, 1e-14);
}

TEST_CASE("hazard: a collision at the end time counts") {
  CHECK(disks("0,0,1,0,0.05\n0.4,0,0,0,0.05", "boundary=open --until 0.3")("collisions") == 1);
}

TEST_CASE("hazard: a late clock loses no short flight") {
  const Result result = disks("0.75,1,300,0,0.5", "box=2 boundary=walls --until 1000");
  CHECK(result("collisions") == 300'000);
  check_body(result, 0, {0.75, 1, 300, 0}, 1e-9);
}

TEST_CASE("hazard: three disks collapse, and go on together") {
  const double e = GENERATE(0, 0.02, 0.06);
  const Result result = disks("0,0,1,0,0.5\n2,0,0,0,0.5\n4,0,0,0,0.5",
                              fmt::format("boundary=open e={} --until 10", e));
  CHECK(result("pile_ups") > 0);
  CHECK(result("collisions") < 100);
  for (const double v : result.bodies["vx"]) CHECK_THAT(v, near(1.0 / 3, 1e-9));
}

TEST_CASE("hazard: a ball comes to rest on the floor, or starts there") {
  const std::string start = GENERATE("1,3,0,0,0.5 e=0.5", "1,3,0,0,0.5 e=0", "1,0.5,0,0,0.5 e=1",
                                     "1,0.5,0,0,0.5\n1,1.5,0,0,0.5 e=0.9");
  const std::size_t space = start.find(' ');
  const Result result =
      disks(start.substr(0, space), "box=9 boundary=walls g=9.81 --until 20" + start.substr(space));
  CHECK(result.status() == "done");
  CHECK(result("pile_ups") > 0);
  CHECK_THAT(result.bodies["y"][0], near(0.501, 0.001));
}

TEST_CASE("hazard: a floor that vibrates gently carries a ball") {
  const Result result = disks(
      "1,1,0,0,0.5",
      "box=9 boundary=walls g=9.81 e=0.3 floor_amplitude=0.2 floor_frequency=0.5 --until 10.5");
  CHECK_THAT(result.bodies["y"][0], near(0.701, 0.001));
}

TEST_CASE(
    "hazard: a dense inelastic gas keeps its momentum through collapse, and gains no energy") {
  const Result result =
      study("run spheres dim=2 n=300 packing=0.7 e=0.3 mass=[1,4] --until 300 --final --history");
  CHECK(result("t") == 300);
  CHECK(result("pile_ups") > 0);
  CHECK(std::ranges::is_sorted(result.history["energy"], std::greater()));
  double momentum = 0;
  for (std::size_t i = 0; i < 300; ++i)
    momentum += result.bodies["mass"][i] * result.bodies["vx"][i];
  CHECK_THAT(momentum, near(0, 1e-12));
}

TEST_CASE("hazard: large piles reach their end time", "[.slow]") {
  CHECK(study("run spheres dim=2 packing=0.7 e=0.3 --until 1000")("t") == 1000);
  const Result pile =
      study("run spheres n=1000 box=[10,10,40] boundary=walls g=9.81 e=0.5 --until 10");
  CHECK(pile("t") == 10);
  // Half the height of 1000 spheres on 100 of floor, at a packing of 0.55 to 0.66.
  CHECK_THAT(pile("height"), near(4.36, 0.4));
}

TEST_CASE("hazard: a ring of touching disks is jammed, and fails by name") {
  const Result result =
      study("run spheres particles=ring box=[3,9] --until 1",
            {{"ring", "x,y,vx,vy,radius\n0,0,1,0,0.5\n1,0,0,0,0.5\n2,0,0,0,0.5"}});
  CHECK(result.status() == "failed");
  CHECK_THAT(result.notes, contains("jammed"));
}

TEST_CASE("hazard: a floor crushes the bodies, or a gas disperses before its count", "[.slow]") {
  CHECK_THAT(study("run spheres n=100 dim=2 packing=0.7 boundary=walls floor_amplitude=2 "
                   "floor_frequency=0.1 e=0.9 --until 20")
                 .notes,
             contains("jammed"));
  for (const std::string settings : {"boundary=[periodic,open]", "boundary=open thermostat=1"})
    CHECK_THAT(study("run spheres n=100 --max-events 1e5 " + settings).notes,
               contains("without meeting"));
}

TEST_CASE("hazard: the pressure of a gas that has cooled is not lost in its past") {
  const Result cold = study("run spheres n=150 packing=0.1 e=0.95 --max-events 2e5 --history");
  // 1 + (1 + e)/2 (Z - 1), with the Z of elastic spheres.
  CHECK_THAT(cold.history["Z"].back(), near(1.5086, 0.06));
  CHECK(std::isnan(cold("Z_error")));
  const Result pair = study("run spheres n=2 box=5 e=0 --max-events 100 --history");
  CHECK(pair("Z") > 1);
  CHECK(std::ranges::none_of(pair.history["pressure"], [](double p) { return p <= 0; }));
}

TEST_CASE("hazard: bodies fly apart in open space, and the run ends at their last collision") {
  const Result result = study("run spheres n=100 boundary=open g=3 --events");
  CHECK(result.status() == "done");
  CHECK(result("t") == result.events["t"].back());
  CHECK(study("run spheres n=100 temperature=0 --max-events 5")("collisions") == 0);
}

TEST_CASE("hazard: units far from 1 change nothing") {
  const Result plain = study("run spheres n=100 --max-events 2000");
  const Result scaled =
      study("run spheres n=100 diameter=2^-32 mass=2^-86 temperature=2^-68 --max-events 2000");
  CHECK_THAT(scaled("t") * 0x1p41 / plain("t"), near(1, 0.1));
  CHECK_THAT(scaled("Z"), near(plain("Z"), 0.4));
}

}  // namespace carom::test
