#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "kernel/numeric/precise.hpp"
#include "models/chain/engine/motion.hpp"
#include "models/chain/plain/links.hpp"

namespace carom::chain {

/// Carries the errors of rounding.hpp beside a row, and finds out when they could have changed the
/// order of the collisions. Its calls are for a check that is active().
///
/// In doubles, whatever cannot be told from zero is a doubt. With more precision it may be a tie,
/// and is then set to zero.
template <class Real>
class OrderCheck {
 public:
  using Fine = Unbounded<Real>;
  static constexpr bool finds_ties = std::is_same_v<Real, Precise>;

  OrderCheck(Row<Real>& row, const Motion<Real>& motion)
      : row_(row), motion_(motion), errors_(row.parameters().n + 2) {
    update_disturbance();
  }

  void start() {
    for_each_sphere(
        row_.parameters(), [](std::size_t, const Sphere<Real>&) {},
        [&](std::size_t j, StartingGap<Real> gap) {
          if (j == 0) gap.rate_scale += static_cast<Real>(abs(row_[0].v));
          errors_[j] = {gap.gap_error(j, disturbance_), gap.rate_error(j, disturbance_)};
          const auto s = static_cast<SiteIndex>(j);
          settle_tie(row_[s].gap, errors_[j].gap, Wide(gap.gap_scale));
          after_kick(s, Wide(gap.rate_scale));
        });
  }

  [[nodiscard]] bool active() const { return active_; }
  [[nodiscard]] bool doubtful() const { return doubtful_; }
  void doubt() {
    doubtful_ = doubtful_ || active_;
    active_ = false;
  }
  /// For a count that is already infinite.
  void stop() { active_ = false; }

  [[nodiscard]] const Wide& disturbance() const { return disturbance_; }
  GapErrors& operator[](SiteIndex j) { return errors_[row_.wrapped(j)]; }
  const GapErrors& operator[](SiteIndex j) const { return errors_[row_.wrapped(j)]; }
  void prefetch(SiteIndex j) const { __builtin_prefetch(&errors_[j]); }

  /// Follows Motion::advance. `lag` is the clock_error that the site's errors were shifted by.
  void coast(SiteIndex s, const Wide& time, const Time<Real>& from, const Wide& lag) {
    GapErrors& error = errors_[s];
    error.gap = error.gap + time * error.rate;
    if (motion_.floor() && s == motion_.support()) follow_floor(error, time, from, lag);
  }

  /// How much later than this run the disturbed one closes gap j, which this one has just closed.
  [[nodiscard]] Wide delay_at(SiteIndex j) const {
    const Wide rate(row_[j].rate);
    return rate < Wide() ? closing_time(errors_[j].gap, rate) : Wide();
  }

  /// Moves the disturbed run on by `delay`, at site s.
  void shift(SiteIndex s, const Wide& delay, const Time<Real>& now) {
    errors_[s].gap = errors_[s].gap + delay * Wide(row_[s].rate);
    if (motion_.accelerates(s))
      errors_[s].rate = errors_[s].rate + delay * Wide(motion_.acceleration(s, now));
  }

  /// Ends a flight of site s, whose own rounding is the least that its error can be.
  void arrive(SiteIndex s, const Wide& time, const Wide& delay, const Time<Real>& now) {
    shift(s, delay, now);
    const Wide moved = abs(time * Wide(row_[s].rate));
    Wide& error = errors_[s].gap;
    if (abs(error) < moved * disturbance_) error = moved * disturbance_;
    settle_tie(row_[s].gap, error, larger(moved, abs(delay * Wide(row_[s].rate))), true);
  }

  /// Before the impact at j.
  void check_impact(SiteIndex j) {
    if (is_unclear(Wide(row_[j].rate), errors_[j].rate)) doubt();
    const auto check_beside = [&](SiteIndex k) {
      if (row_.is_gap(k) && is_unclear(Wide(row_[k].gap), (*this)[k].gap)) doubt();
    };
    if (!row_.fixed_before(j)) check_beside(row_.previous(j));
    check_beside(row_.next(j));
  }

  /// After the rate of gap j has changed by about `size`.
  void after_kick(SiteIndex j, const Wide& size) {
    auto& site = row_[j];
    GapErrors& error = (*this)[j];
    settle_tie(site.rate, error.rate, size);
    if (row_.touching(j) && is_unclear(Wide(site.rate), error.rate)) doubt();
    if (j == row_.size() && j != motion_.support() && motion_.accelerates(j)) check_graze(j);
  }

  /// For a decision that turns on the sign of `margin`. Says whether it is a tie.
  bool is_tie(const Real& margin, const Wide& error, const Wide& scale) {
    if (!is_unclear(Wide(margin), error)) return false;
    if (!is_sharp_enough(error, scale)) doubt();
    return active_;
  }

