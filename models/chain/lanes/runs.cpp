#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include "models/chain/lanes/lanes.hpp"
#include "models/chain/lanes/route.hpp"
#include "models/chain/lanes/waiting.hpp"
#include "models/chain/settings.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/chain/lanes/runs.cpp"
#include <hwy/foreach_target.h>

#include "kernel/numeric/batch_functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::chain::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
void run_lanes(const Job& /*job*/, const PlainShape& /*shape*/, SingleRuns& /*singles*/) {
  throw std::logic_error("there are no lanes without SIMD");
}
#else
namespace {

// With more vectors side by side, a step would not fit in the registers.
using Lanes = carom::HWY_NAMESPACE::BatchOf<2>;
using Mask = MaskOf<Lanes>;
constexpr std::size_t lanes = Lanes::lanes;
using Values = std::array<double, lanes>;

class LaneRuns {
 public:
  LaneRuns(const Job& job, const PlainShape& shape, SingleRuns& singles)
      : parameters_(broadcast<Lanes>(job.base)),
        shape_(shape),
        job_(job),
        singles_(singles),
        needs_(job.outputs),
        start_varies_(job.start_varies()),
        has_routes_(!job.limits.until && !job.limits.max_events && !shape.falling &&
                    !shape.is_closed()) {
    Values numbers;
    std::iota(numbers.begin(), numbers.end(), 0.0);
    lane_numbers_ = Lanes::load(numbers.data());
    for (const Slot& slot : job.slots) ranges_.push_back(&parameter_of(slot.field));
    if (!start_varies_) set_start();
  }

  void run_all() {
    std::size_t next = 0;
    while (next < job_.count || waiting_.size() > 0) {
      const bool fresh = next < job_.count && waiting_.size() < lanes;
      if (fresh) {
        const std::size_t first = std::exchange(next, next + lanes);
        if (follow_route(first)) continue;
        start(first);
      } else {
        resume();
      }
      run_block(!fresh && next >= job_.count && waiting_.size() == 0);
      finish_block(fresh && next <= job_.count ? std::optional(next - lanes) : std::nullopt, !fresh);
    }
  }

 private:
  [[gnu::flatten, gnu::noinline]] void set_start() {
    start_.read(parameters_);
    fits_ = start_.link_up(shape_);
    for (std::size_t i = 0; i < shape_.links; ++i)
      chain_.touching = chain_.touching || any(start_.links[i].gap == 0.0);
  }

  // Lanes with no run repeat the last.
  [[gnu::flatten, gnu::noinline]] Mask gather_inputs() {
    Mask valid = Mask::all();
    for (std::size_t i = 0; i < job_.slots.size(); ++i) {
      Values values;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto run = std::min(static_cast<std::size_t>(runs_.at(lane)), job_.count - 1);
        values[lane] = job_.inputs[i]->values[run];
      }
      valid = set_input(i, Lanes::load(values.data())) && valid;
    }
    return valid;
  }

  Mask set_input(std::size_t i, const Lanes& value) {
    parameters_.set(job_.slots[i], value);
    return ranges_[i]->admits(value);
  }

  Mask load_inputs(std::size_t first) {
    Mask valid = Mask::all();
    for (std::size_t i = 0; i < job_.slots.size(); ++i) {
      valid = set_input(i, Lanes::load(&job_.inputs[i]->values[first])) && valid;
    }
    return valid;
  }

  /// Says which runs are plain.
  Mask restart(const Mask& valid) {
    if (start_varies_) set_start();
    return chain_.restart(start_, parameters_) && valid && fits_;
  }

  [[gnu::flatten, gnu::noinline]] void start(std::size_t first) {
    runs_ = lane_numbers_ + static_cast<double>(first);
    present_ = runs_ < static_cast<double>(job_.count);
    going_ = restart(first + lanes <= job_.count ? load_inputs(first) : gather_inputs()) && present_;
    chain_.touching = chain_.touching || any(chain_.e_wall == 0.0);
    unfit_ = present_ && !going_;
    left_ = Mask();
    route_.restart();
  }

  [[gnu::flatten, gnu::noinline]] void resume() {
    going_ = present_ = lane_numbers_ < static_cast<double>(waiting_.pop(chain_, runs_));
    unfit_ = left_ = Mask();
  }

  /// Does a whole block of runs at once if they all take the route, and says whether they did.
  [[gnu::flatten, gnu::noinline]] bool follow_route(std::size_t first) {
    if (!has_routes_ || first + lanes > job_.count || !route_.is_worth_trying()) return false;
    if (any(!restart(load_inputs(first)))) return false;
    const bool followed = shape_.links == 2   ? try_route<2>()
                          : shape_.links == 3 ? try_route<3>()
                                              : try_route<std::dynamic_extent>();
    route_.report(followed);
    if (!followed) return false;
    end_.take(job_.limits, needs_, true);
    write_side_by_side(first);
    return true;
  }

