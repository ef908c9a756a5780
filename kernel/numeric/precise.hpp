// A multiprecision number for runs that choose their own precision as they go.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <string>

#include <mpfr.h>

#include "kernel/numeric/wide.hpp"

namespace carom {

/// An MPFR number. Each result has the precision that its thread has set, whereas all threads share
/// that of Big. A number made from a double keeps 53 bits, so constants cost little.
class Precise {
 public:
  /// Sets the precision of this thread while it lives.
  class Scope {
   public:
    explicit Scope(long bits) : before_(Precise::bits()) { set_bits(bits); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { set_bits(before_); }

   private:
    long before_;
  };

  static long bits();
  static void set_bits(long bits);
  static long bits_for_digits(unsigned digits) { return (digits * 3402L >> 10U) + 1; }

  Precise() { mpfr_custom_init_set(&value_, MPFR_ZERO_KIND, 0, 53, few_limbs_.data()); }
  Precise(double value)
      : Precise() {  // NOLINT(google-explicit-constructor): it mixes with doubles.
    if (value != 0) assign(value);
  }
  explicit Precise(const Wide& value);
  explicit Precise(const std::string& decimal);
  Precise(const Precise& other) { *this = other; }
  Precise(Precise&& other) noexcept { *this = std::move(other); }
  Precise& operator=(const Precise& other);
  Precise& operator=(Precise&& other) noexcept;
  ~Precise() = default;

  explicit operator double() const { return mpfr_get_d(&value_, MPFR_RNDN); }
  /// To within a rounding. The value must be finite.
  explicit operator Wide() const {
    if (mpfr_regular_p(&value_) == 0) return {};
    const auto* limbs = static_cast<const mp_limb_t*>(mpfr_custom_get_significand(&value_));
    const auto leading = static_cast<double>(limbs[limbs_for(mpfr_get_prec(&value_)) - 1]);
    return Wide::scaled(mpfr_signbit(&value_) ? -leading : leading, mpfr_get_exp(&value_) - 64);
  }
  [[nodiscard]] std::string str(unsigned digits) const;

  friend Precise operator+(const Precise& a, const Precise& b) { return of(mpfr_add, a, b); }
  friend Precise operator-(const Precise& a, const Precise& b) { return of(mpfr_sub, a, b); }
  friend Precise operator*(const Precise& a, const Precise& b) { return of(mpfr_mul, a, b); }
  friend Precise operator/(const Precise& a, const Precise& b) { return of(mpfr_div, a, b); }
  Precise& operator+=(const Precise& other) { return *this = *this + other; }
  Precise& operator-=(const Precise& other) { return *this = *this - other; }
  friend Precise operator-(Precise a) {
    mpfr_neg(&a.value_, &a.value_, MPFR_RNDN);
    return a;
  }
  friend Precise abs(Precise a) { return a < 0.0 ? -std::move(a) : std::move(a); }

  friend bool operator==(const Precise& a, const Precise& b) { return std::is_eq(a <=> b); }
  friend std::partial_ordering operator<=>(const Precise& a, const Precise& b) {
    if (mpfr_nan_p(&a.value_) || mpfr_nan_p(&b.value_)) return std::partial_ordering::unordered;
    return (mpfr_zero_p(&b.value_) ? mpfr_sgn(&a.value_) : mpfr_cmp(&a.value_, &b.value_)) <=> 0;
  }

  friend Precise sqrt(const Precise& a) { return of(mpfr_sqrt, a); }
  friend Precise exp(const Precise& a) { return of(mpfr_exp, a); }
  friend Precise log(const Precise& a) { return of(mpfr_log, a); }
  friend Precise sin(const Precise& a) { return of(mpfr_sin, a); }
  friend Precise cos(const Precise& a) { return of(mpfr_cos, a); }
  friend Precise tan(const Precise& a) { return of(mpfr_tan, a); }
  friend Precise asin(const Precise& a) { return of(mpfr_asin, a); }
  friend Precise acos(const Precise& a) { return of(mpfr_acos, a); }
  friend Precise atan(const Precise& a) { return of(mpfr_atan, a); }
  friend Precise sinh(const Precise& a) { return of(mpfr_sinh, a); }
  friend Precise cosh(const Precise& a) { return of(mpfr_cosh, a); }
  friend Precise tanh(const Precise& a) { return of(mpfr_tanh, a); }
  friend Precise floor(const Precise& a) { return of(mpfr_rint_floor, a); }
  friend Precise pow(const Precise& a, const Precise& b) { return of(mpfr_pow, a, b); }
  friend Precise atan2(const Precise& a, const Precise& b) { return of(mpfr_atan2, a, b); }
  friend Precise fifth_root(const Precise& a);
  friend Precise product_error(const Precise& a, const Precise& b);

 private:
  struct Unset {};
  explicit Precise(Unset /*tag*/) { reserve(bits()); }

  static Precise of(decltype(mpfr_sqrt) function, const Precise& a);
  static Precise of(decltype(mpfr_add) function, const Precise& a, const Precise& b);

  static_assert(GMP_NUMB_BITS == 64);
  static std::size_t limbs_for(long precision) {
    return static_cast<std::size_t>(precision + 63) / 64;
  }

  void assign(double value);
  void copy_few(const Precise& other);
  /// Makes it a zero of that precision.
  void reserve(long precision);

  __mpfr_struct value_{};
  std::array<mp_limb_t, 4> few_limbs_{};
  std::unique_ptr<mp_limb_t[]> many_limbs_;  // NOLINT(modernize-avoid-c-arrays)
};

template <>
inline Precise epsilon<Precise>() {
  return Precise(Wide::scaled(1, 1 - Precise::bits()));
}

}  // namespace carom
