// Motions that stay on a surface for a while. The model file leaves that to carom. The oracle gets
// the distance from the surface as a state, and a mode for being on it.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tests/generated/families.hpp"
#include "tests/generated/oracle.hpp"
#include "tests/generated/random_formulas.hpp"

namespace carom::test::generated {
namespace {

const Formula tau = Formula::time();
const Formula p = Formula::parameter();
const Formula first = Formula::state(0);
const Formula second = Formula::state(1);

/// Keeps near `mean`, or leaves it far enough to change sign.
Formula random_drive(Draw& draw, double mean) {
  const double onset = draw.number(0.5, 3);
  const double size = -mean * draw.level(0.5, 2.5);
  switch (draw.below(5)) {
    case 0:
      return mean * p;
    case 1:
      return mean * p + size * Formula(Op::max, {0, tau - onset});
    case 2:
      return mean * p + size * call(Op::tanh, power(tau / onset, draw.whole(1, 6)));
    default:
      return mean * p + size * call(Op::sin, onset * tau);
  }
}

/// A body at the height `y` over a floor at `s`.
struct Bouncer {
  enum Mode : std::size_t { flying, resting };

  explicit Bouncer(Draw& draw)
      : restitution(draw.among({0.0, 0.1, 0.25, 0.3, 0.5, 0.5, 0.6})),
        level(draw.among({0.0, 0.0, 0.2, -1.0, 7.3})),
        amplitude(draw.one_in(3) ? draw.number(0.02, 0.3) : 0),
        frequency(draw.number(1, 4)),
        drive(random_drive(draw, -draw.number(2, 6))),
        spring(draw.one_in(3) ? draw.number(0.1, 2) : 0),
        drag(draw.one_in(3) ? draw.number(0.1, 1) : 0),
        gap(draw.number(0.05, 1)),
        speed(draw.one_in(2) ? draw.number(-1, 1) : 0),
        span(draw.level(1, 5)) {}

  [[nodiscard]] Formula force(const Formula& height, const Formula& velocity) const {
    Formula result = drive;
    if (spring != 0) result = result - spring * (height - level);
    if (drag != 0) result = result - drag * velocity;
    return result;
  }

  /// Of the gap, were there no floor.
  [[nodiscard]] Formula acceleration() const {
    if (amplitude == 0) return force(first + level, second);
    const Formula wave = amplitude * call(Op::sin, frequency * tau);
    return force(first + level + wave,
                 second + amplitude * frequency * call(Op::cos, frequency * tau)) +
           frequency * frequency * wave;
  }

  /// The states are the gap and its rate. The last bounces take under 0.01, and are left out.
  [[nodiscard]] System system() const {
    const Formula free = acceleration();
    const Formula rebound = 0 - restitution * second;
    const Formula excess = rebound - 1e-3 * Formula(Op::max, {0, 0 - free}) - 1e-5;
    return {{gap, speed},
            {{second, free}, {0, 0}},
            {{0 - first, false, excess, {{0, 0}, {1, rebound}}, flying},
             {0 - first,
              false,
              0 - excess,
              {{0, 0}, {1, 0}},
              flying,
              resting,
              restitution > 0 ? 0.03 : 1e-5},
             {free, false, {}, {{0, 0}, {1, 0}}, resting, flying}},
            gap == 0 && speed == 0 ? resting : flying};
  }

  [[nodiscard]] Answer answer(const Solution& solution) const {
    Answer result{{{"gap", Unit::length, solution.states[0]},
                   {"parting", Unit::speed, solution.states[1]},
                   {"lowest", Unit::length, 0, Relation::at_least}}};
    result.gain = solution.gain + std::abs(level);
    if (gap == 0) return result;  // Rounding decides the count.
    Real count = 0;
    for (const auto [event, time] : solution.firings) {
      if (event == 2) continue;
      if (std::isfinite(count)) result.event_times.push_back(time);
      count += event == 1 && restitution > 0 ? HUGE_VALL : 1;
    }
    result.values.push_back({"events", Unit::count, count});
    return result;
  }

  [[nodiscard]] std::string force_text() const {
    return "L/T^2*" + force(first, second).text({"(y/L)", "(v*T/L)"});
  }

  /// With no equations of motion yet. `error` is added to the height.
  [[nodiscard]] Problem problem(double error = 0) const {
    const Formula floor =
        amplitude == 0 ? level : level + amplitude * call(Op::sin, frequency * tau);
    return {"s = L*" + floor.text(),
            fmt::format("y = '({} + {})*L', v = '({} + {}*{})*L/T'", level, gap + error, speed,
                        amplitude, frequency),
            "outputs = { gap = 'y - s', parting = \"v - s'\", lowest = 'trough(y - s)' }\n", span,
            [*this](Real parameter) { return answer(solve(system(), span, parameter)); }};
  }

