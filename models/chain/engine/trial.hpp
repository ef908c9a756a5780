// Whether the collisions of an isolated group go on for ever. docs/collapse.md gives the reasoning.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/chain/engine/links.hpp"

namespace carom::chain {

/// The proved verdict for two gaps. They must alternate, so the ratio of the opening speed to the
/// closing speed follows a Moebius map, which goes on for ever from below its repelling fixed
/// point.
template <class Fine>
bool two_gaps_collapse(const Link<Fine>& left, const Link<Fine>& right) {
  const Fine zero(0.0);
  const bool left_closes = left.rate < zero;
  const Link<Fine>& closing = left_closes ? left : right;
  const Link<Fine>& other = left_closes ? right : left;
  if (closing.rate >= zero) return false;
  const Fine& into_closing = left_closes ? left.from_right : right.from_left;
  const Fine coupling = left.from_right * right.from_left;
  const Fine middle = coupling + closing.rebound - other.rebound;
  const Fine discriminant = middle * middle + Fine(4.0) * other.rebound * coupling;
  if (discriminant < zero || coupling + closing.rebound + other.rebound <= zero) return false;
  return other.rate / -closing.rate < (middle + sqrt(discriminant)) / (into_closing + into_closing);
}

/// The numerical verdict for three gaps or more: a copy of the group is run far ahead, in legs.
template <class Fine>
class Trial {
 public:
  enum class Verdict { open, collapses, does_not };

  /// What a leg showed.
  struct Leg {
    bool all_hit = false;  ///< It ran to its end, and every gap took part.
    std::vector<Fine>
        speeds;  ///< Of the first gap's impacts, in the last logged_steps(), in any unit.
  };

  /// `again` is for a group that has collapsed before. No count is at stake then, and it is enough
  /// that its speeds die away to rounding.
  Trial(std::vector<Link<Fine>> group, std::uint64_t steps_so_far, bool again)
      : links(std::move(group)),
        leg_steps_(std::max<std::uint64_t>(
            {steps_so_far, logged_steps(),
             again ? 0 : std::max<std::uint64_t>(2048, 64 * links.size() * links.size())})),
        negligible_(fastest() * epsilon<Fine>()),
        patient_(steps_so_far >= (1U << 14U)),
        again_(again),
        touching_(largest_of(links, &Link<Fine>::gap) == Fine(0.0)) {}

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  /// A group that splits into parts of very different size usually stays split, and so fails the
  /// trial at once. Only after a long burst does a trial wait for the parts to meet again.
  [[nodiscard]] bool patient() const { return patient_; }
  /// Whether it is a cascade at one instant, in which a single run finds each impact at once.
  [[nodiscard]] bool touching() const { return touching_; }
  /// Both are multiples of 16.
  [[nodiscard]] std::uint64_t leg_steps() const { return leg_steps_; }
  [[nodiscard]] std::uint64_t logged_steps() const { return 128 * links.size(); }

  /// Takes in the leg that has just moved `links` on.
  [[gnu::noinline]] void judge(const Leg& leg) {
    if (!leg.all_hit) {
      verdict_ = Verdict::does_not;
      return;
    }
    steps_ += leg_steps_;
    const bool was_settled = settled_ || again_;
    settled_ = again_ || steps_to_wait(leg.speeds) <= static_cast<double>(steps_);
    if (was_settled && settled_ && fastest() <= negligible_) verdict_ = Verdict::collapses;
    leg_steps_ = steps_;
  }

  /// Runs and judges one leg. `poll` is called now and then, and may throw.
  template <class Poll>
  [[gnu::flatten]] void run_leg(const Poll& poll) {
    Leg leg;
    std::vector<std::uint8_t> hit(links.size());
    std::size_t j = 0;
    for (std::uint64_t left = leg_steps_; left > 0; --left) {
      if (left % stretch == 0 && !patient_ &&
          ((!touching_ && has_split(links, &Link<Fine>::gap)) ||
           has_split(links, &Link<Fine>::rate))) {
        return judge(leg);
      }
      j = close_next(j);
      if (j == links.size()) return judge(leg);
      const Fine rate = links[j].rate;
      strike(links, j, rate);
      hit[j] = 1;
      if (j == 0 && left <= logged_steps()) leg.speeds.push_back(-rate);
      if (left % 4096 == 0) poll();
    }
    leg.all_hit = std::find(hit.begin(), hit.end(), 0) == hit.end();
    judge(leg);
  }

  std::vector<Link<Fine>> links;

 private:
  // Moves on to the impact after that at link j, and returns its link, or the number of links.
  std::size_t close_next(std::size_t j) {
    if (touching_) {
      j -= j > 0 ? 1 : 0;
      while (j < links.size() && links[j].rate >= Fine(0.0)) ++j;
      return j;
    }
    const auto first = first_to_close<Fine, std::ptrdiff_t>(links);
    if (!first.found()) return links.size();
    fly(links, first.time());
    return static_cast<std::size_t>(first.index);
  }

  [[nodiscard]] Fine fastest() const { return largest_of(links, &Link<Fine>::rate); }

  // A long finite run repeats one pattern while the ratios of its speeds creep through a narrow
  // pass. Creeping by d a period, it is through in a few 1/sqrt(d) periods.
  [[nodiscard]] double steps_to_wait(const std::vector<Fine>& speeds) const {
    std::vector<double> ratios;
    ratios.reserve(speeds.size());
    for (std::size_t i = 1; i < speeds.size(); ++i) {
      ratios.push_back(static_cast<double>(speeds[i] / speeds[i - 1]));
    }
    for (std::size_t period = 1; 6 * period <= ratios.size(); ++period) {
      const std::optional<double> drift = steady_drift(ratios, period);
      if (!drift) continue;
      const double steps =
          static_cast<double>(period * logged_steps()) / static_cast<double>(speeds.size());
      return *drift == 0 ? 0 : 64 * steps / std::sqrt(*drift);
    }
    return 0;
  }

  // The largest change per period, if every phase either stands still or creeps one way.
  static std::optional<double> steady_drift(std::span<const double> ratios, std::size_t period) {
    double drift = 0;
    for (std::size_t phase = 0; phase < period; ++phase) {
      double least = 1;
      double most = -1;
      for (std::size_t i = phase + period; i < ratios.size(); i += period) {
        const double change = ratios[i] / ratios[i - period] - 1;
        if (!(std::abs(change) < 0x1p-7)) return std::nullopt;
        least = std::min(least, change);
        most = std::max(most, change);
      }
      const double size = std::max(most, -least);
      if (size <= 0x1p-46) continue;
      if (least * most < 0) return std::nullopt;
      drift = std::max(drift, size);
    }
    return drift;
  }

  std::uint64_t leg_steps_;
  std::uint64_t steps_ = 0;
  Fine negligible_;
  bool patient_;
  bool again_;
  bool touching_;
  bool settled_ = false;
  Verdict verdict_ = Verdict::open;
};

}  // namespace carom::chain
