#include <algorithm>
#include <array>

#include "models/chain/engine/short_start.hpp"
#include "models/chain/lanes/lanes.hpp"
#include "models/chain/lanes/rescale.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/chain/lanes/trials.cpp"
#include <hwy/foreach_target.h>

#include "models/chain/lanes/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::chain::HWY_NAMESPACE {
namespace {

/// One leg of up to `lanes` trials.
class LaneLeg {
 public:
  LaneLeg(std::span<Trial<Wide>* const> trials, std::vector<double>& log)
      : trials_(trials), link_count_(trials.front()->links.size()), log_(log) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      for (const Link<Wide>& link : trial(lane).links) {
        gap_unit_[lane] = std::max(gap_unit_[lane], link.gap);
        rate_unit_[lane] = std::max(rate_unit_[lane], abs(link.rate));
      }
      gap_unit_[lane] = power_of_two_near(gap_unit_[lane]);
      rate_unit_[lane] = power_of_two_near(rate_unit_[lane]);
    }
    std::array<Wide, lanes> one;
    one.fill(Wide(1.0));
    for (std::size_t i = 0; i < link_count_; ++i) {
      links_[i] = {gather(i, &Link<Wide>::gap, gap_unit_), gather(i, &Link<Wide>::rate, rate_unit_),
                   gather(i, &Link<Wide>::rebound, one), gather(i, &Link<Wide>::from_left, one),
                   gather(i, &Link<Wide>::from_right, one)};
    }
    gap_shifts_ = rate_shifts_ = hits_ = Batch(0.0);
  }

  template <std::size_t Links>
  [[gnu::flatten, gnu::noinline]] void run(const Control& control) {
    const std::span<Link<Batch>, Links> links(links_.data(), link_count_);
    const Batch zero(0.0);
    const std::uint64_t logged = trials_.front()->logged_steps();
    log_.resize(2 * logged * lanes);
    double* entry = log_.data();
    std::array<Mask, most_short_spheres> hit;
    hit.fill(!Mask::all());
    Mask going = Mask::all();
    for (std::uint64_t left = trials_.front()->leg_steps(); left > 0; --left) {
      if (left % stretch == 0) {
        if (!any(going)) break;
        keep_in_range(links);
        control.check();
      }
      const auto first = first_to_close<Batch, Batch>(links);
      going = first.found();
      fly(links, select(going, first.time(), zero));
      strike_each(links, first.index, first.rate);
      for (std::size_t i = 0; i < links.size(); ++i) {
        hit[i] = hit[i] || first.index == Batch(static_cast<double>(i));
      }
      if (left > logged) continue;
      select(first.index == zero, -first.rate, zero).store(entry);
      rate_shifts_.store(entry + lanes);
      entry += 2 * lanes;
    }
    for (std::size_t i = 0; i < links.size(); ++i) going = going && hit[i];
    hits_ = select(going, Batch(1.0), zero);
  }

  void judge() {
    Trial<Wide>::Leg leg;
    for (std::size_t lane = 0; lane < trials_.size(); ++lane) {
      Trial<Wide>& subject = *trials_[lane];

      for (std::size_t i = 0; i < link_count_; ++i) {
        subject.links[i].gap =
            unscaled(links_[i].gap.at(lane), gap_shifts_.at(lane)) * gap_unit_[lane];
        subject.links[i].rate =
            unscaled(links_[i].rate.at(lane), rate_shifts_.at(lane)) * rate_unit_[lane];
      }
      leg.all_hit = hits_.at(lane) > 0;
      leg.speeds.clear();
      for (std::size_t i = lane; leg.all_hit && i < log_.size(); i += 2 * lanes) {
        if (log_[i] > 0) leg.speeds.push_back(unscaled(log_[i], log_[i + lanes]));
      }
      subject.judge(leg);
    }
  }

 private:
  [[nodiscard]] const Trial<Wide>& trial(std::size_t lane) const {
    return *trials_[std::min(lane, trials_.size() - 1)];
  }

  static Wide unscaled(double value, double shifts) {
    return Wide::scaled(value, -shift_bits * static_cast<std::int64_t>(shifts));
  }

  static Wide power_of_two_near(const Wide& value) {
    return Wide::scaled(1, value == Wide() ? 0 : value.exponent());
  }

  [[nodiscard]] Batch gather(std::size_t link, Wide Link<Wide>::*quantity,
                             const std::array<Wide, lanes>& unit) const {
    std::array<double, lanes> values{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      // Far smaller than the rest, it stays nonzero here so that it counts as a split.
      const Wide value = trial(lane).links[link].*quantity / unit[lane];
      const bool lost = value != Wide() && abs(value) < Wide(0x1p-300);
      values[lane] = lost ? 0x1p-300 : static_cast<double>(value);
    }
    return Batch::load(values.data());
  }

  template <class Links>
  void keep_in_range(Links links) {
    const Mask split = has_split(links, &Link<Batch>::gap) || has_split(links, &Link<Batch>::rate);
    if (any(split)) halt<Batch>(links, split);
    const Mask small_gaps = needs_shift(largest_of(links, &Link<Batch>::gap));
    const Mask small_rates = needs_shift(largest_of(links, &Link<Batch>::rate));
    if (!any(small_gaps || small_rates)) return;
    shift_up(links, &Link<Batch>::gap, small_gaps, gap_shifts_);
    shift_up(links, &Link<Batch>::rate, small_rates, rate_shifts_);
  }

  std::array<Link<Batch>, most_short_spheres> links_;
  Batch gap_shifts_, rate_shifts_, hits_;
  std::array<Wide, lanes> gap_unit_{}, rate_unit_{};
  std::span<Trial<Wide>* const> trials_;
  std::size_t link_count_;
  std::vector<double>& log_;  // For each logged step, the first gap's speeds and then their shifts.
};

}  // namespace

std::vector<Trial<Wide>*> run_legs(std::span<Trial<Wide>* const> trials, const Control& control) {
  std::vector<Trial<Wide>*> declined;
  std::vector<double> log;
  for (std::size_t first = 0; first < trials.size(); first += lanes) {
    const RangeCheck range;
    const auto some = trials.subspan(first, std::min(lanes, trials.size() - first));
    LaneLeg leg(some, log);
    if (trials.front()->links.size() == 3) {
      leg.run<3>(control);
    } else {
      leg.run<std::dynamic_extent>(control);
    }
    if (RangeCheck::failed()) {
      declined.insert(declined.end(), some.begin(), some.end());
    } else {
      leg.judge();
    }
  }
  return declined;
}

}  // namespace carom::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::chain {

std::vector<Trial<Wide>*> run_legs_on_lanes(Simd level, std::span<Trial<Wide>* const> trials,
                                            const Control& control) {
  return CAROM_FOR_LEVEL(level, run_legs)(trials, control);
}

}  // namespace carom::chain
#endif
