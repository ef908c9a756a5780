#include <fmt/ranges.h>

#include "tests/models/all_pairs.hpp"
#include "tests/support/catch.hpp"

namespace carom::test {
namespace {

struct RandomSystem {
  explicit RandomSystem(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto pick = [&]<class T>(std::initializer_list<T> choices) {
      return choices.begin()[random() % choices.size()];
    };
    AllPairs& s = reference;
    s.dim = pick({2, 3});
    const double ratio = pick({1.0, 1.0, 1.4, 3.0, 8.0});
    const bool tiny = random() % 4 == 0;
    double volume = 1;
    for (int k = 0; k < s.dim; ++k) {
      s.boundary[k] = pick({"periodic", "periodic", "periodic", "walls", "walls", "open"});
      const double side = ratio * (tiny || random() % 5 == 0
                                       ? uniform(random, s.boundary[k] == "periodic" ? 1.5 : 1.8, 3)
                                       : uniform(random, 3, s.dim == 2 ? 14 : 7));
      s.side[k] = side;
      volume *= side / ratio;
    }
    const int n = std::clamp(static_cast<int>(volume * uniform(random, 0.05, 0.4)), 2, 40);
    s.e = pick({1.0, 1.0, 0.98, 0.85});
    s.e_wall = pick({1.0, 0.9});
    s.g = pick({0.0, 0.0, 0.02});
    if (s.boundary[s.dim - 1] == "walls" && !tiny && s.side[s.dim - 1] > 3 * ratio &&
        random() % 2 == 0) {
      s.amplitude = 0.25;
      s.frequency = uniform(random, 0.2, 2);
    }
    const auto number = [](AllPairs::Real value) { return static_cast<double>(value); };
    std::vector<double> sides;
    for (int k = 0; k < s.dim; ++k) sides.push_back(number(s.side[k]));
    run = fmt::format(
        "run spheres n={} box=[{}] boundary=[{}] diameter=[1,{}] mass=[1,{}] e={} e_wall={} g={} "
        "floor_amplitude={} floor_frequency={} --seed {}",
        n, fmt::join(sides, ","), fmt::join(std::span(s.boundary).first(s.dim), ","), ratio,
        pick({1.0, 2.5}), number(s.e), number(s.e_wall), number(s.g), number(s.amplitude),
        number(s.frequency), seed);
  }

  AllPairs reference;
  std::string run;
};

// Chaos would part the two within some dozens of collisions, so after checking each one, the loop
// takes its bodies from the log.
std::size_t follow(AllPairs loop, const Collector& log) {
  const std::vector<double>& times = log["t"];
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (log["pile_up"][row] != 0) return row;
    const AllPairs::Hit hit = loop.next((times[row] - loop.t) * 1.01 + 1e-6);
    double worst = std::abs(static_cast<double>(loop.t + hit.after - times[row]));
    if (hit.i != log["i"][row] || hit.j != log["j"][row]) {
      if (worst < 1e-15 * times[row]) return row;  // A tie, which a moving floor can bring about.
      FAIL("row " << row << ": the loop has " << hit.i << " and " << hit.j);
    }
    double speed = 0;
    for (const AllPairs::Real v : loop.balls[hit.i - 1].v)
      speed += std::abs(static_cast<double>(v));
    worst *= std::min(1.0, speed);
    loop.fly(times[row] - loop.t);
    loop.collide(hit);
    for (const auto& [name, id] : {std::pair{"i", hit.i}, {"j", hit.j}}) {
      for (int k = 0; k < loop.dim && id > 0; ++k) {
        AllPairs::Ball& ball = loop.balls[id - 1];
        const double x = log[AllPairs::axis(k) + name][row],
                     v = log["v" + AllPairs::axis(k) + name][row];
        worst =
            std::max<double>({worst, static_cast<double>(std::abs(loop.nearest(k, ball.x[k] - x))),
                              static_cast<double>(std::abs(ball.v[k] - v))});
        ball.x[k] = x, ball.v[k] = v;
      }
    }
    if (!(worst < 1e-7)) FAIL("row " << row << " is off by " << worst);
  }
  return times.size();
}

void check_random_systems(std::uint64_t count, int events) {
  std::size_t checked = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    RandomSystem system(seed);
    CAPTURE(system.run);
    system.reference.read(study(system.run + " --until 0 --final").bodies);
    REQUIRE(system.reference.overlap() <= 0);
    const Result result =
        study(fmt::format("{} --until 2000 --max-events {} --events", system.run, events));
    REQUIRE(result.notes.empty());
    checked += follow(system.reference, result.events);
  }
  CHECK(checked > count * events / 3);
}

double overlap_at_end(const std::string& run, AllPairs box) {
  const Result result = study(run + " --final");
  REQUIRE(result.notes.empty());
  box.read(result.bodies);
  return static_cast<double>(box.overlap());
}

}  // namespace

