#include "tests/generated/oracle.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>

namespace carom::test::generated {
namespace {

using Kind = Branches::Kind;
/// The last element integrates the margins and the activity, so that steps resolve them too.
using State = std::array<Real, 6>;

constexpr Real step_tolerance = 2e-11;  // Of a whole step. Its halves are 255 times better.
constexpr Real first_step = 5e-4;       // After each crossing.
constexpr Real finest_graze = 1e-5;     // The shortest step in search of a pair of crossings.
constexpr Real overshoot = 1e-16;       // How far a margin is negative at its crossing.
constexpr Real largest_state = 200;
constexpr int most_steps = 1500;
constexpr Real shake = 1e-11;  // The disturbance that measures the gain.
constexpr Real largest_gain = 2000;

bool looking_closely = false;

/// By which steps are shorter than usual.
int closeness() { return looking_closely ? 64 : 1; }

struct Sample {
  Real time = 0;
  State state{};
  std::vector<Branches::Margin> margins{};
  Real watched = 0;
};

bool crossed(const Branches::Margin& margin) { return margin.value + overshoot < 0; }

/// Whether a margin with these values at even spaces could be negative between them.
bool may_dip(Real a, Real b, Real c) {
  const Real bend = std::abs(a - 2 * b + c);
  const bool steady = bend < 0.4 * std::abs(c - a);
  const bool leaving = a < 1e-10 && a <= b && b <= c;
  return std::min({a, b, c}) <= bend && !steady && !leaving;
}

/// One pass from the start to the end. `disturbance` is added to the start, the time and the rates,
/// and taken from the guards.
class Pass {
 public:
  Pass(const System& system, Real parameter, Real longest_step, Real disturbance)
      : system_(system),
        parameter_(parameter),
        longest_step_(longest_step / closeness()),
        disturbance_(disturbance),
        mode_(system.first_mode),
        sides_(system.events.size()) {
    for (std::size_t i = 0; i < system.start.size(); ++i) {
      now_.state.at(i) = system.start[i] + disturbance * weight(i);
    }
    solution_.peak = -HUGE_VALL;
    solution_.trough = HUGE_VALL;
  }

  Solution run(Real span) {
    settle();
    for (int steps = 0; now_.time < span; ++steps) {
      if (steps == most_steps * closeness()) throw Unjudged{"too many steps"};
      try_step(span);
    }
    const auto imminent = [](const auto& m) { return m.kind != Kind::kink && m.value < 1e-6; };
    if (span < calm_until_ || std::ranges::any_of(now_.margins, imminent)) {
      throw Unjudged{"a crossing at the end"};
    }
    solution_.states.assign(now_.state.begin(), now_.state.begin() + system_.start.size());
    return solution_;
  }

 private:
  /// Unequal, so as to break symmetries.
  static Real weight(std::size_t index) { return 1 / (1 + 0.37 * static_cast<double>(index)); }

  [[nodiscard]] bool live(const Event& event) const { return event.in.value_or(mode_) == mode_; }

  /// Leaves the margins in `branches_`, and returns the watched value.
  Real evaluate(const State& state, Real time, State& rates, bool choose = false) {
    const Point point{state, time + disturbance_, parameter_};
    branches_.rewind(choose);
    rates = {};
    for (std::size_t i = 0; i < system_.start.size(); ++i) {
      rates[i] = system_.rates[mode_][i](point, branches_) + disturbance_ * weight(i);
    }
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      const Event& event = system_.events[i];
      sides_[i] = live(event)
                      ? branches_.side(event.guard(point, branches_) - disturbance_, Kind::guard)
                      : 0;
    }
    const Real watched = system_.watched(point, branches_);
    rates.back() = watched + 0.1 * branches_.activity();
    for (std::size_t i = 0; i < branches_.margins().size(); ++i) {
      rates.back() += weight(i + 1) * branches_.margins()[i].value;
    }
    return watched;
  }

  Sample sample(const State& state, Real time, bool choose = false) {
    State rates;
    const Real watched = evaluate(state, time, rates, choose);
    return {time, state, branches_.margins(), watched};
  }

