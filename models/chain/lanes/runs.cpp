#include <algorithm>
#include <array>
#include <numeric>

#include "kernel/laws/impact.hpp"
#include "kernel/schedule/simulator.hpp"
#include "models/chain/engine/short_start.hpp"
#include "models/chain/lanes/lanes.hpp"
#include "models/chain/lanes/rescale.hpp"
#include "models/chain/lanes/route.hpp"
#include "models/chain/settings.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/chain/lanes/runs.cpp"
#include <hwy/foreach_target.h>

#include "models/chain/lanes/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::chain::HWY_NAMESPACE {
namespace {

auto side_by_side(std::size_t first) {
  return [first](Cells& to, const Batch& value) { value.store(&to.values[first]); };
}

class LaneRuns {
 public:
  explicit LaneRuns(const Job<double>& job)
      : parameters_(broadcast<Batch>(job.base)),
        job_(job),
        first_gap_(job.base.left ? 0 : 1),
        link_count_(job.base.n - first_gap_ + (job.base.right ? 1 : 0)),
        waiting_(link_count_) {
    Values numbers;
    std::iota(numbers.begin(), numbers.end(), 0.0);
    lane_numbers_ = Batch::load(numbers.data());
    for (const Slot& slot : job.slots) {
      start_varies_ = start_varies_ || (slot.field != Field::e && slot.field != Field::e_wall);
      ranges_.push_back(&parameter_of(slot.field));
    }
    for (const Output& output : job.outputs) {
      wants_x_ = wants_x_ || output.kind == Output::x;
      wants_t_ = wants_t_ || wants_x_ || output.kind == Output::t;
      wants_totals_ = wants_totals_ || output.kind >= Output::energy;
      wants_v_ = wants_v_ || wants_totals_ || output.kind == Output::v;
    }
    if (!start_varies_) set_start();
  }

  /// A fixed number of links lets the compiler unroll the steps.
  template <std::size_t Links>
  [[gnu::flatten, gnu::noinline]] void run_all() {
    const std::span<Link<Batch>, Links> links(block_.links.data(), link_count_);
    std::size_t next = 0;
    while (next < job_.count || waiting_.size() > 0) {
      const bool fresh = next < job_.count && waiting_.size() < lanes;
      if (fresh && follow_route(links, next)) {
        next += lanes;
        continue;
      }
      if (fresh) {
        start(links, next);
      } else {
        waiting_.pop(block_, lane_numbers_);
      }
      const bool last = !fresh && next >= job_.count && waiting_.size() == 0;
      const bool any_ended = run_block(links, last);
      if (fresh && next + lanes <= job_.count) {
        finish(links, clock(), block_.elapsed, block_.collisions, side_by_side(next));
      } else if (any_ended) {
        finish_scattered(links, !fresh);
      }
      if (fresh) next += lanes;
    }
  }

  [[nodiscard]] std::size_t link_count() const { return link_count_; }
  std::vector<Handover> take_handovers() { return std::move(handovers_); }

 private:
  [[gnu::flatten, gnu::noinline]] void set_start() {
    start_.set(parameters_);
    suitable_ = start_.even();
    for (std::size_t i = 0; i < link_count_; ++i) {
      const std::size_t j = first_gap_ + i;
      shares_[i] = j == 0          ? Shares<Batch>::first_fixed()
                   : j == start_.n ? Shares<Batch>::second_fixed()
                                   : Shares<Batch>::of_masses(start_.mass[j - 1], start_.mass[j]);
    }
  }

  // Lanes with no run repeat the last, so that they raise no floating-point flag of their own.
  [[gnu::flatten, gnu::noinline]] Mask gather_inputs() {
    const Values runs = unpacked(block_.run);
    Mask valid = block_.run >= Batch(0.0);
    for (std::size_t i = 0; i < job_.slots.size(); ++i) {
      Values values;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto run = runs[lane] < 0 ? job_.count - 1 : static_cast<std::size_t>(runs[lane]);
        values[lane] = job_.inputs[i]->values[run];
      }
      valid = valid && set_input(i, Batch::load(values.data()));
    }
    return valid;
  }

  Mask set_input(std::size_t i, const Batch& value) {
    parameters_.set(job_.slots[i], value);
    return ranges_[i]->admits(value);
  }

