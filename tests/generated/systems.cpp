// Systems of random formulas, which the model file and the oracle state alike.
#include <numbers>

#include <fmt/format.h>

#include "tests/generated/families.hpp"
#include "tests/generated/oracle.hpp"
#include "tests/generated/random_formulas.hpp"

namespace carom::test::generated {
namespace {

const Formula tau = Formula::time();
const Formula p = Formula::parameter();
constexpr std::array names{"x", "y", "z"};

/// Keeps the model's text and the oracle's system in step.
class Builder {
 public:
  Builder(Draw& draw, int size) : draw_(draw), span_(draw.level(1, 3.5)) {
    for (int i = 0; i < size; ++i) {
      scaled_.push_back(fmt::format("({}/L)", names.at(i)));
      states.push_back(Formula::state(i));
    }
    leaves = states;
    leaves.push_back(tau);
  }

  /// At zero, symmetric, or anywhere.
  void draw_start() {
    const int kind = draw_.below(4);
    const double common = draw_.among({1.0, 0.5, -1.0});
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (kind == 0) start.push_back(0);
      if (kind == 1) start.push_back(common * draw_.whole(-1, 1));
      if (kind > 1) start.push_back(draw_.number(-1.5, 1.5));
    }
  }

  void add_random_mode(Texture texture, int depth) {
    std::vector<Formula>& mode = rates.emplace_back();
    for (std::size_t i = 0; i < states.size(); ++i) {
      const Formula term =
          random_formula(draw_, leaves, i == 0 ? texture : or_smooth(texture), depth);
      mode.push_back((i == 0 ? p : draw_.sign()) * term);
      if (draw_.one_in(2))
        mode.back() = mode.back() - draw_.among({states[i], draw_.among(states)});
    }
  }

  Texture or_smooth(Texture texture) { return draw_.one_in(2) ? texture : Texture::smooth; }

  /// Compares `formula` with a random level.
  void add_event(const Formula& formula, const Event& event) {
    const double level = draw_.level(-0.4, 1);
    add_event(formula, draw_.one_in(2), level, event);
  }

  void add_event(const Formula& formula, bool above, double level, Event event) {
    event.guard = above ? formula - level : level - formula;
    const char* relation = event.either_way ? "==" : above ? ">" : "<";
    add(fmt::format("when = '{} {} {}'", text(formula), relation, level), event);
  }

  void add_timed_event(Event event) {
    const double time = draw_.level(0.3, 1.5);
    event.either_way = draw_.one_in(2);
    if (!event.either_way) {
      event.guard = tau - time;
      return add(fmt::format("at = 't0 + {}*T'", time), event);
    }
    event.guard = call(Op::sin, std::numbers::pi / time * Formula(Op::max, {tau, time / 2}));
    add(fmt::format("every = '{}*T'", time), event);
  }

  /// Adds some of an integral, extremes, and a guard with no action.
  void observe(const std::function<Formula()>& next_formula) {
    if (draw_.one_in(3)) integrand_ = next_formula();
    if (draw_.one_in(3)) watched_ = next_formula();
    if (draw_.one_in(3)) add_event(next_formula(), {});
  }

  [[nodiscard]] Problem finish() const {
    Problem problem{"", "", fmt::format("event = [\n{}]\n", events_text_), span_, {}};
    System system{{start.begin(), start.end()}, rates, events_};
    for (std::size_t i = 0; i < states.size(); ++i) {
      problem.initial += fmt::format("{}{} = '{}*L'", i == 0 ? "" : ", ", names.at(i), start[i]);
    }
    if (rates.size() == 1) problem.equations = equations(0);
    for (std::size_t mode = 0; rates.size() > 1 && mode < rates.size(); ++mode) {
      problem.rest += fmt::format("mode.m{}.equations = \"{}\"\n", mode, equations(mode));
    }
    if (integrand_) {
      problem.rest += fmt::format("outputs.area = 'integral({})/T'\n", text(*integrand_));
      system.start.push_back(0);
      for (std::vector<Formula>& mode : system.rates) mode.push_back(*integrand_);
    }
    if (watched_) {
      problem.rest +=
          fmt::format("outputs.high = 'peak({0})'\noutputs.low = 'trough({0})'\n", text(*watched_));
      system.watched = *watched_;
    }
    problem.answer = [system, span = span_, size = states.size(),
                      watched = watched_.has_value()](Real parameter) {
      return answer_of(solve(system, span, parameter), size, watched);
    };
    return problem;
  }

  std::vector<Formula> states, leaves;
  std::vector<double> start;
  std::vector<std::vector<Formula>> rates;

 private:
  static Answer answer_of(const Solution& solution, std::size_t size, bool watched) {
    Answer answer{.gain = solution.gain};
    for (std::size_t i = 0; i < solution.states.size(); ++i) {
      answer.values.push_back(i < size ? Expected{names.at(i), Unit::length, solution.states[i]}
                                       : Expected{"area", Unit::one, solution.states[i]});
    }
    if (watched && !solution.fleeting) {
      answer.values.push_back({"high", Unit::one, solution.peak});
      answer.values.push_back({"low", Unit::one, solution.trough});
    }
    answer.values.push_back({"events", Unit::count, static_cast<Real>(solution.firings.size())});
    for (const Firing& firing : solution.firings) answer.event_times.push_back(firing.time);
    return answer;
  }

  [[nodiscard]] std::string text(const Formula& formula) const { return formula.text(scaled_); }

  [[nodiscard]] std::string equations(std::size_t mode) const {
    std::string result;
    for (std::size_t i = 0; i < states.size(); ++i) {
      result +=
          fmt::format("{}{}' = L/T*{}", i == 0 ? "" : "; ", names.at(i), text(rates[mode][i]));
    }
    return result;
  }