  Sample advance(const Sample& from, Real step) {
    State state = from.state;
    stepper_.do_step([this](const State& x, State& rates, Real t) { evaluate(x, t, rates); }, state,
                     from.time, step);
    return sample(state, from.time + step);
  }

  /// Fehlberg's own estimate of the error is blind to quadratures, so this takes two half steps.
  void try_step(Real span) {
    const Real step = std::min(step_, span - now_.time);
    now_.state.back() = 0;
    const Sample middle = advance(now_, step / 2);
    Sample end = advance(middle, step / 2);
    const State whole = advance(now_, step).state;
    Real error = 1e-9;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const Real allowed = step_tolerance * (1 + std::abs(end.state[i]));
      error = std::max(error, std::abs(whole[i] - end.state[i]) / allowed);
    }
    const Real factor = std::clamp(0.8 * std::pow(static_cast<double>(error), -1.0 / 9), 0.2, 6.0);
    step_ = std::min(step * factor, longest_step_);
    if (error > 1) {
      if (step < 1e-9) throw Unjudged{"a singularity"};
    } else if (!margins_resolved(middle, end)) {
      step_ = step / 2;
    } else {
      if (step == span - now_.time) end.time = span;
      accept(middle, end);
    }
  }

  [[nodiscard]] bool margins_resolved(const Sample& middle, const Sample& end) const {
    const Real step = end.time - now_.time;
    for (std::size_t i = 0; i < end.margins.size(); ++i) {
      const auto [a, kind] = now_.margins[i];
      const Real b = middle.margins[i].value;
      const Real c = end.margins[i].value;
      const Real largest = std::max({std::abs(a), std::abs(b), std::abs(c)});
      if (kind == Kind::kink && largest < 1e-12) continue;
      if (kind != Kind::kink && largest < 1e-7 && step > 0.01) throw Unjudged{"a graze"};
      if (crossed(middle.margins[i]) || crossed(end.margins[i]) || !may_dip(a, b, c)) continue;
      if (step > finest_graze) return false;
      if (kind != Kind::kink) throw Unjudged{"a graze"};
    }
    return true;
  }

  void accept(const Sample& middle, const Sample& end) {
    const bool early = std::ranges::any_of(middle.margins, crossed);
    if (!early && std::ranges::none_of(end.margins, crossed)) return move_to(middle, end);
    const Sample crossing = early ? locate(now_, middle) : locate(middle, end);
    const Real length = crossing.time - now_.time;
    stalls_ = length < 1e-7 ? stalls_ + 1 : 0;
    if (stalls_ > 6) throw Unjudged{"chatter"};
    move_to(advance(now_, length / 2), crossing);
    settle();
  }

  /// The point just past the first crossing between the two.
  Sample locate(const Sample& before, const Sample& after) {
    const auto lowest = [&](const Sample& at) {
      Real result = HUGE_VALL;
      for (std::size_t i = 0; i < at.margins.size(); ++i) {
        if (crossed(after.margins[i])) result = std::min(result, at.margins[i].value + overshoot);
      }
      return result;
    };
    if (lowest(before) <= 0) throw Unjudged{"a graze"};
    Sample past = after;
    const auto probe = [&](Real step) {
      const Sample at = advance(before, step);
      const Real margin = lowest(at);
      // Any point this close will do.
      const bool found = std::abs(margin) < overshoot / 2;
      if (found || margin < 0) past = at;
      return found ? 0 : margin;
    };
    std::uintmax_t iterations = 100;
    boost::math::tools::toms748_solve(
        probe, Real{0}, after.time - before.time, lowest(before), lowest(after),
        [](Real low, Real high) { return high - low < 1e-15; }, iterations);
    return past;
  }

  void move_to(const Sample& middle, const Sample& end) {
    solution_.peak = highest(1, solution_.peak, middle, end);
    solution_.trough = -highest(-1, -solution_.trough, middle, end);
    now_ = end;
    for (std::size_t i = 0; i < system_.start.size(); ++i) {
      if (std::abs(now_.state[i]) > largest_state) throw Unjudged{"a blow-up"};
      solution_.gain = std::max(solution_.gain, std::abs(now_.state[i]));
    }
  }

