// How much precision a run gets when the order of its collisions is in doubt.
#pragma once

#include <algorithm>

#include "kernel/numeric/precise.hpp"
#include "models/chain/parameters.hpp"

namespace carom::chain {

class Reruns {
 public:
  /// `paced` is how many collisions moved the clock in doubles. The exact run has about as many.
  Reruns(const Parameters<double>& p, double paced)
      : budget_(p.budget),
        paced_(paced),
        bits_(least_bits(p.digits)),
        most_bits_(bits_ + (is_cheap(p) ? 1L << 17U : 1L << 11U)) {}

  static bool are_affordable(std::size_t spheres) { return spheres <= 100'000; }
  static bool are_affordable(const Parameters<double>& p, double paced) {
    return are_affordable(p.n) && paced <= p.budget && p.budget > 0;
  }

  /// Two limbs, or as many more as the digits need.
  static long least_bits(unsigned digits) {
    return std::max(127L, Precise::bits_for_digits(digits) + 87);
  }

  [[nodiscard]] long bits() const { return bits_; }

  /// Goes on to more bits, after these have left a doubt at that collision. Says whether the budget
  /// allows any that may be enough.
  bool raise(double collisions) {
    if (collisions >= budget_ || bits_ >= most_bits_) return false;
    auto next = static_cast<double>(2 * bits_ + 1);
    if (bits_ > 1000 && collisions > 1.2 * last_collisions_) {
      // Chaos uses up bits at a steady rate.
      const double rate = static_cast<double>(bits_ - last_bits_) / (collisions - last_collisions_);
      const auto needed_for = [&](double count) {
        return static_cast<double>(bits_) + 1.15 * rate * (count - collisions) + 128;
      };
      if (needed_for(paced_) > 1.5 * static_cast<double>(most_bits_)) return false;
      next = paced_ > collisions ? std::clamp(needed_for(paced_), 0.6 * next, 8 * next)
                                 : std::clamp(needed_for(budget_), 0.6 * next, next);
    }
    last_bits_ = bits_;
    last_collisions_ = collisions;
    bits_ = std::min(static_cast<long>(next), most_bits_);
    return true;
  }

 private:
  static bool is_cheap(const Parameters<double>& p) {
    return p.n <= 12 && p.law != Law::viscoelastic && !p.is_shaken() && !p.is_heated();
  }

  double budget_;
  double paced_;
  long bits_;
  long most_bits_;
  long last_bits_ = 0;
  double last_collisions_ = 0;
};

}  // namespace carom::chain
