#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/chain/collapse/suspect.hpp"
#include "models/model.hpp"

namespace carom::chain {

/// A copy of a suspect that runs ahead alone.
class Rehearsal {
 public:
  /// A number of collisions to run.
  struct Leg {
    std::uint64_t steps = 0;
    /// The part of the way from each restitution to 1 that it is raised by. It doubles over the
    /// leg, so that no narrow range of restitutions decides.
    double handicap = 0;
    double disturbance = 0;  ///< Of the restitution, if the errors are carried.
  };

  Rehearsal(const Suspect& group, const Control& control)
      : links(group.links), e_(group.e), ring_(group.first_in_tie > 0), control_(&control) {
    // With no coupling between its two ends, it may begin at any link.
    const auto first = static_cast<std::ptrdiff_t>(group.first_in_tie);
    std::rotate(links.begin(), links.begin() + first, links.end());
    std::rotate(e_.begin(), e_.begin() + first, e_.end());
  }

  /// Says whether collisions are still left. watch(links, j, step) is called after each, and ends
  /// the leg early by returning true. The leg may start again, with `watch` as it was.
  template <bool Checked, class Watch>
  bool run(const Leg& leg, Watch& watch) {
    const Watch fresh = watch;
    const bool was_doubtful = doubtful;
    Stop stop = Stop::out_of_range;
    if (std::ranges::min(e_) >= 0x1p-12) stop = run_in_doubles<Checked>(leg, watch);
    if (stop == Stop::out_of_range) {
      watch = fresh;
      doubtful = was_doubtful;
      stop = run_on<Checked>(links, leg, watch, [] { return true; });
    }
    return stop == Stop::goes_on;
  }

  [[nodiscard]] Wide fastest() const { return Sizes<Wide>(links, &Link<Wide>::rate).most; }

  std::vector<Link<Wide>> links;
  bool doubtful = false;  ///< Whether rounding could have changed the order in a checked leg.

 private:
  enum class Stop { goes_on, ended, out_of_range };

  // Only ratios matter, so the gaps and the rates each have a unit that keeps them in range.
  template <bool Checked, class Watch>
  Stop run_in_doubles(const Leg& leg, Watch& watch) {
    Wide gap_unit = unit_of(&Link<Wide>::gap);
    Wide rate_unit = unit_of(&Link<Wide>::rate);
    if (gap_unit == Wide() || rate_unit == Wide()) return Stop::out_of_range;
    std::vector<Link<double>> fast;
    fast.reserve(links.size());
    for (const Link<Wide>& link : links) {
      fast.push_back({static_cast<double>(link.gap / gap_unit),
                      static_cast<double>(link.rate / rate_unit),
                      Checked ? static_cast<double>(link.gap_error / gap_unit) : 0,
                      Checked ? static_cast<double>(link.rate_error / rate_unit) : 0,
                      static_cast<double>(link.from_left), static_cast<double>(link.from_right)});
    }
    const auto rescale = [&](auto value, auto error, Wide& unit) {
      const Sizes<double> sizes(fast, value);
      if (sizes.most > 0 && (sizes.most < 0x1p-100 || sizes.most > 0x1p100)) {
        const double factor = sizes.most < 1 ? 0x1p100 : 0x1p-100;
        for (Link<double>& link : fast) link.*value *= factor, link.*error *= factor;
        unit = unit / Wide(factor);
      }
      return sizes.least >= sizes.most * widest_spread;
    };
    const Stop stop = fused<double>([&] {
      return run_on<Checked>(fast, leg, watch, [&] {
        return rescale(&Link<double>::gap, &Link<double>::gap_error, gap_unit) &&
               rescale(&Link<double>::rate, &Link<double>::rate_error, rate_unit);
      });
    });
    for (std::size_t i = 0; stop == Stop::goes_on && i < links.size(); ++i) {
      links[i].gap = Wide(fast[i].gap) * gap_unit;
      links[i].rate = Wide(fast[i].rate) * rate_unit;
      if (!Checked || doubtful) continue;
      links[i].gap_error = Wide(fast[i].gap_error) * gap_unit;
      links[i].rate_error = Wide(fast[i].rate_error) * rate_unit;
    }
    return stop;
  }

  // Zero if one unit cannot serve.
  [[nodiscard]] Wide unit_of(Wide Link<Wide>::*quantity) const {
    const Sizes<Wide> sizes(links, quantity);
    if (sizes.most == Wide()) return Wide(1.0);
    return sizes.least < sizes.most * Wide(widest_spread) ? Wide()
                                                          : Wide::scaled(1, sizes.most.exponent());
  }

  template <bool Checked, class Number, class Watch, class KeepInRange>
  Stop run_on(std::vector<Link<Number>>& all, const Leg& leg, Watch& watch,
              const KeepInRange& keep_in_range) {
    const Number zero(0.0);
    const std::size_t count = all.size();
    const bool touching = Sizes<Number>(all, &Link<Number>::gap).most == zero;
    const double ramp = leg.handicap / static_cast<double>(leg.steps);
    std::size_t j = 0;
    for (std::uint64_t done = 0; done < leg.steps; ++done) {
      if (done % stretch == 0 && !keep_in_range()) return Stop::out_of_range;
      if (done % 4096 == 0) control_->check();
      Step<Number> step{zero, zero, {zero, zero}, {zero, zero}};
      j = touching ? first_closing(all, j) : first_to_close(all);
      if (j == count) return Stop::ended;
      const Link<Number> struck = all[j];
      if (!touching) {
        step.flight = closing_time(struck.gap, struck.rate);
        if constexpr (Checked) {
          step.flight_error =
              error_of_flight(struck.gap_error, struck.rate_error, step.flight, struck.rate);
        }
        for (Link<Number>& link : all) fly<Checked>(link, step);
      }
      const Number e(e_[j] + (1 - e_[j]) * (leg.handicap + ramp * static_cast<double>(done)));
      step.blow = Blow<Number>::of(struck.rate, e);
      if constexpr (Checked) {
        step.blow_error =
            Blow<Number>::error_of(struck.rate, struck.rate_error, e, Number(leg.disturbance), 0);
        doubtful = doubtful || is_unclear(struck.rate, struck.rate_error);
      }
      doubtful = strike<Checked>(all, j, ring_, step) || doubtful;
      if ((Checked && doubtful) || watch(all, j, done)) break;
    }
    return Stop::goes_on;
  }

  // In a cascade the next impact is beside the last, or to its right.
  template <class Number>
  [[nodiscard]] std::size_t first_closing(const std::vector<Link<Number>>& all,
                                          std::size_t last) const {
    std::size_t j = last == 0 || (ring_ && last + 1 == all.size()) ? 0 : last - 1;
    while (j < all.size() && all[j].rate >= Number(0.0)) ++j;
    return j;
  }

  template <class Number>
  static std::size_t first_to_close(const std::vector<Link<Number>>& all) {
    FirstToClose<Number, std::size_t> first(all.size());
    for (std::size_t j = 0; j < all.size(); ++j) first.offer(all[j].gap, all[j].rate, j);
    return first.index;
  }

  static constexpr double widest_spread = 0x1p-150;

  std::vector<double> e_;
  bool ring_;
  const Control* control_;
};

/// A watch that sees nothing.
struct Unwatched {
  template <class Links>
  bool operator()(const Links& /*links*/, std::size_t /*j*/, std::uint64_t /*step*/) const {
    return false;
  }
};

}  // namespace carom::chain
