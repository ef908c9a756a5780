#pragma once

#include <optional>

#include "models/chain/engine/row.hpp"
#include "models/chain/engine/trial.hpp"
#include "models/model.hpp"

namespace carom::chain {

/// Neighbouring gaps whose collisions may never end.
template <class Fine>
struct Suspect {
  std::size_t first = 0;
  std::size_t last = 0;
  bool settles = false;                ///< Gravity, not the impacts alone, brings it to rest.
  std::optional<Trial<Fine>> trial{};  ///< Without one, the collapse is certain.
};

/// Watches a burst: collisions that follow each other within rounding of the clock. Each time its
/// length doubles, it looks at the gaps that were hit in the later half. docs/collapse.md explains.
template <class Real>
class CollapseDetector {
 public:
  using Fine = Unbounded<Real>;

  explicit CollapseDetector(Row<Real>& row) : row_(row) {}

  void end_burst() { steps_ = 0; }

  /// Notes a collision of the burst, and says whether it is time to look().
  bool note(std::size_t j, const Fine& flight, const Fine& speed) {
    if (++steps_ > first_window) {
      row_[j].hit = true;
      window_time_ = window_time_ + flight;
      window_speed_ = larger(window_speed_, speed);
    }
    return steps_ >= first_window && std::has_single_bit(steps_);
  }

  /// Looks at the gaps around j, among the sites from `first` to `last`.
  [[gnu::noinline]] std::optional<Suspect<Fine>> look(std::size_t j, std::size_t first,
                                                      std::size_t last, const Time<Real>& now) {
    std::optional<Suspect<Fine>> suspect;
    if (steps_ > first_window) {
      Suspect<Fine> active{j, j};
      while (active.first > first && row_[row_.previous(active.first)].hit) {
        active.first = row_.previous(active.first);
      }
      while (active.last < last && row_[row_.next(active.last)].hit) {
        active.last = row_.next(active.last);
      }
      if (relapses(active) || examine(active, now)) suspect = std::move(active);
    }
    for (std::size_t s = first; s <= last; s = row_.next(s)) row_[s].hit = false;
    window_time_ = window_speed_ = Fine(0.0);
    return suspect;
  }

  /// Gravity takes this speed away within 256 roundings of the clock.
  [[nodiscard]] Fine settling_speed(const Time<Real>& now) const {
    return row_.gravity() * Fine(Real(now.value() * row_.resolution() * 256));
  }

 private:
  static constexpr std::uint64_t first_window = 4;
  static constexpr std::uint64_t longest_relapse = 1U << 15U;

  // Touching spheres take a number of steps that grows exponentially with their number. For those
  // that have collapsed before, the count is already infinite and their order is a convention.
  [[nodiscard]] bool relapses(const Suspect<Fine>& group) const {
    return steps_ >= longest_relapse && window_time_ == Fine(0.0) && collapsed_before(group);
  }

  [[nodiscard]] bool collapsed_before(const Suspect<Fine>& group) const {
    std::size_t collapsed = 0;
    for (std::size_t j = group.first; j <= group.last; j = row_.next(j))
      collapsed += row_[j].collapsed ? 1 : 0;
    return collapsed >= 2;
  }

  bool examine(Suspect<Fine>& group, const Time<Real>& now) const {
    Fine speed(0.0);
    for (std::size_t j = group.first; j <= group.last; j = row_.next(j)) {
      speed = larger(speed, abs(row_[j].rate));
    }
    const bool on_left_wall = row_.fixed_before(group.first);
    const bool jammed = on_left_wall && row_.fixed_after(group.last);

    group.settles = on_left_wall && !jammed && speed <= settling_speed(now);
    const bool two_gaps = row_.next(group.first) == group.last;
    const bool dying = speed * Fine(256.0) <= window_speed_;
    if (speed == Fine(0.0) || !(jammed || group.settles || two_gaps || dying)) return false;

    std::vector<Link<Fine>> links = links_of(group, speed, now);
    const auto elastic = [](const Link<Fine>& link) { return link.rebound == Fine(-1.0); };
    const auto plastic = [](const Link<Fine>& link) { return link.rebound >= Fine(0.0); };
    if (std::ranges::all_of(links, elastic)) {
      if (!jammed) return false;
      throw RunFailure(static_cast<double>(now.value()),
                       "elastic collisions repeat for ever at one instant, since the spheres fill "
                       "the space between the walls");
    }
    if (group.settles) return true;
    // Between walls only rest ends the collisions, and only a plastic impact can reach it.
    if (jammed) {
      return std::ranges::none_of(links, plastic) || speed <= window_speed_ * epsilon<Fine>();
    }
    const bool constant = row_.parameters().law != Law::viscoelastic ||
                          std::ranges::all_of(links, [&](const Link<Fine>& link) {
                            return elastic(link) || plastic(link);
                          });
    if (links.size() < 2 || !constant || !isolated(group, speed)) return false;
    if (links.size() == 2) return two_gaps_collapse(links[0], links[1]);
    group.trial.emplace(std::move(links), steps_, collapsed_before(group));
    return true;
  }

  [[nodiscard]] std::vector<Link<Fine>> links_of(const Suspect<Fine>& group, const Fine& speed,
                                                 const Time<Real>& now) const {
    std::vector<Link<Fine>> links;
    Fine from_left(0.0);
    for (std::size_t j = group.first; j <= group.last; j = row_.next(j)) {
      const Impact<Real> impact(row_.shares(j), row_.restitution(j, speed, now));
      if (!links.empty()) links.back().from_right = Fine(impact.first);
      links.push_back({row_[j].gap, row_[j].rate, Fine(impact.rebound), from_left, Fine(0.0)});
      from_left = Fine(impact.second);
    }
    return links;
  }

  // Whether nothing else can reach the group in the time that it has left, by a wide margin.
  [[nodiscard]] bool isolated(const Suspect<Fine>& group, const Fine& speed) const {
    const Fine margin(0x1p20);
    const Fine time = window_time_ * margin;
    const Fine sway = speed * margin + row_.gravity() * time;
    // Gravity may yet pull a group off the right wall.
    if (row_.fixed_after(group.last) && row_.gravity() * time > speed * epsilon<Fine>()) {
      return false;
    }
    const auto clear = [&](std::size_t j, bool loses_ties) {
      if (!row_.is_gap(j) || row_[j].rate >= sway) return true;
      const Fine reach = time * (sway - row_[j].rate);
      return loses_ties ? row_[j].gap >= reach : row_[j].gap > reach;
    };
    return (row_.fixed_before(group.first) || clear(row_.previous(group.first), false)) &&
           clear(row_.next(group.last), true);
  }

  Row<Real>& row_;
  std::uint64_t steps_ = 0;
  Fine window_time_ = Fine(0.0);
  Fine window_speed_ = Fine(0.0);
};

}  // namespace carom::chain
