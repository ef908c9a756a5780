#include "models/hybrid/lanes/lanes.hpp"

#include "models/hybrid/events/fast_instant.hpp"
#include "models/hybrid/integrate/stepper.hpp"
#include "models/hybrid/integrate/taylor_step.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/hybrid/lanes/lanes.cpp"
#include <hwy/foreach_target.h>

#include "kernel/numeric/batch_functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

#if HWY_TARGET == HWY_STATIC_TARGET && HWY_TARGET > HWY_NEON

std::size_t width(const Regime& /*regime*/) { return 1; }
std::unique_ptr<Lanes> make(const Part& /*part*/, const Regime& /*regime*/,
                            State<double>& /*sample*/, const Lanes::Settings& /*settings*/) {
  return nullptr;
}

#else

namespace {

using carom::HWY_NAMESPACE::BatchOf;

/// Calls `visit` with each number of `many` and its like in `one`.
// NOLINTBEGIN(misc-no-recursion): on the types of the fields.
template <class Many, class One, class Visit>
void pair_up(Many& many, One& one, const Visit& visit) {
  if constexpr (requires { Many::fields(many); }) {
    std::apply(
        [&](auto&... a) {
          std::apply([&](auto&... b) { (pair_up(a, b, visit), ...); }, One::fields(one));
        },
        Many::fields(many));
  } else if constexpr (requires { one.size(); }) {
    for (std::size_t i = 0; i < one.size(); ++i) pair_up(many[i], one[i], visit);
  } else if constexpr (requires { one.parts(); }) {
    for (const std::size_t i : {0, 1}) visit(*many.parts()[i], *one.parts()[i]);
  } else {
    visit(many, one);
  }
}
// NOLINTEND(misc-no-recursion)

template <std::size_t vectors>
class RegimeLanes final : public Lanes {
 public:
  using Number = BatchOf<vectors>;
  using Mask = MaskOf<Number>;

  RegimeLanes(const Part& part, const Regime& regime, State<double>& sample,
              const Settings& settings)
      : part_(part),
        settings_(settings),
        work_(regime, settings.order),
        step_(state_, settings.tolerance, settings.longest_step),
        instant_(part, state_) {
    state_.x.resize(sample.x.size());
    state_.error.resize(sample.x.size());
    const auto fit = [](auto& many, const auto& one) {
      if constexpr (requires { one.size(); }) many.resize(one.size());
    };
    std::apply(
        [&](auto&... a) {
          std::apply([&](auto&... b) { (fit(a, b), ...); }, State<double>::fields(sample));
        },
        State<Number>::fields(state_));
    for (std::size_t i = 0; i < part.moving.size(); ++i) variables_.push_back(i);
    for (const auto& [slot, variable] : regime.tape.steady_inputs) {
      if (variable >= part.moving.size()) variables_.push_back(variable);
    }
    // A lane that is never used then computes with ordinary numbers.
    for (std::size_t lane = 0; lane < Number::lanes; ++lane) RegimeLanes::load(lane, sample);
  }

  [[gnu::flatten]] void load(std::size_t lane, State<double>& state) override {
    exchange(state, variables_.size(),
             [&](Number& many, double one) { lane_of(many, lane) = one; });
    has_steady_ = false;
  }

  [[gnu::flatten]] void store(std::size_t lane, State<double>& state) override {
    exchange(state, part_.moving.size(),
             [&](const Number& many, double& one) { one = lane_of(many, lane); });
  }

  std::uint64_t advance(std::uint64_t occupied) override {
    const Mask lanes = Mask::of_bits(occupied);
    const std::size_t most_rounds = 1 + 100'000 / work_.regime.tape.slots.size();
    for (std::size_t round = 0; round < most_rounds; ++round) {
      if (round == 0 || !work_.regime.corrections.empty()) evaluate();
      resolve(lanes);
      const std::uint64_t leaving = occupied & ~bits_set(step(lanes));
      if (leaving != 0) return leaving;
    }
    return 0;
  }

 private:
  template <class Visit>
  void exchange(State<double>& state, std::size_t variables, const Visit& visit) {
    pair_up(state_, state, visit);
    for (const std::size_t i : std::span(variables_).first(variables)) {
      visit(state_.x[i], state.x[i]);
      visit(state_.error[i], state.error[i]);
    }
  }

