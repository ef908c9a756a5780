#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

struct Fluid {
  int dim;
  double packing;
  double z;
};

// Kolafa, Labik and Malijevsky 2004 for spheres; Kolafa and Rottner 2006 for disks.
constexpr std::array fluids{
    Fluid{3, 0.3, 3.98399}, Fluid{2, 0.5, 4.10636},  Fluid{3, 0.1, 1.52165},
    Fluid{3, 0.2, 2.40940}, Fluid{3, 0.45, 9.40414}, Fluid{3, 0.49, 12.17033},
    Fluid{2, 0.1, 1.23614}, Fluid{2, 0.3, 2.06326},  Fluid{2, 0.6, 6.45535}};

double collision_rate(const Fluid& fluid) {
  return 2 * fluid.dim * (fluid.z - 1) / std::sqrt(std::numbers::pi);
}

void check_fluid(const Fluid& fluid, const std::string& size, double tolerance) {
  const Result result =
      study(fmt::format("run spheres dim={} packing={} {}", fluid.dim, fluid.packing, size));
  CAPTURE(fluid.dim, fluid.packing);
  CHECK_THAT(result("Z") / fluid.z, near(1, tolerance));
  CHECK_THAT(result("collision_rate") / collision_rate(fluid), near(1, 2 * tolerance));
  const double density = fluid.packing * 2 * fluid.dim / std::numbers::pi;
  CHECK_THAT(result("pressure") / (density * fluid.z), near(1, tolerance));
}

double mean_of(const std::vector<double>& values, std::size_t from = 0) {
  return std::reduce(values.begin() + static_cast<std::ptrdiff_t>(from), values.end()) /
         static_cast<double>(values.size() - from);
}

}  // namespace

TEST_CASE("small fluids have the published pressure") {
  check_fluid(fluids[GENERATE(0, 1)], "n=500 warmup=20 --max-events 2e5", 0.01);
}

TEST_CASE("fluids of 4000 have the published pressure to 0.2%", "[.slow]") {
  for (const Fluid& fluid : fluids) check_fluid(fluid, "n=4000 warmup=200 --max-events 6e6", 0.002);
}

TEST_CASE("the error of Z is the scatter between replicas") {
  const Result result =
      study("sweep spheres n=100 dim=2 replica=1:40:40 warmup=10 --max-events 5000");
  const double mean = mean_of(result.rows["Z"]);
  double squares = 0;
  for (const double z : result.rows["Z"]) squares += (z - mean) * (z - mean);
  CHECK_THAT(mean_of(result.rows["Z_error"]) / std::sqrt(squares / 39), near(1, 0.35));
}

TEST_CASE("a granular gas cools by Haff's law") {
  const Fluid fluid = fluids[GENERATE(2, 6)];
  const Result result =
      study(fmt::format("run spheres dim={} packing={} e=0.95 --until 60 --every 10 --history",
                        fluid.dim, fluid.packing));
  const double zeta = (1 - 0.95 * 0.95) * collision_rate(fluid) / fluid.dim;
  for (std::size_t row = 0; row <= 6; ++row) {
    const double haff = std::pow(1 + zeta * result.history["t"][row] / 2, -2);
    CHECK_THAT(result.history["temperature"][row] / haff, near(1, 0.02));
  }
  CHECK(result("pile_ups") == 0);
}

TEST_CASE("a gas keeps to Haff's law as it cools by 30 orders of magnitude, even if it drifts") {
  const std::string frame = GENERATE("", "g=1");
  const Result result = study("run spheres n=150 packing=0.1 e=0.95 --until 1e19 " + frame);
  const double zeta = (1 - 0.95 * 0.95) * collision_rate(fluids[2]) / 3;
  // So few bodies fluctuate by a tenth. A floor from rounding would be off by thousands.
  CHECK_THAT(result("temperature") * std::pow(zeta * 1e19 / 2, 2), near(1, 0.3));
  CHECK_THAT(result("Z") / (1 + (1 + 0.95) / 2 * (fluids[2].z - 1)), near(1, 0.03));
}

