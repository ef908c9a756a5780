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
                            const State<double>& /*sample*/, const Lanes::Settings& /*settings*/) {
  return nullptr;
}

#else

namespace {

using carom::HWY_NAMESPACE::BatchOf;

/// Calls `visit` with each pair of numbers that a stride or a plain instant may change.
template <class Many, class One, class Visit>
void for_each_changing(Many& many, One& one, std::size_t contacts, const Visit& visit) {
  const auto each = [&](auto& first, auto& second, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) visit(first[i], second[i]);
  };
  each(many.x, one.x, one.largest.size());
  each(many.error, one.error, one.largest.size());
  each(many.largest, one.largest, one.largest.size());
  each(many.before, one.before, one.before.size());
  each(many.peaks, one.peaks, one.peaks.size());
  each(many.levels, one.levels, one.levels.size());
  each(many.sides, one.sides, one.sides.size());
  each(many.known_roots, one.known_roots, one.known_roots.size());
  for (std::size_t i = 0; i < one.histories.size(); ++i) {
    visit(many.histories[i].count, one.histories[i].count);
    visit(many.histories[i].last, one.histories[i].last);
    visit(many.histories[i].crowded, one.histories[i].crowded);
    visit(many.histories[i].offset, one.histories[i].offset);
    if (i >= contacts) continue;
    visit(many.histories[i].approach, one.histories[i].approach);
    visit(many.histories[i].restitution, one.histories[i].restitution);
  }
  for (std::size_t i = 0; i < one.periodic.size(); ++i)
    visit(many.periodic[i].count, one.periodic[i].count);
  visit(many.limit, one.limit);
  visit(many.clock, one.clock);
  visit(many.last_instant, one.last_instant);
  visit(many.next_unit, one.next_unit);
  visit(many.last_step, one.last_step);
  visit(many.stage, one.stage);
  visit(many.trigger, one.trigger);
  visit(many.pinned, one.pinned);
  visit(many.pinned_size, one.pinned_size);
  visit(many.crowd, one.crowd);
  visit(many.steps, one.steps);
  visit(many.evaluations, one.evaluations);
  visit(many.rows, one.rows);
  visit(many.steps_at_row, one.steps_at_row);
}

template <class Number>
struct Put {
  void operator()(Number& many, double one) const { lane_of(many, lane) = one; }
  void operator()(Time<Number>& many, const Time<double>& one) const {
    lane_of(*many.parts()[0], lane) = one.value();
    lane_of(*many.parts()[1], lane) = one.remainder();
  }
  std::size_t lane;
};

template <class Number>
struct Take {
  void operator()(const Number& many, double& one) const { one = lane_of(many, lane); }
  void operator()(const Time<Number>& many, Time<double>& one) const {
    one = {lane_of(many.value(), lane), lane_of(many.remainder(), lane)};
  }
  std::size_t lane;
};

template <std::size_t vectors>
class RegimeLanes final : public Lanes {
 public:
  using Number = BatchOf<vectors>;
  using Mask = MaskOf<Number>;

  RegimeLanes(const Part& part, const Regime& regime, const State<double>& sample,
              const Settings& settings)
      : part_(part),
        settings_(settings),
        work_(regime, settings.order),
        step_(state_, settings.tolerance, settings.longest_step),
        instant_(part, state_) {
    for (const auto& [many, one] : {std::pair{&state_.x, &sample.x},
                                    {&state_.error, &sample.error},
                                    {&state_.largest, &sample.largest},
                                    {&state_.before, &sample.before},
                                    {&state_.peaks, &sample.peaks},
                                    {&state_.levels, &sample.levels},
                                    {&state_.sides, &sample.sides},
                                    {&state_.known_roots, &sample.known_roots},
                                    {&state_.dead_zones, &sample.dead_zones}})
      many->assign(one->size(), Number(0.0));
    state_.histories.resize(sample.histories.size());
    state_.periodic.resize(sample.periodic.size());
    // A lane that is never used then computes with ordinary numbers.
    for (std::size_t lane = 0; lane < Number::lanes; ++lane) RegimeLanes::load(lane, sample);
  }

  [[gnu::flatten]] void load(std::size_t lane, const State<double>& state) override {
    const Put<Number> put{lane};
    for_each_changing(state_, state, part_.contacts, put);
    for (const auto& [slot, variable] : work_.regime.tape.steady_inputs) {
      put(state_.x[variable], state.x[variable]);
      put(state_.error[variable], state.error[variable]);
    }
    for (std::size_t i = 0; i < state.dead_zones.size(); ++i)
      put(state_.dead_zones[i], state.dead_zones[i]);
    for (std::size_t i = 0; i < state.periodic.size(); ++i) {
      put(state_.periodic[i].digits, state.periodic[i].digits);
      put(state_.periodic[i].scale, state.periodic[i].scale);
    }
    put(state_.appointment, state.appointment);
    put(state_.end, state.end);
    put(state_.start_time, state.start_time);
    put(state_.span, state.span);
    has_steady_ = false;
  }

  [[gnu::flatten]] void store(std::size_t lane, State<double>& state) override {
    for_each_changing(state_, state, part_.contacts, Take<Number>{lane});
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
      work_.reload(state_, work_.regime.plain->after_reset);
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
    const Number doubts = (state_.steps + 1.0) * (1 / steps_before_doubt);
    lanes = lanes && state_.stage <= stage::settled && !state_.at_end() && floor(doubts) != doubts;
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

    lanes = step_.check.passes(step, work_, step_.check.close(step_.segment, work_, lanes));
    follower_.follow(step, work_.regime, lanes, state_);
    assign(lanes, state_.evaluations,
           Number(state_.evaluations + static_cast<double>(work_.series.order())));
    state_.arrive(lanes, step, state_.end_of(step));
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
  TaylorStep<Number, BatchOf<vectors / 2> > step_;
  Follower<Number> follower_;
  FastInstant<Number> instant_;
  bool has_steady_ = false;
};

}  // namespace

// Four vectors hide more latency than two, as long as their series stay in the first cache.
std::size_t width(const Regime& regime) {
  return regime.tape.series_slots * sizeof(BatchOf<4>) <= 4096 ? BatchOf<4>::lanes
                                                               : BatchOf<2>::lanes;
}

std::unique_ptr<Lanes> make(const Part& part, const Regime& regime, const State<double>& sample,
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
                                  const State<double>& sample, const Lanes::Settings& settings) {
  return CAROM_FOR_LEVEL(level, make)(part, regime, sample, settings);
}

}  // namespace carom::hybrid
#endif