  template <std::size_t Links>
  bool try_route() {
    return RouteFollower<Lanes, Links>(chain_, start_).follow(route_.links());
  }

  /// Runs stretches until few lanes are left.
  [[gnu::flatten, gnu::noinline]] void run_block(bool to_the_end) {
    while (run_stretch()) {
      job_.control.check();
      const Mask leaving = chain_.end_stretch(going_);
      left_ = left_ || leaving;
      going_ = going_ && !leaving;
      if (!any(going_)) break;
      if (to_the_end || 4 * count(going_) >= 3 * lanes) continue;
      waiting_.push(chain_, runs_, going_);
      present_ = present_ && !going_;
      break;
    }
    route_.close();
  }

  /// Says whether any lane took every step.
  bool run_stretch() {
    const Lanes time_left = chain_.time_left(job_.limits);
    const double most_events = job_.limits.most_events();
    Mask going = going_;
    for (unsigned step = 0; step < stretch; ++step) {
      const auto next = chain_.next();
      going = going && chain_.admits(next, time_left, most_events);
      if (!any(going)) return false;
      if (route_.is_noting()) route_.note(select(going, next.link, Lanes(no_link)).last());
      chain_.collide(next, going);
    }
    going_ = going;
    return true;
  }

  /// `first` is given if the lanes hold the runs from it on.
  [[gnu::flatten, gnu::noinline]] void finish_block(std::optional<std::size_t> first, bool moved) {
    const Mask ended = present_ && !left_ && !unfit_;
    Mask in_doubt;
    if (any(ended)) {
      if (moved && start_varies_) {
        gather_inputs();
        set_start();
      }
      in_doubt = end_.take(job_.limits, needs_) && ended;
      if (first) {
        write_side_by_side(*first);
      } else {
        write_scattered(ended);
      }
    }
    if (any(in_doubt || left_ || unfit_)) hand_over(in_doubt);
  }

  void write_side_by_side(std::size_t first) {
    for (std::size_t i = 0; i < job_.outputs.size(); ++i)
      (end_.row.of(job_.outputs[i]) + 0.0).store(&job_.results[i].values[first]);
  }

  void write_scattered(const Mask& ended) {
    for_each_lane(ended, [&](std::size_t lane) {
      for (std::size_t i = 0; i < job_.outputs.size(); ++i)
        job_.results[i].values[run_in(lane)] = end_.row.of(job_.outputs[i]).at(lane) + 0.0;
    });
  }

  [[gnu::noinline]] void hand_over(const Mask& in_doubt) {
    for_each_lane(unfit_, [&](std::size_t lane) { singles_.run(run_in(lane)); });
    for_each_lane(in_doubt, [&](std::size_t lane) {
      singles_.settle(run_in(lane), chain_.collisions.at(lane));
    });
    for_each_lane(left_, [&](std::size_t lane) {
      fields_.clear();
      chain_.for_each_field([&](const Lanes& field) { fields_.push_back(field.at(lane)); });
      singles_.go_on(run_in(lane), fields_);
    });
  }

  [[nodiscard]] std::size_t run_in(std::size_t lane) const {
    return static_cast<std::size_t>(runs_.at(lane));
  }

  Parameters<Lanes, double> parameters_;
  PlainShape shape_;
  PlainStart<Lanes> start_;
  PlainChain<Lanes> chain_{shape_};
  PlainEnding<Lanes> end_{chain_, start_};
  Lanes lane_numbers_, runs_;
  Mask fits_;
  // Of the lanes: those with a run; of these, the ones that go on, that are no longer plain, and
  // that never were.
  Mask present_, going_, left_, unfit_;
  Waiting<Lanes> waiting_;
  Route route_;

  const Job& job_;
  SingleRuns& singles_;
  Needs needs_;
  std::vector<const Parameter*> ranges_;
  std::vector<double> fields_;
  bool start_varies_;
  bool has_routes_;
};

}  // namespace

[[gnu::noinline]] void run_lanes(const Job& job, const PlainShape& shape, SingleRuns& singles) {
  std::make_unique<LaneRuns>(job, shape, singles)->run_all();
}
#endif

}  // namespace carom::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::chain {

void run_on_lanes(Simd level, const Job& job, const PlainShape& shape, SingleRuns& singles) {
  CAROM_FOR_LEVEL(level, run_lanes)(job, shape, singles);
}

}  // namespace carom::chain
#endif