  Mask load_inputs(std::size_t first) {
    Mask valid = Mask::all();
    for (std::size_t i = 0; i < job_.slots.size(); ++i) {
      valid = valid && set_input(i, Batch::load(&job_.inputs[i]->values[first]));
    }
    return valid;
  }

  // At e = 0 spheres bond, and just above it one stretch can leave the range of a double.
  Mask fit(const Mask& valid) {
    if (start_varies_) set_start();
    return valid && suitable_ && parameters_.e >= Batch(0x1p-12);
  }

  template <class Links>
  void start(Links links, std::size_t first) {
    const Batch run = lane_numbers_ + Batch(static_cast<double>(first));
    block_.run = select(run < Batch(static_cast<double>(job_.count)), run, Batch(-1.0));
    block_.clock = block_.clock_remainder = block_.elapsed = Batch(0.0);
    block_.collisions = block_.shifts = Batch(0.0);
    const Mask unfit = !fit(first + lanes <= job_.count ? load_inputs(first) : gather_inputs());
    set_links(links);
    if (any(unfit)) hand_over(unfit, unfit, false);
    route_.restart();
  }

  template <class Links>
  void set_links(Links& links) const {
    for (std::size_t i = 0; i < links.size(); ++i) {
      const std::size_t j = first_gap_ + i;
      const bool wall = j == 0 || j == start_.n;
      const Impact<Batch> impact(shares_[i], wall ? parameters_.wall_restitution() : parameters_.e);
      links[i].gap = start_.gap[j];
      links[i].rate = start_.rate[j];
      links[i].rebound = impact.rebound;
      if (i > 0) links[i - 1].from_right = impact.first;
      if (i + 1 < links.size()) links[i + 1].from_left = impact.second;
    }
  }

  /// Does a whole block of runs at once if they all take the route, and says whether they did.
  template <class Links>
  bool follow_route(Links links, std::size_t first) {
    if (limited() || first + lanes > job_.count || !route_.is_worth_trying()) return false;
    if (any(!fit(load_inputs(first)))) return false;
    const bool followed = try_route(links);
    route_.report(followed);
    if (!followed) return false;
    const Batch collisions(static_cast<double>(route_.links().size()));
    finish(links, clock(), block_.elapsed, collisions, side_by_side(first));
    return true;
  }

  template <class Links>
  [[gnu::flatten, gnu::noinline]] bool try_route(Links links) {
    set_links(links);
    Batch margin(1.0);
    Batch elapsed(0.0);
    block_.clock = block_.clock_remainder = elapsed;
    unsigned steps = 0;
    for (const std::size_t j : route_.links()) {
      elapsed = elapsed + step_at(links, j, margin);
      if (++steps % stretch != 0) continue;
      const Time<Batch> now = clock() + elapsed;
      margin = smaller(elapsed - now.value() * epsilon<Batch>(), margin);  // Time still moves.
      block_.clock = now.value();
      block_.clock_remainder = now.remainder();
      elapsed = Batch(0.0);
    }
    for (const Link<Batch>& link : links) margin = smaller(link.rate, margin);
    block_.elapsed = elapsed;
    return !any(margin <= Batch(0.0));
  }

  static Batch step_at(std::span<Link<Batch>> links, std::size_t j, Batch& margin) {
    return guessed_step(links, j, margin);
  }

  // A constant index in each branch lets the links stay in registers.
  template <std::size_t Count>
  static Batch step_at(std::span<Link<Batch>, Count> links, std::size_t j, Batch& margin) {
    static_assert(Count == 2 || Count == 3);
    if (j == 0) return guessed_step(links, 0, margin);
    return j == 1 ? guessed_step(links, 1, margin) : guessed_step(links, Count - 1, margin);
  }

  [[nodiscard]] bool limited() const { return job_.limits.until || job_.limits.max_events; }

  /// Runs stretches until few lanes are left, and says whether any run has ended.
  template <class Links>
  bool run_block(Links links, bool to_the_end) {
    while (limited() ? run_stretch<true>(links) : run_stretch<false>(links)) {
      const std::size_t going = end_stretch();
      if (going == 0) break;
      if (to_the_end || 8 * going >= 7 * lanes) continue;
      waiting_.push(block_, going_);
      block_.run = select(going_, Batch(-1.0), block_.run);
      halt<Batch>(links, going_);
      break;
    }
    route_.close();
    // A state below the range of a double is read by a Run, which rounds it once.
    const Mask shifted = block_.shifts > Batch(0.0);
    if (any(shifted)) hand_over(shifted, !shifted, true);
    return any(block_.run >= Batch(0.0));
  }

