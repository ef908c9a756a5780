// The kinds of model that are drawn. To add one, write its function and list it in `families`.
//
// A model file may use its units of length and time `L` and `T`, its start time `t0`, and a
// parameter `p` from 0.75 to 1.25. It defines `tau`, the time since the start in units of `T`. All
// numbers on the judge's side are in these units.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/generated/draw.hpp"
#include "tests/generated/formula.hpp"

namespace carom::test::generated {

enum class Unit { count, one, length, speed };
enum class Relation { equal, at_least, at_most };

struct Expected {
  std::string column;
  Unit unit;
  Real value;
  Relation relation = Relation::equal;
};

struct Answer {
  std::vector<Expected> values{};
  std::vector<Real> event_times{};  ///< Of the first events, without rows such as `NAME:rest`.
  Real gain = 10;                   ///< What an error of one in the motion can do to these.
  Real own_error = 0;
  std::vector<std::string> failure{};  ///< If it has words, the run must fail and say them.
};

struct Problem {
  std::string equations;
  std::string initial;  ///< The inside of a TOML table.
  std::string rest;     ///< Further lines of TOML, with no table headers.
  double span;
  std::function<Answer(Real p)> answer;  ///< Throws Unjudged.
};

// systems.cpp: random formulas, against the oracle.
Problem smooth_system(Draw& draw);
Problem flat_start(Draw& draw);
Problem kinked_system(Draw& draw);
Problem resets_and_modes(Draw& draw);

// surfaces.cpp: rest and sliding, against the oracle with a mode for each.
Problem wall(Draw& draw);
Problem start_on_wall(Draw& draw);
Problem impulse_effects(Draw& draw);
Problem shaken_contact(Draw& draw);
Problem clamp(Draw& draw);
Problem relay(Draw& draw);
Problem dry_friction(Draw& draw);

// closed_forms.cpp
Problem rocking_block(Draw& draw);
Problem twisting_relay(Draw& draw);
Problem guard_at_jump(Draw& draw);
Problem skidding_ball(Draw& draw);
Problem crowd(Draw& draw);

// invariants.cpp
Problem passive_mechanism(Draw& draw);
Problem closing_gap(Draw& draw);

struct Family {
  std::string_view name;
  Problem (*draw)(Draw&);
  int weight;
};

inline constexpr auto families = std::to_array<Family>({
    {"smooth", smooth_system, 140},
    {"flat", flat_start, 180},
    {"kinks", kinked_system, 130},
    {"resets", resets_and_modes, 130},
    {"wall", wall, 70},
    {"start-on-wall", start_on_wall, 30},
    {"impulse", impulse_effects, 30},
    {"contact", shaken_contact, 30},
    {"clamp", clamp, 50},
    {"relay", relay, 50},
    {"friction", dry_friction, 25},
    {"rocking", rocking_block, 25},
    {"twisting", twisting_relay, 20},
    {"jump", guard_at_jump, 30},
    {"skid", skidding_ball, 25},
    {"crowd", crowd, 10},
    {"mechanism", passive_mechanism, 24},
    {"closing-gap", closing_gap, 1},
});

}  // namespace carom::test::generated
