#include <bit>
#include <thread>
#include "kernel/laws/impact.hpp"
#include "kernel/laws/restitution.hpp"

#include "kernel/numeric/big.hpp"
#include "kernel/numeric/precise.hpp"
#include "kernel/numeric/wide.hpp"
#include "kernel/predict/closed_form.hpp"
#include "kernel/symbolic/expression.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {

TEST_CASE("Wide rounds as a double does at any exponent") {
  std::mt19937_64 random(1);
  const auto draw = [&] {
    return std::ldexp(uniform(random, -1, 1), static_cast<int>(random() % 120) - 60);
  };
  for (int i = 0; i < 5000; ++i) {
    const double a = draw();
    const double b = draw();
    const std::int64_t k = static_cast<std::int64_t>(random() % 8000) - 4000;
    const Wide x = Wide::scaled(a, k);
    const Wide y = Wide::scaled(b, k);
    CAPTURE(a, b, k);
    REQUIRE((x + y == Wide::scaled(a + b, k)));
    REQUIRE((x * y == Wide::scaled(a * b, 2 * k)));
    REQUIRE(static_cast<double>(x / y) == a / b);
    REQUIRE((x < y) == (a < b));
    REQUIRE((sqrt(abs(Wide::scaled(a, 2 * k))) == Wide::scaled(std::sqrt(std::abs(a)), k)));
    REQUIRE(static_cast<double>(x) == std::ldexp(a, static_cast<int>(k)));
  }
  CHECK_THAT(static_cast<double>(fifth_root(Wide::scaled(243, -5000)) / Wide::scaled(1, -1000)),
             near(3, 1e-13));
}

TEST_CASE("quadratic collision times suffer no cancellation") {
  use_digits(80);
  std::mt19937_64 random(2);
  for (int i = 0; i < 2000; ++i) {
    const double rate = std::ldexp(uniform(random, -1, 1), static_cast<int>(random() % 60) - 30);
    const double acceleration = uniform(random, -1, 1);
    // Every other case is within a few thousand roundings of a graze.
    const double graze =
        rate * rate / std::abs(2 * acceleration) * (1 + uniform(random, -1e-12, 1e-12));
    const double gap = i % 2 == 0 ? graze : uniform(random, 0, 1);
    const Big discriminant = Big(rate) * rate - 2 * Big(acceleration) * gap;
    const auto time = quadratic_collision_time(gap, rate, acceleration);
    CAPTURE(gap, rate, acceleration);
    REQUIRE(time.has_value() == (acceleration < 0 || (rate < 0 && discriminant > 0)));
    if (!time) continue;
    const auto exact = static_cast<double>((-Big(rate) - sqrt(discriminant)) / acceleration);
    REQUIRE_THAT(*time / exact, near(1, 1e-15));
  }
}

TEST_CASE("a touch is no collision and a body on the surface goes by its motion") {
  CHECK_FALSE(quadratic_collision_time(2.0, -2.0, 1.0));
  CHECK(quadratic_collision_time(0.0, 3.0, -10.0) == 0.6);
  CHECK(quadratic_collision_time(0.0, -3.0, -10.0) == 0.0);
  CHECK(linear_collision_time(1.0, -4.0) == 0.25);
  CHECK_FALSE(linear_collision_time(0.0, 0.0));
}

TEST_CASE("the laws give their restitution") {
  CHECK(NewtonLaw<double>{0.3}({5, 0}) == 0.3);
  CHECK_THAT((ViscoelasticLaw<double>{0.5, 2}({64, 0})), near(1.0 / 3, 1e-15));
  CHECK(ViscoelasticLaw<double>{0, 1}({0, 0}) == 0);
  CHECK(ContactTimeLaw<double>{0.3, 0.1}({1, 0.09}) == 1);
  CHECK(ContactTimeLaw<double>{0.3, 0.1}({1, 0.11}) == 0.3);
  const Impact<double> impact(Shares<double>::of_masses(1, 3), 0.5);
  CHECK(impact.first == 1.125);
  CHECK(impact.second == 0.375);
}

TEST_CASE("expressions follow the usual precedence") {
  const auto value = [](const char* text) { return Expression(text).evaluate<double>(); };
  CHECK(value("-2^2") == -4);
  CHECK(value("2^3**2") == 512);
  CHECK(value("2^-1*3") == 1.5);
  CHECK(value("1 - 2 - 3 * 4 / 8") == -2.5);
  CHECK(value("mod(-1, 3) + floor(-0.5) + sign(-3) + max(1, 2)") == 2);
  CHECK(value("if(not 1 < 2 or 3 >= 3 and 1 != 2, 10, 20)") == 10);
  CHECK_THAT(value("sin(pi/6)"), near(0.5, 2e-16));
  const std::vector<double> values{3, 4};
  CHECK(Expression("sqrt(a^2 + mass.2^2)").evaluate<double>(values) == 5);
}

TEST_CASE("a bad expression is refused with its cause") {
  CHECK_THROWS_WITH(Expression("2 * (3"), "expected ')'");
  CHECK_THROWS_WITH(Expression("2 3"), "unexpected '3'");
  CHECK_THROWS_WITH(Expression("sine(1)"), contains("no function 'sine'"));
  CHECK_THROWS_WITH(Expression("min(1)"), contains("takes 2"));
  CHECK_THROWS_WITH(Expression("1 < 2 < 3"), contains("'and'"));
  CHECK_THROWS_WITH(Expression(std::string(100000, '(')), contains("nested"));
}

TEST_CASE("each thread has its own precision for Precise") {
  const auto third = [](long bits) {
    const Precise::Scope scope(bits);
    return (Precise(1.0) / 3).str(40);
  };
  std::string coarse;
  const Precise::Scope scope(2000);
  std::thread([&] { coarse = third(10); }).join();
  CHECK(coarse == "0.33349609375");  // 683/2048
  CHECK((Precise(1.0) / 3).str(40) == "0." + std::string(40, '3'));
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i) {
    const auto value = std::bit_cast<double>(random() >> (i % 2 == 0 ? 0U : 9U));
    if (!std::isfinite(value)) continue;
    const Precise longer = Precise(value) * 3 / 3;
    CHECK(static_cast<double>(longer) == value);
    CHECK(Wide(longer) == Wide(value));
    CHECK(Precise(Wide(value)) == longer);
  }
}

}  // namespace carom::test
