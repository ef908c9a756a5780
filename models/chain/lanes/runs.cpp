#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include "models/chain/lanes/block.hpp"
#include "models/chain/lanes/lanes.hpp"
#include "models/chain/lanes/route.hpp"
#include "models/chain/lanes/waiting.hpp"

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
// A step along a route needs few registers, and waits on its division.
using RouteLanes = carom::HWY_NAMESPACE::BatchOf<4>;
using Mask = MaskOf<Lanes>;
constexpr std::size_t lanes = Lanes::lanes;

class LaneRuns {
 public:
  [[gnu::flatten]] LaneRuns(const Job& job, const PlainShape& shape, SingleRuns& singles)
      : block_(job, shape), job_(job), shape_(shape), singles_(singles) {
    std::array<double, lanes> numbers;
    std::iota(numbers.begin(), numbers.end(), 0.0);
    lane_numbers_ = Lanes::load(numbers.data());
    if (!job.limits.until && !job.limits.max_events && !shape.falling && !shape.is_closed())
      on_route_.emplace(job, shape);
  }

  void run_all() {
    std::size_t next = 0;
    while (next < job_.count || waiting_.size() > 0) {
      const bool fresh = next < job_.count && waiting_.size() < lanes;
      if (fresh && follow_route(next)) {
        next += RouteLanes::lanes;
        continue;
      }
      if (fresh) {
        start(std::exchange(next, next + lanes));
      } else {
        resume();
      }
      run_block(!fresh && next >= job_.count && waiting_.size() == 0);
      finish_block(fresh && next <= job_.count ? std::optional(next - lanes) : std::nullopt,
                   !fresh);
    }
  }

 private:
  [[gnu::flatten, gnu::noinline]] void start(std::size_t first) {
    runs_ = lane_numbers_ + static_cast<double>(first);
    present_ = runs_ < static_cast<double>(job_.count);
    going_ = block_.load(first) && present_;
    chain_.set_start(block_.start);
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
    if (!on_route_ || first + RouteLanes::lanes > job_.count || !route_.is_worth_trying())
      return false;
    if (any(!on_route_->load(first))) return false;
    const bool steady = shape_.law == Law::newton || shape_.law == Law::cluster;
    const bool followed = !steady             ? try_route<std::dynamic_extent, false>()
                          : shape_.links == 2 ? try_route<2, true>()
                          : shape_.links == 3 ? try_route<3, true>()
                                              : try_route<std::dynamic_extent, true>();
    route_.report(followed);
    if (!followed) return false;
    on_route_->take_rows(true);
    on_route_->write_rows(first);
    return true;
  }

  template <std::size_t Links, bool SteadyLaw>
  [[gnu::flatten, gnu::noinline]] bool try_route() {
    return RouteFollower<RouteLanes, Links, SteadyLaw>(on_route_->chain, on_route_->start)
        .follow(route_.links());
  }

  /// Runs stretches until few lanes are left.
  [[gnu::flatten, gnu::noinline]] void run_block(bool to_the_end) {
    while (run_stretch()) {
      job_.control.check();
      const Mask leaving = chain_.end_stretch(going_);
      left_ = left_ || leaving;
      going_ = going_ && !leaving;
      if (!any(going_)) break;
      if (to_the_end || 8 * count(going_) >= 7 * lanes) continue;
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
    auto next = chain_.next();
    for (unsigned step = 0; step < stretch; ++step) {
      going = going && chain_.admits(next, time_left, most_events);
      if (!any(going)) return false;
      if (route_.is_noting()) route_.note(select(going, next.link, Lanes(no_link)).last());
      next = chain_.collide(next, going);
    }
    going_ = going;
    return true;
  }

  /// `first` is given if the lanes hold the runs from it on.
  [[gnu::flatten, gnu::noinline]] void finish_block(std::optional<std::size_t> first, bool moved) {
    const Mask ended = present_ && !left_ && !unfit_;
    Mask in_doubt;
    if (any(ended)) {
      if (moved) block_.find_start(runs_);
      in_doubt = block_.take_rows(false) && ended;
      if (first) {
        block_.write_rows(*first);
      } else {
        for_each_lane(ended, [&](std::size_t lane) { block_.write_row(lane, run_in(lane)); });
      }
    }
    if (any(in_doubt || left_ || unfit_)) hand_over(in_doubt);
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

  Block<Lanes> block_;
  std::optional<Block<RouteLanes> > on_route_;
  Lanes lane_numbers_, runs_;
  // Of the lanes: those with a run; of these, the ones that go on, that are no longer plain, and
  // that never were.
  Mask present_, going_, left_, unfit_;
  Waiting<Lanes> waiting_;
  Route route_;

  const Job& job_;
  const PlainShape& shape_;
  SingleRuns& singles_;
  PlainChain<Lanes>& chain_ = block_.chain;
  std::vector<double> fields_;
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