  [[gnu::flatten, gnu::noinline]] void evaluate() {
    if (!std::exchange(has_steady_, true)) work_.load_steady(state_.x, state_.levels);
    work_.load_moving(state_.x);
  }

  [[gnu::flatten, gnu::noinline]] void resolve(const Mask& lanes) {
    const Mask arrived =
        lanes && state_.stage == stage::arrived && state_.rows + 1.0 < settings_.most_rows;
    const Mask quiet = any(arrived)
                           ? instant_.begin(work_, arrived) && state_.x[0] < settings_.record_from
                           : Mask{};
    if (any(quiet)) {
      state_.count_row(quiet);
      assign(quiet, state_.stage, Number(stage::acted));
      work_.reload(state_, work_.regime.fast->after_reset);
    }
    const Mask acted = lanes && state_.stage == stage::acted;
    if (any(acted)) instant_.finish(work_, acted);
  }

  [[gnu::flatten, gnu::noinline]] void expand() { step_.expand(work_); }

  [[gnu::flatten, gnu::noinline]] Mask shorten(const Mask& lanes) {
    return step_.shorten(work_, lanes);
  }

  // Returns the lanes that have taken it.
  [[gnu::flatten, gnu::noinline]] Mask step(Mask lanes) {
    lanes = lanes && state_.stage <= stage::settled && !state_.at_end() &&
            state_.steps < state_.next_review;
    if (!settings_.has_end) {
      const Number since =
          settings_.most_rows < infinity ? state_.steps - state_.steps_at_row : state_.steps;
      lanes =
          lanes && since <= most_steps_without_end && abs(state_.x[0]) < latest_time_without_end;
    }
    if (!any(lanes)) return lanes;
    step_.scale = state_.next_unit;
    expand();
    lanes = step_.measure(work_, lanes);
    lanes = lanes && !step_.is_stuck() &&
            !step_.hides_a_product(work_, lanes && state_.stage == stage::settled);
    const Segment<Number>& step = step_.segment;
    step_.open(work_, state_.limit - state_.clock);
    lanes = lanes && !shorten(lanes);
    lanes = lanes && !step_.stalls() && step.trigger < static_cast<double>(first_domain_guard());
    if (!settings_.has_end) lanes = lanes && !step_.is_eventless(work_);

    lanes = step_.check.holds(step_.segment, work_, lanes);
    follower_.follow(step, work_.regime, lanes, state_);
    assign(lanes, state_.evaluations,
           Number(state_.evaluations + static_cast<double>(work_.series.order())));
    state_.arrive(lanes, step, step.end);
    work_.project(state_, lanes);
    return lanes;
  }

  [[nodiscard]] std::size_t first_domain_guard() const {
    return work_.regime.guards.size() - work_.regime.tape.roots.size();
  }

  const Part& part_;
  Settings settings_;
  State<Number> state_;
  Workspace<Number> work_;
  TaylorStep<Number, BatchOf<(Number::lanes > 16 ? 2 : 1)> > step_;
  Follower<Number> follower_;
  FastInstant<Number> instant_;
  std::vector<std::size_t> variables_;  // The states, and then the constants that the regime reads.
  bool has_steady_ = false;
};

}  // namespace

// Four vectors hide more latency than two, as long as their series stay in the first cache. AVX2
// also runs out of registers sooner.
std::size_t width(const Regime& regime) {
  constexpr Slot most_series = BatchOf<1>::lanes > 4 ? 16 : 10;
  return regime.tape.series_slots <= most_series ? BatchOf<4>::lanes : BatchOf<2>::lanes;
}

std::unique_ptr<Lanes> make(const Part& part, const Regime& regime, State<double>& sample,
                            const Lanes::Settings& settings) {
  if (width(regime) == BatchOf<4>::lanes)
    return std::make_unique<RegimeLanes<4> >(part, regime, sample, settings);
  return std::make_unique<RegimeLanes<2> >(part, regime, sample, settings);
}

#endif

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::hybrid {

std::size_t lane_count(Simd level, const Regime& regime) {
  return level == Simd::none ? 1 : CAROM_FOR_LEVEL(level, width)(regime);
}

std::unique_ptr<Lanes> make_lanes(Simd level, const Part& part, const Regime& regime,
                                  State<double>& sample, const Lanes::Settings& settings) {
  return CAROM_FOR_LEVEL(level, make)(part, regime, sample, settings);
}

}  // namespace carom::hybrid
#endif
