// Mechanisms with no known motion, and what must hold for them all the same.
#include <fmt/format.h>

#include "tests/generated/families.hpp"

namespace carom::test::generated {
namespace {

struct Contact {
  std::string gap;
  std::string slip;  ///< Empty for none.
};

/// The energies are in units of (L/T)^2.
struct Mechanism {
  std::string names, kinetic, potential, initial;
  std::vector<Contact> contacts;
};

Mechanism rod(Draw& draw) {
  const double angle = draw.one_in(4) ? 0 : draw.number(-1.5, 1.5);
  const double spin = draw.one_in(2) ? 0 : draw.number(-2, 2);
  return {"coordinates = ['x', 'y', 'a'], velocities = ['u', 'v', 'w']",
          "((u^2 + v^2)*(T/L)^2 + (w*T)^2/3)/2",
          "5*y/L",
          fmt::format("y = '1.5*p*L', a = {}, w = '{}/T', u = '{}*L/T'", angle, spin,
                      draw.number(-1, 1)),
          {{"y - L*sin(a)", "u + L*w*sin(a)"}, {"y + L*sin(a)", "u - L*w*sin(a)"}}};
}

Mechanism ball_in_bowl(Draw& draw) {
  const double x = draw.number(-0.6, 0.6);
  return {"coordinates = ['x', 'y'], velocities = ['u', 'v']",
          "(u^2 + v^2)*(T/L)^2/2",
          "5*y/L",
          fmt::format("x = '{}*L', y = '0.2*L', u = '{}*p*L/T'", x, draw.number(-3, 3)),
          {{"(L^2 - x^2 - y^2)/(2*L)", "(x*v - y*u)/L"}}};
}

Mechanism ball_in_groove(Draw& draw) {
  const double angle = draw.number(0.3, 1);
  const auto face = [](double a) -> Contact {
    return {fmt::format("y*cos({0}) - x*sin({0})", a), fmt::format("u*cos({0}) + v*sin({0})", a)};
  };
  return {"coordinates = ['x', 'y'], velocities = ['u', 'v']",
          "(u^2 + v^2)*(T/L)^2/2",
          "5*y/L",
          fmt::format("x = '{}*L', y = 'p*L'", draw.one_in(4) ? 0 : draw.number(-0.4, 0.4)),
          {face(angle), face(-angle)}};
}

Mechanism stack(Draw& draw) {
  const double mass = draw.among({1.0, 0.3, 2.0});
  return {"coordinates = ['x', 'y'], velocities = ['u', 'v']",
          fmt::format("(u^2 + {}*v^2)*(T/L)^2/2", mass),
          fmt::format("5*(x + {}*y)/L", mass),
          fmt::format("x = '0.5*p*L', y = '(0.5*p + {})*L'", draw.among({0.0, 0.1, 0.7})),
          {{"x", ""}, {"y - x", ""}}};
}

Mechanism double_pendulum(Draw& draw) {
  const double upper = draw.number(0.3, 1.2);
  return {"coordinates = ['a', 'b'], velocities = ['u', 'v']",
          "(u^2 + v^2/2 + u*v*cos(a - b))*T^2",
          "-6*cos(a) - 3*cos(b)",
          fmt::format("a = '{}*p', b = {}", upper, draw.number(0, 1.5)),
          {{"L*(sin(a) + sin(b))", ""}}};
}

}  // namespace

// No gap turns negative, and the energy never rises. With no losses it does not fall either.
Problem passive_mechanism(Draw& draw) {
  const Mechanism body =
      draw.among({rod, ball_in_bowl, ball_in_groove, stack, double_pendulum})(draw);
  const double restitution = draw.among({0.0, 0.3, 0.5, 1.0});
  const double friction = restitution == 1 || draw.one_in(2) ? 0 : draw.number(0.05, 0.6);
  const double span = draw.level(1, 3);
  // `sunk` is the lowest energy at any tick so far, and `rise` the most by which one exceeded it.
  std::string rest = fmt::format(
      "mechanism = {{ {}, lagrangian = '(L/T)^2*({} - ({}))' }}\n"
      "event = [{{ name = 'tick', every = '0.23*T', "
      "set = 'rise = max(rise, total - sunk); sunk = min(sunk, total)' }}]\n"
      "outputs.spread = 'peak(total) - trough(total)'\n"
      "outputs.gained = 'max(rise, total - sunk)'\ncontact = [\n",
      body.names, body.kinetic, body.potential);
  Answer answer{.values = {{"gained", Unit::one, 0, Relation::at_most}}, .gain = 100};
  if (restitution == 1) answer.values.push_back({"spread", Unit::one, 0});
  std::string outputs;
  for (std::size_t i = 0; i < body.contacts.size(); ++i) {
    const auto& [gap, slip] = body.contacts[i];
    const bool rough = friction > 0 && !slip.empty();
    rest +=
        fmt::format("  {{ name = 'c{}', gap = '{}', restitution = {}{} }},\n", i, gap, restitution,
                    rough ? fmt::format(", friction = {}, slip = '{}'", friction, slip) : "");
    outputs += fmt::format("outputs.lowest{} = 'trough({})'\n", i, gap);
    answer.values.push_back({fmt::format("lowest{}", i), Unit::length, 0, Relation::at_least});
  }
  return {fmt::format("total = {} + {}", body.kinetic, body.potential),
          body.initial + ", rise = 0, sunk = 1000", rest + "]\n" + outputs, span,
          [answer](Real) { return answer; }};
}

Problem closing_gap(Draw& draw) {
  const double start = draw.number(0.1, 0.7);
  const double speed = draw.number(0.5, 2);
  const char* width = draw.among({"1 - tau", "1 - tau^2", "cos(tau)"});
  return {"", fmt::format("x = '{}*L', v = '{}*p*L/T'", start, speed),
          fmt::format(
              "mechanism = {{ coordinates = ['x'], velocities = ['v'], lagrangian = 'v^2/2' }}\n"
              "contact = [{{ name = 'anvil', gap = 'x' }}, "
              "{{ name = 'piston', gap = 'L*({}) - x' }}]\n",
              width),
          2, [](Real) {
            return Answer{.failure = {"anvil", "piston"}};
          }};
}

}  // namespace carom::test::generated