TEST_CASE("g(r) meets the virial at contact, and velocities are Maxwell's") {
  const Result result =
      study("run spheres n=500 warmup=20 bins=400 --until 60 --every 0.2 --rdf --velocities");
  const std::vector<double>& g = result.rdf["g"];
  CHECK(result.rdf["r"][100] == 1.005);
  CHECK(*std::max_element(g.begin(), g.begin() + 100) == 0);
  CHECK_THAT(mean_of({g.begin() + 100, g.begin() + 102}), near((3.98399 - 1) / (4 * 0.3), 0.1));
  CHECK_THAT(mean_of(g, 300), near(1, 0.01));
  for (std::size_t row = 200; row < 400; row += 10) {
    const double c = result.velocities["c"][row];
    const double gaussian = std::exp(-c * c / 2) / std::sqrt(2 * std::numbers::pi);
    CHECK_THAT(result.velocities["component"][row], near(gaussian, 0.02));
    CHECK_THAT(result.velocities["speed"][row], near(2 * c * c * gaussian, 0.04));
    CHECK_THAT(result.velocities["maxwell"][row], near(2 * c * c * gaussian, 1e-14));
  }
}

TEST_CASE("a dilute gas flies freely at first, and then diffuses as Enskog says") {
  const Result early = study("run spheres n=1000 packing=0.01 --until 0.01");
  CHECK_THAT(early("msd"), near(3 * 0.999e-4, 3e-7));
  // D = 3 / (8 density g sqrt(pi)), with Carnahan and Starling's g at contact, and 1.9% for
  // Sonine's terms.
  const double diffusion =
      1.019 * 3 / (8 * (6 * 0.02 / std::numbers::pi) * 1.052 * std::sqrt(std::numbers::pi));
  CHECK_THAT(study("run spheres n=1000 packing=0.02 --until 300")("msd") / (6 * diffusion * 300),
             near(1, 0.09));
}

TEST_CASE("the thermostat holds its temperature, and gravity gives the barometric height") {
  const Result result = study(
      "run spheres n=100 box=[200,60] boundary=[periodic,walls] g=0.5 thermostat=3 "
      "thermostat_rate=0.2 --until 1500 --from 100 --every 2 --history");
  CHECK_THAT(mean_of(result.history["temperature"]), near(3, 0.08));
  CHECK_THAT(mean_of(result.history["height"]), near(0.5 + 3 / 0.5, 0.5));
  CHECK_THAT(study("run spheres n=500 temperature=9 thermostat=2 warmup=100 --until 30")("Z"),
             near(3.98399, 0.08));
}

TEST_CASE("elastic spheres keep their energy under gravity, with a floor or without") {
  const std::string run = "run spheres n=100 g=2 mass=[1,3] boundary=" +
                          std::string(GENERATE("walls", "periodic", "[walls,periodic,open]"));
  CHECK_THAT(study(run + " --until 30")("energy"), near(study(run + " --until 0")("energy"), 1e-8));
}

TEST_CASE("a ball on a vibrating floor stays on the orbit that repeats each period") {
  // It lands with g/2f, and the floor must make up for what e takes: (1 + e) w = (1 - e) g/2f.
  const double omega = 2 * std::numbers::pi, amplitude = 0.03, speed = 0.5;
  const double phase = std::acos(speed / 3 / (amplitude * omega));
  const double before = phase / omega;
  const double y = 0.5 + amplitude * std::sin(phase) + speed * before - before * before / 2;
  const Result result = study(
      "run spheres particles=ball box=[5,5] boundary=walls g=1 e=0.5 floor_amplitude=0.03 "
      "floor_frequency=1 --until 200 --events",
      {{"ball", fmt::format("x,y,vx,vy,radius\n2,{},0,{},0.5", y, before - speed)}});
  REQUIRE(result("collisions") == 200);
  CHECK_THAT(result.events["t"].back(), near(199 + before, 1e-10));
  CHECK_THAT(result.events["vyi"].back(), near(speed, 1e-10));
}

TEST_CASE("spheres in a line follow the laws of the chain") {
  const std::string law =
      GENERATE("e=0.2", "e=0.18", "e=0.4 law=viscoelastic v_ref=3", "e=0.3 law=tc tc=1.5");
  const Result chain = study("run chain " + law);
  const Result disks =
      study("run spheres particles=line boundary=open --final " + law,
            {{"line", "x,y,vx,vy,radius\n0,0,1,0,0.5\n2,0,0,0,0.5\n4,0,0,0,0.5\n6,0,0,0,0.5"}});
  CHECK(disks("collisions") == chain("collisions"));
  CHECK(disks("pile_ups") == 0);
  for (int i = 0; i < 4; ++i)
    CHECK_THAT(disks.bodies["vx"][i], near(chain(fmt::format("v{}", i + 1)), 1e-13));
}

}  // namespace carom::test
