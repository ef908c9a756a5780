#include "models/chain/collapse/trial.hpp"

#include <numbers>

#include "models/chain/collapse/pattern.hpp"

namespace carom::chain {
namespace {

/// Sees, in the later half of a leg, which links take part and whether the shape comes back.
class Recurrence {
 public:
  Recurrence(std::size_t links, std::uint64_t length, bool stops_at_period)
      : hit_(links), from_(length / 2), stops_(stops_at_period) {}

  template <class Number>
  bool operator()(const std::vector<Link<Number>>& links, std::size_t j, std::uint64_t step) {
    steps = step + 1;
    if (step < from_) return false;
    hit_[j] = 1;
    if (step == from_) {
      link_ = j;
      for (const Link<Number>& link : links)
        shape_.push_back({Wide(link.gap), Wide(link.rate), {}, {}, {}, {}});
      return false;
    }
    if (j != link_ || !stops_ || step - from_ > longest_period) return false;
    const double change = change_of_shape(links, shape_, near);
    comes_near = comes_near || change <= near;
    if (change <= 0x1p-36) period = step - from_;
    return period > 0;
  }

  [[nodiscard]] bool all_hit() const { return std::ranges::find(hit_, 0) == hit_.end(); }

  std::uint64_t steps = 0;
  std::uint64_t period = 0;
  bool comes_near = false;

 private:
  static constexpr double near = 0x1p-9;
  static constexpr std::uint64_t longest_period = 4096;

  std::vector<std::uint8_t> hit_;
  std::vector<Link<Wide>> shape_;
  std::uint64_t from_;
  std::size_t link_ = 0;
  bool stops_;
};

class Trial {
 public:
  Trial(const Suspect& group, const Control& control)
      : group_(group),
        control_(control),
        copy_(group, control),
        negligible_(copy_.fastest() * epsilon<Wide>()),
        size_(group.links.size()),
        first_leg_(512 + 4 * size_ * size_ * std::min<std::uint64_t>(size_, 32)) {}

  /// For a count that is already infinite, it is enough that the speeds fall to rounding.
  Finding dies_away(std::uint64_t leg) {
    for (leg = std::max(leg, group_.burst); !has_fallen(); leg *= 2) {
      Recurrence watch(size_, leg, false);
      if (!copy_.run<false>({leg}, watch) || !watch.all_hit()) return Finding::ends;
    }
    return Finding::presumed;
  }

  Finding decide(bool checked, std::uint64_t allowance) {
    bool may_prove = true;
    double handicap = first_handicap();
    for (std::uint64_t leg = first_leg_;;) {
      const std::uint64_t steps = std::min(leg, std::max(longest_trial - done_, first_leg_));
      Recurrence watch(size_, steps, may_prove);
      if (!copy_.run<false>({steps}, watch)) return Finding::ends;
      done_ += watch.steps;
      if (!watch.all_hit() && done_ > 2 * group_.burst && done_ < longest_trial)
        return Finding::ends;
      if (watch.period > 0) {
        if (const std::optional<Finding> finding = prove(watch.period, checked)) return *finding;
        may_prove = false;
        continue;
      }
      const bool settling = watch.comes_near && leg < std::min(64 * first_leg_, longest_trial / 8);
      if (!settling && watch.all_hit() && meets_criterion({steps, handicap})) {
        return leg == first_leg_ ? Finding::clear : Finding::presumed;
      }
      if (!settling && done_ >= std::min(allowance, longest_trial)) return Finding::undecided;
      leg *= 8;
      handicap /= 2;
    }
  }

  bool is_clear() {
    Recurrence watch(size_, done_ = first_leg_, false);
    return copy_.run<false>({first_leg_}, watch) && watch.all_hit() &&
           meets_criterion({first_leg_, first_handicap()});
  }

  [[nodiscard]] std::uint64_t first_leg() const { return first_leg_; }

 private:
  [[nodiscard]] bool has_fallen() const { return copy_.fastest() <= negligible_; }

  [[nodiscard]] double first_handicap() const { return is_even() ? 0.04 : 0.16; }
  [[nodiscard]] bool meets_criterion(const Rehearsal::Leg& leg) const {
    return has_fallen() && (is_below_formula() || survives(leg));
  }

  [[nodiscard]] bool survives(const Rehearsal::Leg& leg) const {
    Rehearsal handicapped = copy_;
    Recurrence watch(size_, leg.steps, false);
    return handicapped.run<false>(leg, watch) && watch.all_hit();
  }

  std::optional<Finding> prove(std::uint64_t period, bool checked) {
    for (Link<Wide>& link : copy_.links) link.gap_error = link.rate_error = Wide();
    if (!repeats_for_ever(copy_, period)) return std::nullopt;
    if (!checked) return Finding::proved;
    // The run itself must reach the pattern. The copy is in doubles, whatever the run is in.
    Rehearsal again(group_, control_);
    std::uint64_t number = 0;
    for (Link<Wide>& link : again.links) {
      link.gap_error =
          link.gap_error + link.gap * Wide(double_disturbance * disturbance_weight(number++));
      link.rate_error =
          link.rate_error + link.rate * Wide(double_disturbance * disturbance_weight(number++));
    }
    Unwatched unwatched;
    const bool sure = again.run<true>({done_, 0, double_disturbance}, unwatched) && !again.doubtful;
    return sure && repeats_for_ever(again, period) ? Finding::proved : Finding::unconfirmed;
  }

  /// The walls at its ends.
  [[nodiscard]] std::size_t walls() const {
    return (group_.links[1].from_left == Wide(1.0) ? 1 : 0) +
           (group_.links[size_ - 2].from_right == Wide(1.0) ? 1 : 0);
  }

  /// Whether the spheres are equal, and all restitutions too.
  [[nodiscard]] bool is_even() const {
    std::size_t halves = 0;
    for (const Link<Wide>& link : group_.links)
      halves += (link.from_left == Wide(0.5) ? 1 : 0) + (link.from_right == Wide(0.5) ? 1 : 0);
    return halves + walls() == 2 * (size_ - 1) &&
           std::ranges::min(group_.e) == std::ranges::max(group_.e);
  }

  // For few equal spheres, no order of collisions has been found to end below the formula. Within
  // d of it the speeds may creep towards an end for about 1/sqrt(d) collisions at each gap.
  [[nodiscard]] bool is_below_formula() const {
    if (!is_even() || size_ + walls() > 5) return false;
    const auto gaps = static_cast<double>(size_);
    const double spheres = walls() > 0 ? 2 * gaps : gaps + 1;  // A wall is a mirror.
    const double root = portable::tan(std::numbers::pi / 4 * (1 - 2 / spheres));
    const double creep = 4 * gaps / static_cast<double>(done_);
    return group_.e[0] < root * root - creep * creep;
  }

  const Suspect& group_;
  const Control& control_;
  Rehearsal copy_;
  Wide negligible_;
  std::size_t size_;
  std::uint64_t first_leg_;
  std::uint64_t done_ = 0;
};

}  // namespace

Finding try_for_collapse(const Suspect& group, Stakes stakes, std::uint64_t allowance,
                         const Control& control) {
  Trial trial(group, control);
  if (stakes == Stakes::nothing) return trial.dies_away(64 * group.links.size());
  if (stakes == Stakes::event) return trial.dies_away(trial.first_leg());
  if (stakes == Stakes::clarity) return trial.is_clear() ? Finding::clear : Finding::undecided;
  return trial.decide(stakes == Stakes::checked_count, allowance);
}

}  // namespace carom::chain