  /// For each gap, once no collision is left.
  void check_parting(SiteIndex j) {
    if (is_unclear(Wide(row_[j].rate), errors_[j].rate)) doubt();
  }

  /// For each gap at the end time t, which is `rest` after its errors were last moved.
  void check_at_end(SiteIndex j, const typename Row<Real>::Site& site, const Wide& rest,
                    const Wide& lag, const Wide& t) {
    const Wide rate(site.rate);
    const Wide error =
        abs(errors_[j].gap + rest * errors_[j].rate - lag * rate) + abs(rate) * t * disturbance_;
    if (!is_unclear(Wide(site.gap), error)) return;
    if (rate < Wide() ||
        !is_sharp_enough(error, larger(rate, abs(errors_[j].rate) / disturbance_) * t))
      doubt();
  }

  /// Drops the bits of the thread's precision that chaos has made meaningless, as a flight shows.
  void shed_precision(const Wide& flight, const Wide& delay) requires finds_ties {
    if (flight == Wide() || delay == Wide()) return;
    const long known = flight.exponent() - delay.exponent();
    const long enough = known + output_bits() + 256;
    // One flight far shorter than the rest looks worse than the run is, so bits go slowly.
    if (enough + 64 > Precise::bits()) return;
    Precise::set_bits(Precise::bits() - 32);
    update_disturbance();
  }

  Wide clock_error;  ///< Of the open group.

 private:
  // Doubt comes this much sooner than it must, so that a run with none has right digits too.
  [[nodiscard]] long output_bits() const {
    if (!finds_ties) return 0;
    return Precise::bits_for_digits(std::max(row_.parameters().digits, 12U));
  }
  void update_disturbance() {
    disturbance_ = Wide(epsilon<Real>()) * Wide::scaled(disturbance_in_roundings, output_bits());
  }

  // A difference that is not zero, yet far below its terms, comes from numbers of very different
  // sizes that have met in a sum. So a tie must hold to many more bits than any such have spanned.
  [[nodiscard]] bool is_sharp_enough(const Wide& error, const Wide& scale) const {
    return finds_ties && abs(error) <= scale * Wide::scaled(1, -(96 + 2 * widest_span_));
  }

  void settle_tie(Fine& value, Wide& error, const Wide& size, bool is_gap = false) {
    if constexpr (finds_ties) {
      const Wide rounded(value);
      if (is_unclear(rounded, error)) {
        if (!is_sharp_enough(error, size)) return;
        value = 0.0;
        error = Wide();
      } else if (rounded != Wide() && size != Wide() && (!is_gap || size > abs(error))) {
        widest_span_ = std::max(widest_span_, std::abs(rounded.exponent() - size.exponent()));
      }
    }
  }

  [[gnu::noinline]] void check_graze(SiteIndex j) {
    auto& site = row_[j];
    const GapErrors& error = errors_[j];
    const Wide g(motion_.gravity());
    const Wide gap(site.gap);
    const Wide rate(site.rate);
    const Wide discriminant(discriminant_of(site.gap, site.rate, motion_.gravity()));
    if (!may_graze_wall(gap, rate, error.gap, error.rate, g, discriminant, disturbance_)) return;
    const Wide blur = abs(rate * error.rate / g) + abs(error.gap) + gap * disturbance_;
    if (!is_sharp_enough(blur, gap)) return doubt();
    site.gap = site.gap + Fine(blur * Wide(4.0));  // A touch is no collision.
  }

  // The disturbed run meets the floor at another phase.
  [[gnu::noinline]] void follow_floor(GapErrors& error, const Wide& time, const Time<Real>& from,
                                      const Wide& lag) {
    const MovingFloor<Real>& floor = *motion_.floor();
    const auto phase = floor.phase_at(from);
    const Wide before(floor.acceleration(phase));
    const Wide after(floor.acceleration(floor.phase_at(from + static_cast<Real>(Fine(time)))));
    const Wide delay = lag + Wide(from.value()) * disturbance_;
    error.gap =
        error.gap - delay * (Wide(floor.departure(phase, Fine(time)).velocity) - before * time);
    error.rate = error.rate - delay * (after - before);
    // Flights that just miss the floor are not checked, so errors must stay far below its stroke.
    if (abs(clock_error * Wide(floor.angular_frequency())) > Wide(0x1p-10)) doubt();
  }

  Row<Real>& row_;
  const Motion<Real>& motion_;
  std::vector<GapErrors> errors_;
  Wide disturbance_;
  std::int64_t widest_span_ = 0;  // In bits, between the terms of a sum, or a term and the result.
  bool active_ = true;
  bool doubtful_ = false;
};

}  // namespace carom::chain