  /// Says whether any lane took every step.
  template <bool Limited, class Links>
  bool run_stretch(Links links) {
    const Batch zero(0.0);
    Batch elapsed = block_.elapsed;
    Batch collisions = block_.collisions;
    Batch time_left(infinity);
    if (Limited && job_.limits.until) {
      const Time<double> end = within_rounding_of(*job_.limits.until);
      time_left = Time<Batch>(Batch(end.value()), Batch(end.remainder())) - clock();
    }
    unsigned step = 0;
    for (; step < stretch; ++step) {
      auto first = first_to_close<Batch, Batch>(links);
      Mask going = first.found();
      if (!any(going)) break;
      Batch flight = select(going, first.time(), zero);
      if constexpr (Limited) {
        going = going && elapsed + flight <= time_left && collisions < most_events();
        if (!any(going)) break;
        flight = select(going, flight, zero);
        first.index = select(going, first.index, Batch(no_link));
      }
      if (route_.is_noting()) route_.note(first.index.last());
      elapsed = elapsed + flight;
      collisions = select(going, collisions + Batch(1.0), collisions);
      fly(links, flight);
      strike_each(links, first.index, first.rate);
    }
    if (step == stretch) {
      // A lane that ended earlier has a count that is behind that of its stretch.
      going_ = collisions - block_.collisions == Batch(stretch);
    }
    block_.elapsed = elapsed;
    block_.collisions = collisions;
    return step == stretch;
  }

  /// Adds the stretch to the clock, and keeps the state in range. Returns how many lanes go on.
  [[gnu::flatten, gnu::noinline]] std::size_t end_stretch() {
    job_.control.check();
    const std::span<Link<Batch>> links(block_.links.data(), link_count_);
    const Time<Batch> now = clock() + block_.elapsed;
    const Mask stands_still = going_ && block_.elapsed <= now.value() * epsilon<Batch>();
    block_.clock = select(going_, now.value(), block_.clock);
    block_.clock_remainder = select(going_, now.remainder(), block_.clock_remainder);
    block_.elapsed = select(going_, Batch(0.0), block_.elapsed);

    const Mask leaving = stands_still || (going_ && has_split(links, &Link<Batch>::rate));
    if (any(leaving)) hand_over(leaving, stands_still, true);
    going_ = going_ && !leaving;
    const Mask small = going_ && needs_shift(largest_of(links, &Link<Batch>::rate));
    if (any(small)) {
      // Shifting the gaps with the rates leaves the flights as they are.
      Batch unused = block_.shifts;
      shift_up(links, &Link<Batch>::gap, small, unused);
      shift_up(links, &Link<Batch>::rate, small, block_.shifts);
    }
    return count(going_);
  }

