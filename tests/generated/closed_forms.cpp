#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tests/generated/families.hpp"

namespace carom::test::generated {
namespace {

/// A body that falls from rest to a point, keeps a share of its speed there, climbs, and so on.
struct Swings {
  struct State {
    Real distance = 0, velocity = 0, arrivals = HUGE_VALL;

    /// Of a body that passes through the point.
    [[nodiscard]] Real side() const { return std::fmod(arrivals, 2) == 1 ? -1 : 1; }
  };

  [[nodiscard]] Real rest_time(Real height) const {
    const Real speed = std::sqrt(2 * falling * height);
    const Real ratio = kept * std::sqrt(falling / climbing);
    return speed / falling + speed * (kept / climbing + ratio / falling) / (1 - ratio);
  }

  [[nodiscard]] State at(Real height, Real time) const {
    const Real since_rest = time - rest_time(height);
    if (std::abs(since_rest) < 1e-2) throw Unjudged{"a limit at the end"};
    if (since_rest > 0) return {0, 0, kept > 0 ? HUGE_VALL : 1};
    for (Real arrivals = 0;; ++arrivals) {
      const Real fall = std::sqrt(2 * height / falling);
      if (std::abs(time - fall) < 1e-5) throw Unjudged{"a crossing at the end"};
      if (time < fall) return {height - falling * time * time / 2, -falling * time, arrivals};
      const Real speed = kept * falling * fall;
      height = speed * speed / (2 * climbing);
      time -= fall + speed / climbing;
      if (time < 0) return {height - climbing * time * time / 2, -climbing * time, arrivals + 1};
    }
  }

