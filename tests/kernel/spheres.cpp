#include "kernel/predict/spheres.hpp"

#include "kernel/predict/shaken_floor.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {

TEST_CASE("spheres meet and part at the roots of their distance") {
  using Axes = std::array<double, 3>;
  CHECK(sphere_collision_time(Axes{-10, 3, 0}, Axes{2, 0, 0}, 5.0) == 3);
  CHECK(sphere_exit_time(Axes{0, 3, 0}, Axes{2, 0, 0}, 5.0) == 2);
  CHECK(sphere_collision_time(Axes{-10, 3, 4}, Axes{2, 0, 0}, 5.0) == infinity);
  CHECK(sphere_collision_time(Axes{-10, 3, 0}, Axes{-2, 0, 0}, 5.0) == infinity);
  CHECK(sphere_collision_time(Axes{-10, 3, 0}, Axes{}, 5.0) == infinity);
  CHECK(sphere_collision_time(Axes{-4.999, 0, 0}, Axes{2, 0, 0}, 5.0) == 0);
}

TEST_CASE("the first impact on a shaken floor is found, however briefly it reaches up") {
  FloorPredictor predictor;
  // At rest just below the crest, which a sine of amplitude 1 reaches at a quarter of its period.
  for (const double depth : {1e-3, 1e-8, 1e-13}) {
    const double height = 1 - depth;
    const auto time = predictor.impact({1, 1, 0}, 0.5, height, 0, 0, infinity);
    CHECK_THAT(time.value_or(0),
               near(1 + std::asin(height) / (2 * std::numbers::pi), 1e-15 / std::sqrt(depth)));
  }
  CHECK_FALSE(predictor.impact({1, 1, 0}, 0.5, 1.0001, 0, 0, infinity));

  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const ShakenFloor floor{uniform(random, 0.1, 1), uniform(random, 0.1, 5),
                            uniform(random, 0, 1)};
    const double z = floor.at(0).height + uniform(random, 0, 3), v = uniform(random, -3, 3),
                 g = uniform(random, 0.1, 9);
    const auto gap = [&](double t) {
      return z + v * t - g * t * t / 2 -
             floor.amplitude * std::sin(2 * std::numbers::pi * (floor.phase + floor.frequency * t));
    };
    const double time = predictor.impact(floor, 0, z, v, g, infinity).value_or(-1);
    REQUIRE_THAT(gap(time), near(0, 1e-11));
    double lowest = infinity;
    for (int i = 0; i < 2000; ++i) lowest = std::min(lowest, gap(time * i / 2000));
    REQUIRE(lowest > 0);
  }
}

}  // namespace carom::test
