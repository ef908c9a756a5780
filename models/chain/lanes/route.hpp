#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "models/chain/plain/plain_chain.hpp"

namespace carom::chain {

/// The order of the collisions in one short run. Its neighbours in a sweep nearly always have the
/// same, and a step whose link is known takes a third of the time.
class Route {
 public:
  [[nodiscard]] std::span<const std::uint8_t> links() const { return {links_.data(), length_}; }

  /// Begins to note a run, unless the route will not be tried next.
  void restart() {
    length_ = 0;
    noting_ = rest_ == 0;
  }
  [[nodiscard]] bool is_noting() const { return noting_; }
  void note(double link) {
    if (link >= 0) links_[length_++] = static_cast<std::uint8_t>(link);
    if (length_ == links_.size()) {
      close();
      length_ = 0;
    }
  }
  void close() { noting_ = false; }

  /// After each miss in a row, twice as many blocks go by untried, so that misses cost little.
  bool is_worth_trying() {
    rest_ -= rest_ > 0 ? 1 : 0;
    return length_ > 0;
  }
  void report(bool followed) {
    rest_ = followed ? 0 : (1U << misses_) - 1;
    misses_ = followed ? 0 : std::min(misses_ + 1, 6U);
  }

 private:
  std::array<std::uint8_t, 64> links_{};
  std::size_t length_ = 0;
  unsigned misses_ = 0;
  unsigned rest_ = 0;
  bool noting_ = false;
};

/// Takes fresh runs along a route to their end, with no masks and no errors. It is for an open
/// chain without gravity, where no impact makes an error larger. So one bound serves for all.
template <class Lanes, std::size_t Count, bool SteadyLaw>
class RouteFollower {
 public:
  /// The chain must have its laws.
  RouteFollower(PlainChain<Lanes>& chain, const PlainStart<Lanes>& start)
      : chain_(chain), start_(start), least_gap_(start.gap_scale), least_speed_(start.speed_scale) {
    if constexpr (in_place) links_ = chain.used();
    for (std::size_t i = 0; i < links_.size(); ++i) {
      links_[i].gap = start.links[i].gap;
      links_[i].rate = start.links[i].rate;
    }
  }

  /// Says whether every run took the route, so clearly that PlainChain::collide would have had no
  /// doubt. The bits are then the same too.
  ///
  /// An error e in the gaps moves a collision by e over its speed. In that time no gap beside it
  /// may close, at the greatest speed that the energy left allows.
  bool follow(std::span<const std::uint8_t> route) {
    const Lanes zero(0.0);
    Time<Lanes> clock;
    Lanes elapsed = zero;
    Lanes top_speed = start_.speed_scale;
    Lanes leeway = start_.gap_scale;
    unsigned steps = 0;
    for (const std::size_t j : route) {
      elapsed = elapsed + step_at(j);
      if (++steps % (stretch / 2) != 0) continue;
      leeway = smaller(leeway, larger(least_gap_, zero) * least_speed_ / top_speed);
      top_speed = zero;
      for (const Link<Lanes>& link : links_) top_speed = top_speed + abs(link.rate);
      if (steps % stretch != 0) continue;
      clock = clock + elapsed;
      if (any(elapsed <= clock.value() * Lanes(chain_.standstill))) return false;
      elapsed = zero;
    }
    for (std::size_t i = 0; i < links_.size(); ++i) {
      least_speed_ = smaller(links_[i].rate, least_speed_);
      chain_.links[i].gap = links_[i].gap;
      chain_.links[i].rate = links_[i].rate;
    }
    chain_.clock = clock.value();
    chain_.clock_remainder = clock.remainder();
    chain_.elapsed = elapsed;
    chain_.collisions = Lanes(static_cast<double>(steps));

    const Lanes& speed = start_.speed_scale;
    const Lanes part =
        start_.unevenness * start_.unevenness *
        Lanes(double_disturbance / 4 * static_cast<double>((steps + 16) * chain_.shape.n));
    const Lanes error = part * multiply_add(clock.value() + elapsed, speed, start_.gap_scale);
    return !any(!(least_speed_ > part * speed && leeway > error &&
                  least_gap_ * least_speed_ > error * top_speed));
  }

 private:
  // A constant index in each branch lets the links stay in registers.
  Lanes step_at(std::size_t j) {
    if constexpr (in_place) {
      return step(j);
    } else {
      static_assert(Count == 2 || Count == 3);
      if (j == 0) return step(0);
      return j == 1 ? step(1) : step(Count - 1);
    }
  }

  Lanes step(std::size_t j) {
    const Lanes zero(0.0);
    const Lanes rate = links_[j].rate;
    Step<Lanes> step{closing_time(links_[j].gap, rate), zero, {zero, zero}, {zero, zero}};
    least_speed_ = smaller(-rate, least_speed_);
    Lanes age = zero;
    if (!SteadyLaw && chain_.shape.law == Law::tc) {
      age = chain_.take_age(chain_.index(j), step).time;
      least_gap_ = smaller(abs(age - chain_.law_scale) * start_.speed_scale, least_gap_);
    }
    step.blow = Blow<Lanes>::of(
        rate,
        chain_.restitution(chain_.index(j), rate, age, SteadyLaw ? Law::newton : chain_.shape.law));
    for (std::size_t i = 0; i < links_.size(); ++i) {
      if (i == j) continue;
      fly<false>(links_[i], step);
      least_gap_ = smaller(links_[i].gap, least_gap_);
    }
    links_[j].gap = zero;
    links_[j].rate = step.blow.rebound;
    for_each_neighbour<Lanes>(links_.size(), j, false, [&](std::size_t i, auto share) {
      kick<false>(links_[i], start_.links[i].*share, step);
      least_speed_ = smaller(abs(links_[i].rate), least_speed_);
    });
    return step.flight;
  }

  PlainChain<Lanes>& chain_;
  const PlainStart<Lanes>& start_;
  static constexpr bool in_place = Count == std::dynamic_extent;
  std::conditional_t<in_place, std::span<Link<Lanes>>,
                     std::array<Link<Lanes>, in_place ? 1 : Count>>
      links_;
  Lanes least_gap_, least_speed_;
};

}  // namespace carom::chain