  Real falling, climbing, kept;
};

/// The states `x` and `v` swing through 0, beside a state `q` that must go on through the limit.
Problem swinging_problem(Draw& draw, const Swings& swings, const std::string& force,
                         const std::string& rest) {
  const double height = draw.number(0.1, 1);
  const double span = static_cast<double>(swings.rest_time(height)) * draw.level(0.6, 2.5);
  const bool counted = !rest.empty();
  return {fmt::format("x' = v; v' = -L/T^2*({}); q' = L/T/(1 + tau)", force),
          fmt::format("x = '{}*p*L', v = 0, q = 0", height), rest, span, [=](Real p) {
            const Swings::State end = swings.at(height * p, span);
            Answer answer{{{"x", Unit::length, end.side() * end.distance},
                           {"v", Unit::speed, end.side() * end.velocity},
                           {"q", Unit::length, std::log(Real{1} + span)},
                           {"events", Unit::count, counted ? end.arrivals : 0}}};
            answer.gain = 10 * (1 + span);
            return answer;
          }};
}

}  // namespace

Problem rocking_block(Draw& draw) {
  const double force = draw.number(0.5, 4);
  const double kept = draw.among({0.3, 0.5, 0.7, 0.9});
  std::string side = draw.among({"sign(x)", "sign(x)", "if(x > 0, 1, -1)", "side"});
  const std::string rest = fmt::format(
      fmt::runtime(side == "side"
                       ? "mode.a.equations = 'side = 1'\nmode.b.equations = 'side = -1'\n"
                         "event = [{{ name = 'hit', in = 'a', when = 'x < 0', set = 'v = {0}*v', "
                         "goto = 'b' }},\n"
                         "         {{ name = 'hit', in = 'b', when = 'x > 0', set = 'v = {0}*v', "
                         "goto = 'a' }}]\n"
                       : "event = [{{ name = 'hit', when = 'x == 0', set = 'v = {0}*v' }}]\n"),
      kept);
  const Swings swings{force, force, kept};
  if (!draw.one_in(4)) {
    return swinging_problem(draw, swings, fmt::format("{}*{}", force, side), rest);
  }
  // The block in full, which leans by up to 0.125 and would topple at 0.3. Its force is above
  // half of that at 0, so it is at rest in less than twice the time.
  return {
      fmt::format("x' = v; v' = -L/T^2*{}*sin(0.3*{} - x/L)/sin(0.3)", force, side),
      "x = '0.1*p*L', v = 0", rest, 2.2 * static_cast<double>(swings.rest_time(0.125)), [](Real) {
        return Answer{
            {{"x", Unit::length, 0}, {"v", Unit::speed, 0}, {"events", Unit::count, HUGE_VALL}}};
      }};
}

Problem twisting_relay(Draw& draw) {
  const double spring = draw.number(1, 4);
  const double brake = spring * draw.among({0.1, 0.25, 0.5, 0.8});
  const char* pattern =
      draw.among({"{}*sign(x) + {}*sign(v)", "if(x > 0, 1, -1)*{} - {}*sign(-v)"});
  return swinging_problem(draw, {spring - brake, spring + brake, 1},
                          fmt::format(fmt::runtime(pattern), spring, brake), "");
}

Problem guard_at_jump(Draw& draw) {
  const double period = draw.among({0.25, 0.1, 0.3, 1.0, 0.37});
  const double lead = draw.among({0.0, 0.0, 0.04});
  const int count = draw.whole(1, 12);
  const double span = (count + draw.number(0.1, 0.9)) * period - lead;
  const std::string clock = fmt::format("({} + {})", draw.among({"tau", "tau", "z/L"}), lead);
  const char* guard = draw.among({"mod({0}, {1}) == 0", "mod({0}, {1}) <= 0", "0 >= mod({0}, {1})",
                                  "floor({0}/{1}) == {0}/{1}", "{0}/{1} - floor({0}/{1}) <= 0",
                                  "mod({0}, {1}) < {1}/2", "mod(-{0}, {1}) == 0"});
  return {
      "x' = -p*x/T; z' = L/T", "x = 0, z = 0",
      fmt::format("event = [{{ name = 'tick', when = '{}', set = 'x = x + L' }}]\n",
                  fmt::format(fmt::runtime(guard), clock, period)),
      span, [=](Real p) {
        Answer answer;
        Real x = 0;
        for (int k = 1; k <= count; ++k) {
          answer.event_times.push_back(k * Real{period} - lead);
          x += std::exp(-p * (span - answer.event_times.back()));
        }
        answer.values = {{"x", Unit::length, x}, {"events", Unit::count, static_cast<Real>(count)}};
        return answer;
      }};
}

// In coordinates that are turned against the floor. Friction takes its share of the floor's whole
// impulse from the speed along the floor, until none is left.
Problem skidding_ball(Draw& draw) {
  const double g = draw.number(2, 10);
  const double restitution = draw.among({0.0, 0.2, 0.5, 0.7});
  const double friction = draw.number(0.02, 0.6);
  const double height = draw.number(0.1, 1);
  const double speed = draw.number(-4, 4);
  const double angle = draw.one_in(3) ? 0 : draw.number(-3, 3);
  const Swings swings{g, g, restitution};
  const double span = static_cast<double>(swings.rest_time(height)) * draw.level(0.5, 3);
  return {fmt::format("h = y*cos({0}) - x*sin({0}); along = u*cos({0}) + v*sin({0})", angle),
          fmt::format("x = '-{1}*p*L*sin({0})', y = '{1}*p*L*cos({0})', u = '{2}*L/T*cos({0})', "
                      "v = '{2}*L/T*sin({0})'",
                      angle, height, speed),
          fmt::format("mechanism = {{ coordinates = ['x', 'y'], velocities = ['u', 'v'], "
                      "lagrangian = '(u^2 + v^2)/2 - {}*L/T^2*h' }}\n"
                      "contact = [{{ name = 'floor', gap = 'h', restitution = {}, friction = {}, "
                      "slip = 'along' }}]\n"
                      "outputs = {{ height = 'h', skid = 'along', lowest = 'trough(h)' }}\n",
                      g, restitution, friction),
          span, [=](Real p) {
            const Swings::State end = swings.at(height * p, span);
            const Real left = std::abs(speed) - friction * (end.velocity + g * Real{span});
            return Answer{
                .values = {{"height", Unit::length, end.distance},
                           {"skid", Unit::speed, std::max(left, Real{0}) * (speed < 0 ? -1 : 1)},
                           {"lowest", Unit::length, 0, Relation::at_least},
                           {"events", Unit::count, end.arrivals}},
                .gain = 20 * (1 + span)};
          }};
}

// Round numbers, so that some of the balls land and come to rest at one instant.
Problem crowd(Draw& draw) {
  struct Ball {
    Swings swings;
    double height;
  };
  const bool contacts = draw.one_in(3);
  std::vector<Ball> balls;
  Problem problem{"", "", "", draw.level(0.5, 4), {}};
  std::string coordinates, velocities, lagrangian, surfaces;
  for (int i = draw.whole(2, draw.one_in(10) ? 60 : 14); i > 0; --i) {
    const double restitution = draw.among({0.0, 0.25, 0.5});
    const double height = draw.one_in(2) ? draw.among({0.25, 1.0}) : draw.number(0.1, 2);
    const std::size_t n = balls.size();
    balls.push_back({{2, 2, restitution}, height});
    problem.initial += fmt::format("{0}y{1} = '{2}*p*L', v{1} = 0", n == 0 ? "" : ", ", n, height);
    if (contacts) {
      coordinates += fmt::format("'y{}', ", n);
      velocities += fmt::format("'v{}', ", n);
      lagrangian += fmt::format(" + v{0}^2/2 - 2*L/T^2*y{0}", n);
      surfaces +=
          fmt::format("  {{ name = 'b{0}', gap = 'y{0}', restitution = {1} }},\n", n, restitution);
    } else {
      problem.equations += fmt::format("y{0}' = v{0}; v{0}' = -2*L/T^2\n", n);
      surfaces += fmt::format(
          "  {{ name = 'b{0}', when = 'y{0} < 0', set = 'v{0} = -{1}*v{0}' }},\n", n, restitution);
    }
    problem.rest += fmt::format("outputs.n{0} = 'count(b{0})'\n", n);
  }
  problem.rest += fmt::format("{} = [\n{}]\n", contacts ? "contact" : "event", surfaces);
  if (contacts) {
    problem.rest +=
        fmt::format("mechanism = {{ coordinates = [{}], velocities = [{}], lagrangian = '0{}' }}\n",
                    coordinates, velocities, lagrangian);
  }
  problem.answer = [balls, span = problem.span](Real p) {
    Answer answer;
    for (std::size_t n = 0; n < balls.size(); ++n) {
      const Swings::State end = balls[n].swings.at(balls[n].height * p, span);
      answer.values.push_back({fmt::format("y{}", n), Unit::length, end.distance});
      answer.values.push_back({fmt::format("v{}", n), Unit::speed, end.velocity});
      answer.values.push_back({fmt::format("n{}", n), Unit::count, end.arrivals});
    }
    return answer;
  };
  return problem;
}

}  // namespace carom::test::generated