  /// The floor is an event, whose reset may do more.
  [[nodiscard]] Problem with_event(const std::string& guard, const std::string& more = "",
                                   double error = 0) const {
    Problem result = problem(error);
    result.equations += "; y' = v; v' = " + force_text();
    const std::string reset = amplitude == 0 ? fmt::format("v = -{}*v", restitution)
                                             : fmt::format("v = s' - {}*(v - s')", restitution);
    result.rest += fmt::format("event = [{{ name = 'hit', when = '{}', set = \"{}{}\" }}]\n", guard,
                               reset, more);
    return result;
  }

  double restitution, level, amplitude, frequency;
  Formula drive;
  double spring, drag, gap, speed, span;
};

/// The first state obeys `rate - strength*sign(first)`, and the second is its integral.
System sliding_system(const Formula& rate, double strength, double start) {
  enum Mode : std::size_t { above, below, sliding };
  return {{start, 0},
          {{rate - strength, first}, {rate + strength, first}, {0, 0}},
          {{0 - first, false, {}, {{0, 0}}, above, sliding},
           {first, false, {}, {{0, 0}}, below, sliding},
           {rate - strength, false, {}, {{0, 0}}, sliding, above},
           {0 - rate - strength, false, {}, {{0, 0}}, sliding, below}},
          start == 0  ? sliding
          : start > 0 ? above
                      : below};
}

/// For a system whose states are the column `distance`, and its integral `q`.
auto distance_and_integral(const System& system, double span, Unit unit) {
  return [=](Real parameter) {
    const Solution solution = solve(system, span, parameter);
    return Answer{
        .values = {{"distance", unit, solution.states[0]}, {"q", Unit::length, solution.states[1]}},
        .gain = solution.gain + 10};
  };
}

}  // namespace

Problem wall(Draw& draw) {
  const Bouncer body(draw);
  return body.with_event(draw.one_in(6) ? "y < s" : random_wall(draw, "((y - s)/L)"));
}

Problem start_on_wall(Draw& draw) {
  Bouncer body(draw);
  body.gap = 0;
  body.speed = draw.one_in(4) ? draw.number(0.1, 1) : 0;
  body.amplitude = draw.number(0.05, 0.3);
  const double error = draw.among({0.0, -1e-17, -1e-16, -1e-15, -5e-15, 1e-16, 5e-15});
  return body.with_event("y < s", "", error);
}

Problem impulse_effects(Draw& draw) {
  const Bouncer body(draw);
  const double share = draw.number(-0.5, 0.5);
  const bool has_equation = draw.one_in(2);
  const Formula u = Formula::state(2);
  const Formula rate = has_equation ? draw.among<Formula>({0, 0 - 0.3 * u, call(Op::cos, tau)}) : 0;
  Problem problem = body.with_event("y < s", fmt::format("; u = u + {}*(v - s')", share));
  problem.initial += ", u = '2*L/T', x = 0";
  problem.equations += "; x' = u";
  if (has_equation) problem.equations += "; u' = L/T^2*" + rate.text({"", "", "(u*T/L)"});

  const double per_impulse = share / (1 + body.restitution);
  System system = body.system();
  system.start.insert(system.start.end(), {2, 0});
  for (const auto mode : {Bouncer::flying, Bouncer::resting}) {
    const bool rests = mode == Bouncer::resting;
    system.rates[mode].push_back(rests ? rate + per_impulse * body.acceleration() : rate);
    system.rates[mode].push_back(u);
  }
  system.events[0].resets.push_back({2, u + share * second});
  system.events[1].resets.push_back({2, u + per_impulse * second});
  problem.answer = [=](Real parameter) {
    const Solution solution = solve(system, body.span, parameter);
    Answer answer = body.answer(solution);
    answer.values.push_back({"u", Unit::speed, solution.states[2]});
    answer.values.push_back({"x", Unit::length, solution.states[3]});
    answer.own_error = 1e-8;  // From the bounces that are left out.
    return answer;
  };
  return problem;
}

Problem shaken_contact(Draw& draw) {
  Bouncer body(draw);
  if (draw.one_in(5)) body.gap = body.speed = 0;
  Problem problem = body.problem();
  problem.rest += fmt::format(
      "mechanism = {{ coordinates = ['y'], velocities = ['v'], lagrangian = '{0}*v^2/2', "
      "forces = {{ y = '{0}*{1}' }} }}\n"
      "contact = [{{ name = 'hit', gap = 'y - s', restitution = {2} }}]\n",
      draw.among({1.0, 3.0, 1e-9, 1e12}), body.force_text(), body.restitution);
  return problem;
}

Problem clamp(Draw& draw) {
  enum Mode : std::size_t { free, held };
  const double limit = draw.among({0.0, 1.0, 0.3, -2.5});
  const double side = draw.sign();
  const double start = draw.among({0.0, 0.1, 0.5, 1.0});
  const double span = draw.level(1, 5);
  const double feedback = draw.number(-0.3, 1.5);
  const Formula drive = random_drive(draw, -draw.number(0.5, 2));
  const Formula rate = draw.among<Formula>(
      {drive, drive - feedback * first, drive - feedback * call(Op::sin, first + 0.4),
       drive * call(Op::exp, 0 - power(first, 2)), drive - power(first, 3), drive - second});
  const System system{
      {start, 0},
      {{rate, first}, {0, 0}},
      {{0 - first, false, {}, {{0, 0}}, free, held}, {rate, false, {}, {{0, 0}}, held, free}},
      start == 0 ? held : free};

  const std::string plain = fmt::format("x {} {}*L", side > 0 ? "<" : ">", limit);
  const std::string guard = draw.one_in(3) ? random_wall(draw, "(d/L)") : plain;
  const std::string reset = draw.one_in(4)
                                ? fmt::format("{}(x, {}*L)", side > 0 ? "max" : "min", limit)
                                : fmt::format("{}*L", limit);
  return {fmt::format("d = {0}*(x - {1}*L); x' = {0}*L/T*{2}; q' = d/T", side, limit,
                      rate.text({"(d/L)", "(q/L)"})),
          fmt::format("x = '({} + {})*L', q = 0", limit, side * start),
          fmt::format("event = [{{ name = 'hold', when = '{}', set = 'x = {}' }}]\n"
                      "outputs.distance = 'd'\n",
                      guard, reset),
          span, distance_and_integral(system, span, Unit::length)};
}

Problem relay(Draw& draw) {
  const double level = draw.among({0.0, 0.0, 0.3, -2.0});
  const double strength = draw.level(0.5, 2);
  const double start = draw.among({1.0, 0.4, 0.05});
  const double span = draw.level(1, 5);
  const Formula drive = random_drive(draw, draw.number(-1.5, 1.5));
  const Formula rate = draw.among<Formula>(
      {drive, drive - first, drive - second, drive * call(Op::cos, first) - 0.5 * second});
  Problem problem{fmt::format("d = x - {}*L; x' = L/T*({} - {}*u); q' = d/T", level,
                              rate.text({"(d/L)", "(q/L)"}), strength),
                  fmt::format("x = '({} + {})*L', q = 0", level, start), "outputs.distance = 'd'\n",
                  span,
                  distance_and_integral(sliding_system(rate, strength, start), span, Unit::length)};
  const int form = draw.below(4);
  if (form == 0) {
    problem.initial += ", u = 1";
    problem.rest +=
        "event = [{ name = 'down', when = 'd < 0', set = 'u = -1' },\n"
        "         { name = 'up', when = 'd > 0', set = 'u = 1' }]\n";
  } else if (form == 1) {
    problem.rest +=
        "mode.a.equations = 'u = 1'\nmode.b.equations = 'u = -1'\n"
        "event = [{ name = 'down', in = 'a', when = 'd < 0', goto = 'b' },\n"
        "         { name = 'up', in = 'b', when = 'd > 0', goto = 'a' }]\n";
  } else {
    problem.equations += draw.among({"; u = sign(d)", "; u = if(d > 0, 1, -1)", "; u = -sign(-3*d)",
                                     "; u = sign(tanh(d/L))", "; u = sign((d/L)^3)",
                                     "; u = 2*floor(atan(d/L)/2) + 1"});
  }
  return problem;
}

Problem dry_friction(Draw& draw) {
  const double friction = draw.level(0.2, 1.5);
  const double start = draw.one_in(3) ? 0 : draw.number(-2, 2);
  const double span = draw.level(1, 6);
  const Formula drive = random_drive(draw, draw.number(-2, 2));
  const Formula force = drive - draw.among({0.0, 1.0, 4.0}) * second;
  const std::string force_text = "L/T^2*" + force.text({"", "(q/L)"});
  Problem problem{"", fmt::format("q = 0, v = '{}*L/T'", start), "outputs.distance = 'v'\n", span,
                  distance_and_integral(sliding_system(force, friction, start), span, Unit::speed)};
  if (draw.one_in(2)) {
    problem.equations = fmt::format("q' = v; v' = {} - {}*L/T^2*sign(v)", force_text, friction);
    return problem;
  }
  problem.rest += fmt::format(
      "mechanism = {{ coordinates = ['q', 'y'], velocities = ['v', 'w'], "
      "lagrangian = '(v^2 + w^2)/2 - L/T^2*y', forces = {{ q = '{}' }} }}\n"
      "contact = [{{ name = 'floor', gap = 'y', restitution = 0.5, friction = {}, slip = 'v' }}]\n",
      force_text, friction);
  return problem;
}

}  // namespace carom::test::generated