  /// The greater of `record` and the highest value of `sign` times the watched formula in a step.
  Real highest(Real sign, Real record, const Sample& middle, const Sample& end) {
    const Real a = sign * now_.watched;
    const Real b = sign * middle.watched;
    const Real c = sign * end.watched;
    const Real top = std::max({a, b, c});
    const Real bend = std::abs(a - 2 * b + c);
    record = std::max(record, top);
    const bool steady = bend < 0.1 * std::abs(c - a);
    if (steady || bend < 1e-13 || top + bend < record) return record;
    std::uintmax_t iterations = 40;
    const Real length = end.time - now_.time;
    const auto depth = [&](Real part) { return -sign * advance(now_, part * length).watched; };
    return std::max(
        record,
        -boost::math::tools::brent_find_minima(depth, Real{0}, Real{1}, 22, iterations).second);
  }

  /// Chooses all sides anew, and fires the events that are due, until none is.
  void settle() {
    step_ = first_step / closeness();
    for (int round = 0;; ++round) {
      const std::vector<Real> before = sides_;
      now_ = sample(now_.state, now_.time, true);
      std::optional<std::size_t> due;
      for (std::size_t i = 0; i < sides_.size(); ++i) {
        if (is_met_at_jump_alone(i, before[i])) throw Unjudged{"a guard at a jump"};
        if (!fires(i, before[i])) continue;
        if (due) throw Unjudged{"a tie"};
        due = i;
      }
      if (!due) return;
      if (round == 4) throw Unjudged{"a cascade"};
      if (round == 0 && now_.time < calm_until_) throw Unjudged{"events in close succession"};
      if (round > 0 || now_.time == 0) solution_.fleeting = true;
      const State unreset = now_.state;
      fire(*due);
      if (round > 0) check_cascade(*due, unreset, round);
      check_leaves(system_.events[*due]);
      const Formula& guard = system_.events[*due].guard;
      const Real moved = std::abs(value_of(guard, now_.state) - value_of(guard, unreset));
      if (system_.events[*due].either_way && moved > 1e-13 && moved < 1e-7)
        throw Unjudged{"events in close succession"};
    }
  }