  void add(std::string keys, const Event& event) {
    if (event.condition) keys += fmt::format(", if = '{} > 0'", text(*event.condition));
    std::string set;
    for (const auto& [state, value] : event.resets) {
      set += fmt::format("{}{} = L*{}", set.empty() ? "" : "; ", names.at(state), text(value));
    }
    if (!set.empty()) keys += fmt::format(", set = '{}'", set);
    if (event.in) keys += fmt::format(", in = 'm{}'", *event.in);
    if (event.go_to) keys += fmt::format(", goto = 'm{}'", *event.go_to);
    events_text_ += fmt::format("  {{ name = 'e{}', {} }},\n", events_.size(), keys);
    events_.push_back(event);
  }

  Draw& draw_;
  double span_;
  std::vector<std::string> scaled_;
  std::vector<Event> events_;
  std::string events_text_;
  std::optional<Formula> integrand_, watched_;
};

Problem random_system(Draw& draw, Texture texture) {
  Builder model(draw, draw.whole(1, 3));
  model.draw_start();
  model.add_random_mode(model.or_smooth(texture), model.states.size() == 1 ? 3 : 2);
  model.observe([&] { return random_formula(draw, model.leaves, texture, 2); });
  if (texture != Texture::smooth) {
    model.rates[0][0] = model.rates[0][0] + random_formula(draw, model.leaves, texture, 1);
  }
  return model.finish();
}

/// Each either sets a state to a round number, where series have gaps, or moves it.
std::vector<Reset> random_resets(Draw& draw, const Builder& model) {
  std::vector<Reset> resets;
  for (std::size_t i = 0; i < model.states.size(); ++i) {
    if (draw.one_in(2)) continue;
    const double shift = draw.level(-1, 1);
    const Formula other = draw.among(model.leaves);
    resets.push_back(
        {i, draw.among<Formula>({0, 1, model.states[i] + shift,
                                 shift * call(Op::cos, other) - 0.5 * model.states[i]})});
  }
  return resets;
}

}  // namespace

Problem smooth_system(Draw& draw) { return random_system(draw, Texture::smooth); }

Problem kinked_system(Draw& draw) {
  return random_system(draw, draw.among({Texture::kinks, Texture::jumps}));
}

// Few terms, so that nothing else in the model keeps the steps short.
Problem flat_start(Draw& draw) {
  const int shape = draw.below(5);
  Builder model(draw, shape < 3 ? 1 : 2);
  const Formula x = model.states[0];
  const auto awkward = [&]() -> Formula {
    const Formula leaf = draw.among(model.leaves);
    const Formula later = leaf - draw.number(0.1, 2);
    switch (draw.below(6)) {
      case 0:
        return sharp_function(draw, later);
      case 1:
        return flat_function(draw, 3 * call(Op::abs, later));
      case 2:
        return flat_function(draw, {Op::max, {0, later}});
      default:
        return flat_function(draw, draw.among({1.0, 1.0, 0.4, 2.0}) * leaf);
    }
  };
  const int odd = draw.among({3, 3, 5, 7, 11, 21});
  model.start.assign(model.states.size(), 0);
  if (shape == 0) model.rates = {{p}};
  if (shape == 1) model.rates = {{p * awkward()}};
  if (shape == 2) model.rates = {{p - (draw.one_in(2) ? power(x, draw.whole(2, 24)) : awkward())}};
  if (shape == 3) {
    model.rates = {{model.states[1], 0 - p * power(x, odd)}};
    model.start[1] = draw.sign();
  }
  if (shape == 4) model.rates = {{p, awkward()}};
  model.observe(awkward);
  if (shape == 0) model.observe(awkward);
  if (draw.one_in(5)) model.add_timed_event({.guard = 0, .resets = {{0, 0}}});
  return model.finish();
}

Problem resets_and_modes(Draw& draw) {
  Builder model(draw, draw.whole(1, 3));
  model.draw_start();
  const std::size_t modes = draw.among({1, 1, 2, 3});
  const Texture texture = draw.among({Texture::smooth, Texture::smooth, Texture::kinks});
  for (std::size_t mode = 0; mode < modes; ++mode) model.add_random_mode(texture, 1);
  const auto guard = [&]() -> Formula {
    const Formula state = draw.among(model.states);
    const Formula wave = call(Op::sin, draw.number(1, 5) * tau);
    if (draw.one_in(3)) return random_formula(draw, model.leaves, texture, 2);
    return draw.among({state, wave, state * wave, wave + 0.5 * state});
  };
  // The first two modes end on either side of a band, so the guards are never all true at once.
  const Formula band = guard();
  const double top = draw.level(-0.2, 0.8);
  for (std::size_t mode = 0; modes > 1 && mode < modes; ++mode) {
    Event event{.guard = 0, .in = mode, .go_to = (mode + 1) % modes};
    if (draw.one_in(2)) event.resets = random_resets(draw, model);
    if (mode == 0) model.add_event(band, true, top, event);
    if (mode == 1) model.add_event(band, false, top - draw.level(0.1, 0.5), event);
    if (mode == 2) model.add_event(guard(), event);
  }
  for (int count = draw.whole(modes == 1 ? 1 : 0, 2); count > 0; --count) {
    Event event{.guard = 0, .either_way = draw.one_in(4), .resets = random_resets(draw, model)};
    if (draw.one_in(4)) {
      const Formula leaf = draw.among(model.leaves);
      event.condition = leaf - draw.level(-0.5, 1);
    }
    if (draw.one_in(4)) {
      model.add_timed_event(event);
    } else {
      model.add_event(guard(), event);
    }
  }
  if (draw.one_in(2)) model.observe([&] { return random_formula(draw, model.leaves, texture, 1); });
  return model.finish();
}

}  // namespace carom::test::generated
