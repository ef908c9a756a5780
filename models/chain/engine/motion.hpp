#pragma once

#include <optional>

#include "models/chain/engine/moving_floor.hpp"
#include "models/chain/engine/row.hpp"

namespace carom::chain {

/// How the sites of a row move between events.
///
/// Gravity pulls every body alike, so it acts only on the gap above the resting pile (`support`)
/// and on the gap to the right wall. A pile rides on a moving floor until that falls away.
template <class Real>
class Motion {
 public:
  using Fine = Unbounded<Real>;
  using Site = typename Row<Real>::Site;

  explicit Motion(Row<Real>& row)
      : row_(row),
        n_(row.size()),
        gravity_(row.parameters().g),
        falling_(row.parameters().g > 0 || row.parameters().is_shaken()),
        // Viscoelastic bounces die away as a power, so each further digit would cost twice the
        // work.
        resolution_(std::is_same_v<Real, double> || row.parameters().digits == 0 ||
                            row.parameters().law == Law::viscoelastic
                        ? Wide(0x1p-52)
                        : Wide::scaled(1, -(row.parameters().digits + 10L) * 10 / 3)) {
    const Parameters<Real>& p = row.parameters();
    if (!p.is_shaken()) return;
    floor_.emplace(*p.floor_amplitude, *p.floor_frequency, p.g);
    row[0].v = Fine(floor_->velocity(floor_->phase_at({})));
    row[0].rate = sum_or_zero(row[0].rate, -row[0].v);
  }

  /// Flights below this part of the clock's reading take no time.
  [[nodiscard]] const Wide& resolution() const { return resolution_; }
  [[nodiscard]] bool falling() const { return falling_; }
  [[nodiscard]] const std::optional<MovingFloor<Real>>& floor() const { return floor_; }
  [[nodiscard]] const Fine& gravity() const { return gravity_; }

  /// What presses a body onto the floor, and a bound on that for all times.
  [[nodiscard]] Fine weight(const Time<Real>& now) const {
    return larger(gravity_ + floor_acceleration(now), Fine(0.0));
  }
  [[nodiscard]] Fine most_weight() const {
    return floor_ ? gravity_ + Fine(floor_->peak_acceleration()) : gravity_;
  }

  [[nodiscard]] SiteIndex support() const { return support_; }
  void set_support(SiteIndex j) { support_ = j; }
  /// Whether the body above the pile, or above the bare floor, has come to rest on it.
  [[nodiscard]] bool rests_on_support(const Time<Real>& now) const {
    if (!falling_ || support_ >= n_ || !row_.is_gap(support_) || !row_.joined(support_))
      return false;
    return support_ > 0 || !(row_.parameters().left_temperature || now < lifted_until);
  }
  void raise_support() {
    const SiteIndex below = std::exchange(support_, row_.next(support_));
    row_[support_].v = row_[below].v;
  }
  /// The pile must have no bonds to the floor.
  void lift_off(const Time<Real>& now) {
    support_ = 0;
    lifted_until = now + floor_->rest_of_lift(floor_->phase_at(now));
  }

  [[nodiscard]] bool accelerates(SiteIndex j) const {
    if (!falling_) return false;
    if (floor_ && j == support_) return j <= n_;
    return support_ < n_ && (j == support_ || j == n_) && row_.is_gap(j);
  }
  /// Of a gap that accelerates.
  [[nodiscard]] Fine acceleration(SiteIndex j, const Time<Real>& now) const {
    return j == support_ ? steady_acceleration(j) - floor_acceleration(now) : gravity_;
  }

  /// The time to the next event at gap j.
  std::optional<Fine> flight(SiteIndex j, const Time<Real>& now) {
    const Site& site = row_[j];
    if (!accelerates(j)) return linear_collision_time(site.gap, site.rate);
    if (floor_ && j == support_) return flight_above_floor(now);
    return quadratic_collision_time(site.gap, site.rate, steady_acceleration(j));
  }
  /// Whether the event that flight(j) last gave is that the pile leaves the floor.
  [[nodiscard]] bool lifts_at(SiteIndex j) const { return lift_is_next_ && j == support_; }

  /// Moves `site`, which is site s or a copy of it, on by `time` from the time `from`.
  void advance(Site& site, SiteIndex s, const Fine& time, const Time<Real>& from,
               bool with_position = true) const {
    if (floor_ && s <= support_) [[unlikely]] {
      return ride(site, s, time, from);
    }
    if (accelerates(s)) {
      const Fine gained = steady_acceleration(s) * time;
      site.gap = moved_gap(site.gap, time * add_scaled(site.rate, gained, 0.5));
      site.rate = site.rate + gained;
    } else {
      site.gap = moved_gap(site.gap, time * site.rate);
    }
    if (falling_ && s > support_ && s <= n_) {
      const Fine gained = -gravity_ * time;
      if (with_position) site.x += static_cast<Real>(time * add_scaled(site.v, gained, 0.5));
      site.v = site.v + gained;
    } else if (with_position) {
      site.x += static_cast<Real>(time * site.v);
    }
  }

  Time<Real> lifted_until;  ///< Until then the floor falls away from a pile that it has let go.

 private:
  [[nodiscard]] Fine steady_acceleration(SiteIndex j) const {
    return j != support_ ? gravity_ : j < n_ ? -gravity_ : Fine(0.0);
  }
  [[nodiscard]] Fine floor_acceleration(const Time<Real>& now) const {
    return floor_ ? Fine(floor_->acceleration(floor_->phase_at(now))) : Fine(0.0);
  }

  [[gnu::noinline]] std::optional<Fine> flight_above_floor(const Time<Real>& now) {
    std::optional<Fine> flight;
    if (support_ < n_) {
      const Site& site = row_[support_];
      const bool leaving = support_ == 0 && now < lifted_until && site.rate >= Fine(0.0);
      flight =
          floor_->impact(now, site.gap, site.rate, Fine(leaving ? lifted_until - now : Real(0.0)));
    }
    const std::optional<Real> lift =
        support_ > 0 ? floor_->time_to_lift(floor_->phase_at(now)) : std::nullopt;
    lift_is_next_ = lift && (!flight || Fine(*lift) < *flight);
    return lift_is_next_ ? Fine(*lift) : flight;
  }

  [[gnu::noinline]] void ride(Site& site, SiteIndex s, const Fine& time,
                              const Time<Real>& from) const {
    const auto phase = floor_->phase_at(from);
    const auto moved = floor_->departure(phase, time);
    const Fine velocity(floor_->velocity(phase));
    site.x += static_cast<Real>(velocity * time + moved.height);
    site.v = velocity + moved.velocity;
    if (s != support_ || !row_.is_gap(s)) return;
    const Fine gained = steady_acceleration(s) * time;
    site.gap = moved_gap(site.gap, time * add_scaled(site.rate, gained, 0.5) - moved.height);
    site.rate = site.rate + gained - moved.velocity;
  }

  Row<Real>& row_;
  SiteIndex n_;
  Fine gravity_;
  bool falling_;
  Wide resolution_;
  std::optional<MovingFloor<Real>> floor_;
  SiteIndex support_ = 0;
  bool lift_is_next_ = false;
};

}  // namespace carom::chain
