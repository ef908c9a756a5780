// Solves a hybrid system with Odeint in long double, and says how far to trust the solution. It
// expects states and times of order one. It knows nothing of rest or sliding: a family that needs
// them states them as modes.
#pragma once

#include <optional>
#include <vector>

#include "tests/generated/formula.hpp"

namespace carom::test::generated {

struct Reset {
  std::size_t state;
  Formula value;
};

struct Event {
  Formula guard;  ///< Fires as this turns positive.
  bool either_way = false;
  std::optional<Formula> condition{};  ///< Must be positive.
  std::vector<Reset> resets{};
  std::optional<std::size_t> in{};
  std::optional<std::size_t> go_to{};
  Real calm = 1e-5;  ///< There is no verdict if another event, or the end, comes sooner than this.
};

struct System {
  std::vector<Real> start;                  ///< At most five states.
  std::vector<std::vector<Formula>> rates;  ///< By mode, and then by state.
  std::vector<Event> events{};
  std::size_t first_mode = 0;
  Formula watched{};  ///< For `peak` and `trough`.
};

struct Firing {
  std::size_t event;
  Real time;
};

struct Solution {
  std::vector<Real> states;
  std::vector<Firing> firings;
  Real peak = 0, trough = 0;
  bool fleeting = false;  ///< Some state lasted for no time, so the extremes are open to debate.
  Real gain = 1;          ///< What an error of one in the motion can do to these numbers.
};

/// While one lives, solve() takes far shorter steps. They find the shallow dips and quick returns
/// that its usual ones can pass over.
class CloseLook {
 public:
  CloseLook();
  CloseLook(const CloseLook&) = delete;
  CloseLook& operator=(const CloseLook&) = delete;
  ~CloseLook();
};

/// From the time 0 to `span`. Throws Unjudged.
Solution solve(const System& system, Real span, Real parameter);

}  // namespace carom::test::generated
