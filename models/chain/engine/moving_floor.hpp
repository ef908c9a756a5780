// A left wall at A sin(2 pi f t), in any precision. It works in the floor's own frame, so that
// bounces far lower than the rounding of its height keep all their digits.
#pragma once

#include <optional>

#include "kernel/numeric/wide.hpp"
#include "kernel/predict/closed_form.hpp"
#include "kernel/schedule/time.hpp"
#include "kernel/symbolic/operations.hpp"

namespace carom::chain {

template <class Real>
class MovingFloor {
 public:
  using Fine = Unbounded<Real>;

  struct Phase {
    Real cycles;  ///< From 0 to 1.
    Real sine, cosine;
  };

  /// How far the floor's height and velocity depart from steady motion.
  struct Departure {
    Fine height, velocity;
  };

  MovingFloor(const Real& amplitude, const Real& frequency, const Real& g)
      : amplitude_(amplitude),
        frequency_(frequency),
        g_(g),
        turn_(2.0 * function_value(Op::pi, g, g)),
        omega_(turn_ * frequency),
        peak_(amplitude * omega_ * omega_),
        lifts_from_(g < peak_ ? Real(function_value(Op::asin, Real(g / peak_), g) / turn_)
                              : Real(0.25)) {}

  [[nodiscard]] Phase phase_at(const Time<Real>& t) const {
    using std::floor;
    const Real whole = frequency_ * t.value();
    Phase phase;
    phase.cycles = (whole - floor(whole)) +
                   (product_error(frequency_, t.value()) + frequency_ * t.remainder());
    phase.cycles -= floor(phase.cycles);
    sine_and_cosine(Real(turn_ * phase.cycles), phase.sine, phase.cosine);
    return phase;
  }

  [[nodiscard]] Real height(const Phase& at) const { return amplitude_ * at.sine; }
  [[nodiscard]] Real velocity(const Phase& at) const { return amplitude_ * omega_ * at.cosine; }
  [[nodiscard]] Real acceleration(const Phase& at) const { return -peak_ * at.sine; }
  [[nodiscard]] const Real& peak_acceleration() const { return peak_; }
  [[nodiscard]] const Real& angular_frequency() const { return omega_; }

  [[nodiscard]] Departure departure(const Phase& from, const Fine& time) const {
    const Fine angle = Fine(omega_) * time;
    Fine cosine_less_one(0.0);
    Fine sine_less_angle(0.0);
    if (angle < Fine(0.25)) {
      Fine term = angle;
      for (double k = 2; abs(term) > abs(sine_less_angle) * epsilon<Fine>(); k += 2) {
        term = -term * angle / Fine(k);
        cosine_less_one = cosine_less_one + term;
        term = term * angle / Fine(k + 1);
        sine_less_angle = sine_less_angle + term;
      }
    } else {
      Real sine;
      Real cosine;
      sine_and_cosine(static_cast<Real>(angle), sine, cosine);
      cosine_less_one = Fine(cosine - 1.0);
      sine_less_angle = Fine(sine) - angle;
    }
    const Fine sine(from.sine);
    const Fine cosine(from.cosine);
    return {
        Fine(amplitude_) * (sine * cosine_less_one + cosine * sine_less_angle),
        Fine(amplitude_ * omega_) * (cosine * cosine_less_one - sine * (sine_less_angle + angle))};
  }

  /// The time until the floor falls away faster than gravity, if it ever does.
  [[nodiscard]] std::optional<Real> time_to_lift(const Phase& from) const {
    // A phase this near the end of the lift counts as past it, so that each lift takes time.
    const Real end = 0.5 - lifts_from_ - sqrt(epsilon<Real>());
    if (!(lifts_from_ < end)) return std::nullopt;
    const Real cycles =
        from.cycles < end ? lifts_from_ - from.cycles : 1.0 + lifts_from_ - from.cycles;
    return larger(cycles, Real(0.0)) / frequency_;
  }
  /// How much longer it does so.
  [[nodiscard]] Real rest_of_lift(const Phase& from) const {
    const Real cycles = from.cycles > 0.75 ? from.cycles - 1.0 : from.cycles;
    return (0.5 - lifts_from_ - cycles) / frequency_;
  }

  /// When a falling body meets the floor, which it cannot before `earliest`. Each step is one that
  /// the worst acceleration allows, so none passes an impact, and near one they converge fast.
  [[nodiscard]] std::optional<Fine> impact(const Time<Real>& now, const Fine& gap, const Fine& rate,
                                           const Fine& earliest) const {
    const Fine zero(0.0);
    const Fine g(g_);
    const Fine longest(Real(0.125 / frequency_));
    const Phase from = phase_at(now);
    for (Fine t = earliest;;) {
      const Departure moved = departure(from, t);
      const Fine height_now = larger(gap + t * add_scaled(rate, -g * t, 0.5) - moved.height, zero);
      const Fine rate_now = rate - g * t - moved.velocity;
      const Phase phase = t == zero ? from : phase_at(now + static_cast<Real>(t));
      const Fine clearance = height_now - Fine(amplitude_ - height(phase));
      if (clearance > zero) {
        const std::optional<Fine> above =
            quadratic_collision_time(clearance, rate + Fine(velocity(from)) - g * t, -g);
        if (!above) return std::nullopt;
        if (*above > longest && t + *above > t) {
          t = t + *above;
          continue;
        }
      }
      const std::optional<Fine> guess =
          quadratic_collision_time(height_now, rate_now, -g - Fine(acceleration(phase)));
      const Fine negligible = t * epsilon<Fine>() * Fine(4.0);
      const Fine span = guess ? smaller(*guess + *guess, longest) : longest;
      const std::optional<Fine> safe = quadratic_collision_time(
          height_now, rate_now, -g - Fine(most_acceleration(phase, static_cast<Real>(span))));
      if (safe && *safe <= negligible && (rate_now <= zero || t == zero)) return t + *safe;
      if (longest <= negligible) return t;  // The phase is lost in the rounding of the time.
      t = t + larger(safe ? smaller(*safe, span) : span, negligible);
    }
  }

 private:
  [[nodiscard]] Real most_acceleration(const Phase& from, const Real& time) const {
    const Real to = from.cycles + time * frequency_;
    if (from.cycles <= 0.75 && to >= 0.75) return peak_;
    Phase end;
    sine_and_cosine(Real(turn_ * to), end.sine, end.cosine);
    return larger(acceleration(from), acceleration(end));
  }

  Real amplitude_, frequency_, g_;
  Real turn_, omega_, peak_;
  Real lifts_from_;  // The part of a cycle at which it starts to fall away.
};

}  // namespace carom::chain