  /// The rules leave open whether a later reset of the instant fires a guard that it throws off its
  /// surface, or its own `==` guard that it throws back. And a mode that lasts no time may turn a
  /// guard back on its surface, so that it crosses twice, which this pass does not see.
  void check_cascade(std::size_t fired, const State& unreset, int round) const {
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      const Event& event = system_.events[i];
      const Real before = value_of(event.guard, unreset);
      const Real after = value_of(event.guard, now_.state);
      const bool thrown_off = std::abs(before) < 1e-9 && std::abs(after) > 1e-9;
      const bool thrown_back = i == fired && event.either_way && before * after < 0;
      const bool turned =
          round > 1 && system_.events[fired].go_to && !event.go_to && std::abs(after) < 1e-9;
      if (live(event) && (thrown_off || thrown_back || turned)) throw Unjudged{"a cascade"};
    }
  }

  /// A reset that leaves no speed starts a rest, which only the families with a mode for it can
  /// judge.
  void check_leaves(const Event& event) {
    constexpr Real wait = 1e-9;
    const Real before = value_of(event.guard, now_.state);
    if (event.go_to || event.resets.empty() || std::abs(before) > 1e-9) return;
    Branches free;
    State later = now_.state;
    for (std::size_t i = 0; i < system_.start.size(); ++i) {
      free.rewind(true);
      later.at(i) += wait * system_.rates[mode_][i]({now_.state, now_.time, parameter_}, free);
    }
    free.rewind(true);
    const Real speed = (event.guard({later, now_.time + wait, parameter_}, free) - before) / wait;
    if (std::abs(speed) < 1e-6) throw Unjudged{"a rest"};
  }

  /// Such guards have a family of their own.
  [[nodiscard]] bool is_met_at_jump_alone(std::size_t index, Real side_before) const {
    if (side_before == 0 || sides_[index] != side_before) return false;
    Branches at_jump;
    at_jump.on_threshold = true;
    return system_.events[index].guard({now_.state, now_.time, parameter_}, at_jump) * side_before <
           -1e-9;
  }

  /// A side is 0 while its event is not live.
  [[nodiscard]] bool fires(std::size_t index, Real side_before) const {
    const Event& event = system_.events[index];
    if (sides_[index] == 0 || sides_[index] == side_before) return false;
    if (side_before == 0 && !event.go_to) return false;
    if (sides_[index] < 0 && !event.either_way) return false;
    if (event.either_way && just_fired(index)) {
      if (solution_.firings.back().event != index &&
          std::abs(value_of(event.guard, now_.state)) > 1e-9) {
        throw Unjudged{"a cascade"};
      }
      return false;  // Its own reset has turned it back.
    }
    if (!event.condition) return true;
    const Real condition = value_of(*event.condition, now_.state);
    if (std::abs(condition) < 1e-6) throw Unjudged{"a condition on the edge"};
    return condition > 0;
  }

  [[nodiscard]] bool just_fired(std::size_t index) const {
    return std::ranges::any_of(solution_.firings, [&](const Firing& firing) {
      return firing.event == index && now_.time - firing.time < 1e-9;
    });
  }

  [[nodiscard]] Real value_of(const Formula& formula, const State& state) const {
    Branches free;
    return formula({state, now_.time, parameter_}, free);
  }

  void fire(std::size_t index) {
    const Event& event = system_.events[index];
    const auto is_recent = [&](const Firing& firing) {
      return firing.event == index && now_.time - firing.time < 4 * first_step;
    };
    // A shorter bounce would look like a reset that turns its own guard back.
    if ((event.either_way || !event.condition || looking_closely) && !event.go_to &&
        std::ranges::any_of(solution_.firings, is_recent))
      throw Unjudged{"events in close succession"};
    State after = now_.state;
    for (const auto& [state, value] : event.resets) after.at(state) = value_of(value, now_.state);
    now_.state = after;
    mode_ = event.go_to.value_or(mode_);
    calm_until_ = std::max(calm_until_, now_.time + event.calm);
    solution_.firings.push_back({index, now_.time});
  }

  const System& system_;
  Real parameter_, longest_step_, disturbance_;
  std::size_t mode_;
  std::vector<Real> sides_;
  boost::numeric::odeint::runge_kutta_fehlberg78<State, Real> stepper_;
  Branches branches_;
  Sample now_;
  Real step_ = first_step;
  Real calm_until_ = 0;
  int stalls_ = 0;
  Solution solution_;
};

}  // namespace

CloseLook::CloseLook() { looking_closely = true; }
CloseLook::~CloseLook() { looking_closely = false; }

Solution solve(const System& system, Real span, Real parameter) {
  // The second pass has other steps too, so that it does not repeat a slip of the first.
  Solution solution = Pass(system, parameter, 0.2, 0).run(span);
  const Solution shaken = Pass(system, parameter, 0.29, shake).run(span);
  if (!std::ranges::equal(solution.firings, shaken.firings, {}, &Firing::event, &Firing::event)) {
    throw Unjudged{"ill-conditioned"};
  }
  Real change =
      std::max(std::abs(solution.peak - shaken.peak), std::abs(solution.trough - shaken.trough));
  for (std::size_t i = 0; i < solution.states.size(); ++i) {
    change = std::max(change, std::abs(solution.states[i] - shaken.states[i]));
  }
  for (std::size_t i = 0; i < solution.firings.size(); ++i) {
    change = std::max(change, std::abs(solution.firings[i].time - shaken.firings[i].time));
  }
  solution.gain += change / shake + std::max(solution.peak, -solution.trough);
  if (solution.gain > largest_gain) throw Unjudged{"ill-conditioned"};
  return solution;
}

}  // namespace carom::test::generated
