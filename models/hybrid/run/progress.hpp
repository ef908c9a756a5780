// Keeps a run from going on for ever in silence. It looks at counts alone, never at a real clock,
// so its verdicts are the same on every machine.
#pragma once

#include <fmt/ranges.h>

#include "models/hybrid/integrate/stepper.hpp"
#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

template <class Real>
class ProgressReview {
 public:
  explicit ProgressReview(Context<Real>& context) : context_(context) {}

  void start() {
    context_.pace = Pace(first_window);
    context_.reviewed = context_.clock;
    context_.next_review = first_window;
  }

  /// Call with each planned step. A run that `is_bounded` by its rows may go on as it likes. Throws
  /// RunFailure.
  void review(const Stepper<Real>& stepper, bool is_bounded) {
    if (context_.coarseness > 0 && context_.coarse_until < context_.clock)
      context_.coarseness = 0.0;
    if (context_.steps < context_.next_review) return;
    Pace& pace = context_.pace;
    const Time<Real> since = std::exchange(context_.reviewed, context_.clock);
    const double window = pace.window();
    const double work = window + static_cast<double>(context_.steps - context_.next_review);
    const bool gives_rows = context_.steps_at_row > context_.steps - window;
    pace.add(static_cast<double>(context_.clock - since));
    const Real mean_step(pace.mean_step());
    const double steps_left =
        pace.piles_up() && pace.steps() >= 64 * first_window && !(is_bounded && gives_rows)
            ? pace.steps_for(static_cast<double>(context_.appointment - context_.clock))
            : 0;
    context_.crawl =
        mean_step < tolerance::clear * context_.rounding() ? context_.crawl + window : 0;
    const bool is_fine = mean_step < context_.longest_step * tolerance::finest_flight;
    const Real steps_to_end = (context_.end - context_.clock) / mean_step;
    const bool has_rested = std::exchange(context_.pile_ups, 0) > 0;
    if (has_rested && is_fine && events_since(since).size() > 1) {
      // Each bounce of one body has the pile-ups of others within it.
      context_.nested_work += work;
      if (context_.nested_work > 24 * first_window && steps_to_end > 1024 * first_window)
        coarsen(larger<Real>(mean_step, 2 * context_.coarseness));
      pace.restart();
    } else if (!has_rested && mean_step < context_.coarseness) {
      fail(since);
    } else if (steps_left > most_steps || context_.crawl >= 32 * first_window) {
      // The motion can only be cut short if by the end nothing would be left of it.
      const Real left(steps_left > 0 ? 1 / steps_left : 0);
      if (!is_fine || left * sqrt(left) > epsilon<Real>()) fail(since);
      coarsen(larger<Real>(4 * mean_step, context_.rounding()));
    }
    context_.next_review = context_.steps + pace.window();
    if (context_.steps >= 16 * first_window) explain(stepper, steps_to_end);
  }

 private:
  // A verdict takes 64 such windows, which is a fraction of a second.
  static constexpr double first_window = std::is_same_v<Real, double> ? 4096 : 256;
  static constexpr double most_steps = 0x1p27;  // That a pile-up may still take: about a minute.

  void explain(const Stepper<Real>& stepper, const Real& steps_to_end) const {
    const auto variable = steps_to_end > 1e6 ? stepper.stiff_variable() : std::nullopt;
    if (variable) {
      context_.remark(fmt::format(
          "the model is stiff: the equation of {} keeps the steps short while little changes, so "
          "the run is slow",
          context_.name_of(*variable)));
    } else if (steps_to_end > 1e10 && is_finite(steps_to_end) &&
               context_.steps >= 1024 * first_window) {
      context_.remark("at its present pace, the run needs over 1e10 steps more");
    }
  }

  void coarsen(const Real& flight) {
    context_.coarseness =
        smaller<Real>(flight, context_.longest_step * tolerance::finest_flight * 16);
    context_.coarse_until = context_.clock + context_.longest_step;
    context_.pace.restart();
  }

  // Those that have fired since then.
  [[nodiscard]] std::vector<std::string> events_since(const Time<Real>& since) const {
    std::vector<std::string> names;
    for (std::size_t event = 0; event < context_.events.size(); ++event) {
      if (context_.elapsed() - context_.histories[event].last <= context_.clock - since)
        names.push_back(context_.part.events[event].name);
    }
    return names;
  }

  [[noreturn]] void fail(const Time<Real>& since) const {
    const std::vector<std::string> names = events_since(since);
    if (names.empty())
      context_.fail("kinks or swings come ever faster, and no motion continues them");
    context_.fail(fmt::format(
        "events come ever faster, and no motion continues them: {}; --max-events follows them "
        "further",
        fmt::join(names, ", ")));
  }

  Context<Real>& context_;
};

}  // namespace carom::hybrid
