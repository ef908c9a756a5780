#include "models/hybrid/lanes/lanes.hpp"

#include "models/hybrid/engine/plain_instant.hpp"
#include "models/hybrid/engine/stepper.hpp"
#include "models/hybrid/engine/stride.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/hybrid/lanes/lanes.cpp"
#include <hwy/foreach_target.h>

#include "kernel/numeric/batch_functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

#if HWY_TARGET == HWY_STATIC_TARGET && HWY_TARGET > HWY_NEON

std::size_t width(const Regime& /*regime*/) { return 1; }
std::unique_ptr<Lanes> make(const Part& /*part*/, const Regime& /*regime*/,
                            const Phase<double>& /*sample*/, const Lanes::Settings& /*settings*/) {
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
  for (std::size_t i = 0; i < one.tallies.size(); ++i) {
    visit(many.tallies[i].count, one.tallies[i].count);
    visit(many.tallies[i].last, one.tallies[i].last);
    visit(many.tallies[i].crowded, one.tallies[i].crowded);
    visit(many.tallies[i].offset, one.tallies[i].offset);
    if (i >= contacts) continue;
    visit(many.tallies[i].approach, one.tallies[i].approach);
    visit(many.tallies[i].restitution, one.tallies[i].restitution);
  }
  for (std::size_t i = 0; i < one.periodic.size(); ++i)
    visit(many.periodic[i].count, one.periodic[i].count);
  visit(many.limit, one.limit);
  visit(many.clock, one.clock);
  visit(many.last_instant, one.last_instant);
  visit(many.next_scale, one.next_scale);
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

  RegimeLanes(const Part& part, const Regime& regime, const Phase<double>& sample,
              const Settings& settings)
      : part_(part),
        settings_(settings),
        work_(regime, settings.order),
        stride_(phase_, settings.tolerance, settings.longest_step),
        instant_(part, phase_) {
    for (const auto& [many, one] : {std::pair{&phase_.x, &sample.x},
                                    {&phase_.error, &sample.error},
                                    {&phase_.largest, &sample.largest},
                                    {&phase_.before, &sample.before},
                                    {&phase_.peaks, &sample.peaks},
                                    {&phase_.levels, &sample.levels},
                                    {&phase_.sides, &sample.sides},
                                    {&phase_.known_roots, &sample.known_roots},
                                    {&phase_.dead_zones, &sample.dead_zones}})
      many->assign(one->size(), Number(0.0));
    phase_.tallies.resize(sample.tallies.size());
    phase_.periodic.resize(sample.periodic.size());
    // A lane that is never used then computes with ordinary numbers.
    for (std::size_t lane = 0; lane < Number::lanes; ++lane) RegimeLanes::load(lane, sample);
  }

  [[gnu::flatten]] void load(std::size_t lane, const Phase<double>& phase) override {
    const Put<Number> put{lane};
    for_each_changing(phase_, phase, part_.contacts, put);
    for (const auto& [slot, variable] : work_.regime.tape.steady_inputs) {
      put(phase_.x[variable], phase.x[variable]);
      put(phase_.error[variable], phase.error[variable]);
    }
    for (std::size_t i = 0; i < phase.dead_zones.size(); ++i)
      put(phase_.dead_zones[i], phase.dead_zones[i]);
    for (std::size_t i = 0; i < phase.periodic.size(); ++i) {
      put(phase_.periodic[i].digits, phase.periodic[i].digits);
      put(phase_.periodic[i].scale, phase.periodic[i].scale);
    }
    put(phase_.appointment, phase.appointment);
    put(phase_.end, phase.end);
    put(phase_.start_time, phase.start_time);
    put(phase_.span, phase.span);
    has_steady_ = false;
  }

  [[gnu::flatten]] void store(std::size_t lane, Phase<double>& phase) override {
    for_each_changing(phase_, phase, part_.contacts, Take<Number>{lane});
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
    if (!std::exchange(has_steady_, true)) work_.load_steady(phase_.x, phase_.levels);
    work_.load_moving(phase_.x);
  }

  [[gnu::flatten, gnu::noinline]] void resolve(const Mask& lanes) {
    const Mask arrived =
        lanes && phase_.stage == stage::arrived && phase_.rows + 1.0 < settings_.most_rows;
    const Mask quiet = any(arrived)
                           ? instant_.begin(work_, arrived) && phase_.x[0] < settings_.record_from
                           : Mask{};
    if (any(quiet)) {
      phase_.count_row(quiet);
      assign(quiet, phase_.stage, Number(stage::acted));
      work_.reload(phase_, work_.regime.plain->after_reset);
    }
    const Mask acted = lanes && phase_.stage == stage::acted;
    if (any(acted)) instant_.finish(work_, acted);
  }

  [[gnu::flatten, gnu::noinline]] void expand() { stride_.expand(work_); }

  [[gnu::flatten, gnu::noinline]] Mask shorten(const Mask& lanes) {
    return stride_.shorten(work_, lanes);
  }

  // Returns the lanes that have taken it.
  [[gnu::flatten, gnu::noinline]] Mask step(Mask lanes) {
    const Number doubts = (phase_.steps + 1.0) * (1 / steps_before_doubt);
    lanes = lanes && phase_.stage <= stage::settled && !phase_.at_end() && floor(doubts) != doubts;
    if (!settings_.has_end) {
      const Number since =
          settings_.most_rows < infinity ? phase_.steps - phase_.steps_at_row : phase_.steps;
      lanes =
          lanes && since <= most_steps_without_end && abs(phase_.x[0]) < latest_time_without_end;
    }
    if (!any(lanes)) return lanes;
    stride_.scale = phase_.next_scale;
    expand();
    lanes = stride_.measure(work_, lanes);
    lanes = lanes && !stride_.is_stuck() &&
            !stride_.hides_a_product(work_, lanes && phase_.stage == stage::settled);
    const Segment<Number>& step = stride_.segment;
    stride_.open(work_, phase_.limit - phase_.clock);
    lanes = lanes && !shorten(lanes);
    lanes = lanes && !stride_.stalls() && step.trigger < static_cast<double>(first_domain_guard());
    if (!settings_.has_end) lanes = lanes && !stride_.is_eventless(work_);

    lanes = stride_.check.passes(step, work_, stride_.check.close(stride_.segment, work_, lanes));
    follower_.follow(step, work_.regime, lanes, phase_);
    assign(lanes, phase_.evaluations,
           Number(phase_.evaluations + static_cast<double>(work_.series.order())));
    phase_.arrive(lanes, step, phase_.end_of(step));
    work_.project(phase_, lanes);
    return lanes;
  }

  [[nodiscard]] std::size_t first_domain_guard() const {
    return work_.regime.guards.size() - work_.regime.tape.roots.size();
  }

  const Part& part_;
  Settings settings_;
  Phase<Number> phase_;
  Workspace<Number> work_;
  Stride<Number, BatchOf<vectors / 2> > stride_;
  Follower<Number> follower_;
  PlainInstant<Number> instant_;
  bool has_steady_ = false;
};

}  // namespace

// Four vectors hide more latency than two, as long as their series stay in the first cache.
std::size_t width(const Regime& regime) {
  return regime.tape.series_slots * sizeof(BatchOf<4>) <= 4096 ? BatchOf<4>::lanes
                                                               : BatchOf<2>::lanes;
}

std::unique_ptr<Lanes> make(const Part& part, const Regime& regime, const Phase<double>& sample,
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
                                  const Phase<double>& sample, const Lanes::Settings& settings) {
  return CAROM_FOR_LEVEL(level, make)(part, regime, sample, settings);
}

}  // namespace carom::hybrid
#endif
