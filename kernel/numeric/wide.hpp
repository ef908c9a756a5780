#pragma once

#include <bit>
#include <cstdint>

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// A finite double whose exponent neither overflows nor underflows.
///
/// Every operation rounds as IEEE arithmetic does. So a calculation in plain doubles that stays in
/// range, or that is kept there by powers of two, gives the same bits.
class Wide {
 public:
  Wide() = default;
  explicit Wide(double value) : Wide(normalised(value, 0)) {}

  /// value * 2^exponent
  static Wide scaled(double value, std::int64_t exponent) {
    const Wide number(value);
    const auto within_page = static_cast<std::uint64_t>(1023 + exponent % page_bits);
    return normalised(number.fraction_ * std::bit_cast<double>(within_page << 52U),
                      number.page_ + exponent / page_bits);
  }

  /// The nearest double: zero or infinite when out of range.
  explicit operator double() const { return page_ == 0 ? fraction_ : out_of_page(); }

  /// The exponent of the leading bit. The value must not be zero.
  [[nodiscard]] std::int64_t exponent() const { return std::ilogb(fraction_) + page_ * page_bits; }

  friend Wide operator-(Wide a) { return {-a.fraction_, a.page_}; }
  friend Wide abs(Wide a) { return {std::abs(a.fraction_), a.page_}; }

  friend Wide operator+(Wide a, Wide b) {
    if (a.page_ == b.page_) [[likely]] {
      return normalised(a.fraction_ + b.fraction_, a.page_);
    }
    return sum_across_pages(a, b);
  }
  friend Wide operator-(Wide a, Wide b) { return a + -b; }
  friend Wide operator*(Wide a, Wide b) {
    return normalised(a.fraction_ * b.fraction_, a.page_ + b.page_);
  }
  friend Wide operator/(Wide a, Wide b) {
    return normalised(a.fraction_ / b.fraction_, a.page_ - b.page_);
  }

  friend bool operator==(const Wide&, const Wide&) = default;
  friend bool operator<(Wide a, Wide b) {
    if (a.page_ == b.page_ || a.fraction_ == 0 || b.fraction_ == 0) [[likely]] {
      return a.fraction_ < b.fraction_;
    }
    return a.page_ < b.page_ ? b.fraction_ > 0 : a.fraction_ < 0;
  }
  friend bool operator>(Wide a, Wide b) { return b < a; }
  friend bool operator<=(Wide a, Wide b) { return !(b < a); }
  friend bool operator>=(Wide a, Wide b) { return !(a < b); }

  friend Wide sqrt(Wide a);
  friend Wide fifth_root(Wide a);
  friend Wide product_error(Wide a, Wide b) {
    return normalised(carom::product_error(a.fraction_, b.fraction_), a.page_ + b.page_);
  }

 private:
  static constexpr int page_bits = 512;

  Wide(double fraction, std::int64_t page) : fraction_(fraction), page_(page) {}

  [[gnu::always_inline]] static Wide normalised(double fraction, std::int64_t page) {
    constexpr std::uint64_t lowest = std::bit_cast<std::uint64_t>(0x1p-256) << 1U;
    constexpr std::uint64_t span = (std::bit_cast<std::uint64_t>(0x1p256) << 1U) - lowest;
    const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(fraction) << 1U;
    if (magnitude - lowest < span) [[likely]] {
      return {fraction, page};
    }
    return magnitude == 0 ? Wide() : turn_page(fraction, page);
  }
  [[gnu::const]] static Wide turn_page(double fraction, std::int64_t page);
  [[gnu::const]] static Wide sum_across_pages(Wide a, Wide b);
  [[nodiscard, gnu::pure]] double out_of_page() const;

  // The value is fraction * 2^(512 page), with |fraction| in [2^-256, 2^256). Zero has page 0.
  double fraction_ = 0;
  std::int64_t page_ = 0;
};

template <class Real>
struct UnboundedType {
  using type = Real;
};
template <>
struct UnboundedType<double> {
  using type = Wide;
};

/// The type with the precision of Real and an exponent that cannot run out.
template <class Real>
using Unbounded = typename UnboundedType<Real>::type;

}  // namespace carom