TEST_CASE("small random systems have the collisions of an all-pairs loop") {
  check_random_systems(40, 400);
}

TEST_CASE("many random systems have the collisions of an all-pairs loop", "[.slow]") {
  check_random_systems(600, 3000);
}

TEST_CASE("generated starts have no overlap up to the stated packings") {
  const int dim = GENERATE(2, 3);
  const double ratio = GENERATE(1, 1.4, 2, 10);
  for (const int n : {100, 109, 137, 500}) {
    const double packing = dim == 2 ? 0.8 : 0.6;
    const double ball = dim == 2 ? std::numbers::pi / 4 : std::numbers::pi / 6;
    const int large = n / 2;
    const double side =
        std::pow(ball * (n - large + large * std::pow(ratio, dim)) / packing, 1.0 / dim);
    const std::string run = fmt::format(
        "run spheres dim={} n={} packing={} diameter=[1,{}] --until 0", dim, n, packing, ratio);
    CAPTURE(run);
    CHECK(overlap_at_end(run, {.dim = dim, .side = {side, side, side}}) < 0);
  }
}

TEST_CASE("a generated start has its temperature and no momentum") {
  const Result result =
      study("run spheres n=300 temperature=2.5 mass=[1,7] fraction=[2,1] --until 0 --final");
  CHECK_THAT(result("energy"), near(2.5 * 3 * 299 / 2, 1e-10));
  CHECK_THAT(result("temperature"), near(2.5, 1e-13));
  CHECK(std::ranges::count(result.bodies["mass"], 7) == 100);
  for (const char* name : {"vx", "vy", "vz"}) {
    double momentum = 0;
    for (std::size_t i = 0; i < 300; ++i)
      momentum += result.bodies["mass"][i] * result.bodies[name][i];
    CHECK_THAT(momentum, near(0, 1e-12));
  }
}

TEST_CASE("piles and clusters end with no overlap beyond rounding") {
  CHECK(overlap_at_end("run spheres n=400 box=[22,22] e=0.3 --until 1e4",
                       {.dim = 2, .side = {22, 22}}) < 1e-11);
  CHECK(overlap_at_end("run spheres n=100 box=[5,5,30] boundary=walls g=1 e=0.5 --until 25",
                       {.boundary = {"walls", "walls", "walls"}, .side = {5, 5, 30}}) < 1e-11);
}

TEST_CASE("elastic energy holds over 1e8 collisions, with no overlap", "[.slow]") {
  const Result result =
      study("run spheres n=4000 box=[17,17,17] mass=[1,3] --max-events 1e8 --final");
  CHECK_THAT(result("energy") / (1.5 * 3999), near(1, 1e-10));
  AllPairs box{.side = {17, 17, 17}};
  box.read(result.bodies);
  CHECK(box.overlap() < 1e-12);
}

TEST_CASE("spheres give the same bits at every SIMD width, however they are watched") {
  const std::string settings =
      GENERATE("n=200 packing=0.45 diameter=[1,2] e=0.9 thermostat=1 --until 3",
               "dim=2 n=60 box=[8,20] boundary=[periodic,walls] g=1 e=0.2 floor_amplitude=0.1 "
               "floor_frequency=0.2 --until 12",
               "n=108 packing=0.5 start=lattice warmup=3 --max-events 9000");
  const std::string run = "run spheres " + settings + " --final";
  const Result plain = study(run);
  for (const Simd level : available_simd()) {
    const Result watched = study(
        fmt::format("{} --simd {} --events --history --rdf --every 0.25", run, name_of(level)));
    CHECK(identical(watched.rows.table, plain.rows.table));
    CHECK(identical(watched.bodies.table, plain.bodies.table));
  }
}

TEST_CASE("a sample draws replicas evenly, and a sweep takes vectors of boundaries") {
  const Result sample = study("sample spheres n=10 replica=uniform(1,3) --runs 600 --until 0");
  for (const double replica : {1, 2, 3})
    CHECK_THAT(static_cast<double>(std::ranges::count(sample.rows["replica"], replica)),
               near(200, 45));
  const Result sweep =
      study("sweep spheres n=50 boundary=[periodic,walls],periodic dim=2 --until 3");
  CHECK(sweep("wall_collisions", 0) > 0);
  CHECK(sweep("wall_collisions", 1) == 0);
}

TEST_CASE("a row of a sweep of spheres is the run with its values") {
  const Result rows = study("sweep spheres n=100 dim=2,3 replica=0,1 --until 2 --threads 3");
  const Result last = study("run spheres n=100 replica=1 --until 2");
  CHECK(rows("Z", 3) == last("Z"));
  CHECK(rows("msd", 3) == last("msd"));
  CHECK(rows("Z", 2) != last("Z"));
  CHECK(study("run spheres n=100 replica=1 --until 2 --seed 1")("Z") != last("Z"));
}

}  // namespace carom::test