  [[gnu::noinline]] void hand_over(const Mask& chosen, const Mask& watching, bool with_state) {
    const std::span<Link<Batch>> links(block_.links.data(), link_count_);
    const Values runs = unpacked(select(chosen, block_.run, Batch(-1.0)));
    const Values watched = unpacked(select(watching, Batch(1.0), Batch(0.0)));
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (runs[lane] < 0) continue;
      Handover& handover = handovers_.emplace_back(Handover{static_cast<std::size_t>(runs[lane])});
      if (!with_state) continue;
      Midway& state = handover.midway.emplace();
      state.clock = {block_.clock.at(lane), block_.clock_remainder.at(lane)};
      state.elapsed = block_.elapsed.at(lane);
      state.collisions = static_cast<std::uint64_t>(block_.collisions.at(lane));
      state.watching = watched[lane] > 0;
      const auto exponent = static_cast<std::int64_t>(-shift_bits * block_.shifts.at(lane));
      for (std::size_t i = 0; i < links.size(); ++i) {
        state.gap[i] = Wide::scaled(links[i].gap.at(lane), exponent);
        state.rate[i] = Wide::scaled(links[i].rate.at(lane), exponent);
      }
    }
    block_.run = select(chosen, Batch(-1.0), block_.run);
    halt<Batch>(links, chosen);
  }

  [[gnu::flatten, gnu::noinline]] void finish_scattered(std::span<Link<Batch>> links, bool moved) {
    if (moved && start_varies_) {
      gather_inputs();
      set_start();
    }
    const Values runs = unpacked(block_.run);
    finish(links, clock(), block_.elapsed, block_.collisions, [&](Cells& to, const Batch& value) {
      const Values values = unpacked(value);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (runs[lane] >= 0) to.values[static_cast<std::size_t>(runs[lane])] = values[lane];
      }
    });
  }

  template <class Links, class Write>
  void finish(Links& links, const Time<Batch>& clock, const Batch& elapsed, const Batch& collisions,
              const Write& write) {
    const Batch zero(0.0);
    const Mask at_limit = collisions >= most_events();
    Batch t = wants_t_ ? (clock + elapsed).value() : zero;
    if (job_.limits.until) {
      t = select(at_limit, t, Batch(*job_.limits.until));
      const Batch rest = (Time<Batch>(t) - clock) - elapsed;
      fly(links, select(at_limit, zero, larger(rest, zero)));
    }
    if (wants_x_)
      start_.positions(
          [&](std::size_t j) -> auto& { return links[j - first_gap_].gap; }, t, x_);
    if (wants_v_)
      start_.velocities(
          [&](std::size_t j) -> auto& { return links[j - first_gap_].rate; }, v_);
    Totals<Batch> totals;
    for (std::size_t i = 0; wants_totals_ && i < start_.n; ++i) totals.add(start_.mass[i], v_[i]);

    for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
      const auto [kind, sphere] = job_.outputs[i];
      Batch value(missing);
      // clang-format off
      switch (kind) {
        case Output::status: value = select(at_limit, code(Status::limit), code(Status::done)); break;
        case Output::t: value = t; break;
        case Output::collisions: value = collisions; break;
        case Output::collapse_time: break;
        case Output::x: if (sphere < start_.n) value = x_[sphere]; break;
        case Output::v: if (sphere < start_.n) value = v_[sphere]; break;
        case Output::energy: value = totals.energy; break;
        case Output::momentum: value = totals.momentum; break;
      }
      // clang-format on
      write(job_.results[i], value + zero);
    }
  }

  static Batch code(Status status) { return Batch(static_cast<double>(status)); }
  [[nodiscard]] Time<Batch> clock() const { return {block_.clock, block_.clock_remainder}; }
  [[nodiscard]] Batch most_events() const {
    return Batch(job_.limits.max_events ? static_cast<double>(*job_.limits.max_events) : infinity);
  }

  Block block_{};
  std::array<Shares<Batch>, most_short_spheres> shares_;
  Batch lane_numbers_;
  ShortStart<Batch>::PerSphere x_, v_;
  ShortStart<Batch> start_;
  Parameters<Batch, double> parameters_;
  Mask suitable_, going_;
  const Job<double>& job_;
  std::size_t first_gap_;
  std::size_t link_count_;
  Waiting waiting_;
  Route route_;

  std::vector<const Parameter*> ranges_;
  std::vector<Handover> handovers_;
  bool start_varies_ = false;
  bool wants_t_ = false;
  bool wants_x_ = false;
  bool wants_v_ = false;
  bool wants_totals_ = false;
};

}  // namespace

[[gnu::noinline]] std::vector<Handover> run_lanes(const Job<double>& job) {
  LaneRuns runs(job);
  if (runs.link_count() == 2) {
    runs.run_all<2>();
  } else if (runs.link_count() == 3) {
    runs.run_all<3>();
  } else {
    runs.run_all<std::dynamic_extent>();
  }
  return runs.take_handovers();
}

}  // namespace carom::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::chain {

std::vector<Handover> run_on_lanes(Simd level, const Job<double>& job) {
  const RangeCheck range;
  std::vector<Handover> handovers = CAROM_FOR_LEVEL(level, run_lanes)(job);
  if (!RangeCheck::failed()) return handovers;
  handovers.assign(job.count, {});
  for (std::size_t run = 0; run < job.count; ++run) handovers[run].run = run;
  return handovers;
}

}  // namespace carom::chain
#endif
