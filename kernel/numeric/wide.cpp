#include "kernel/numeric/wide.hpp"

#include <algorithm>
#include <utility>

namespace carom {

Wide Wide::turn_page(double fraction, std::int64_t page) {
  if (!std::isfinite(fraction)) return {fraction, 0};
  for (; std::abs(fraction) < 0x1p-256; --page) fraction *= 0x1p512;
  for (; std::abs(fraction) >= 0x1p256; ++page) fraction *= 0x1p-512;
  return {fraction, page};
}

Wide Wide::sum_across_pages(Wide a, Wide b) {
  if (a.fraction_ == 0) return b;
  if (b.fraction_ == 0) return a;
  if (a.page_ < b.page_) std::swap(a, b);
  if (a.page_ > b.page_ + 1) return a;
  return normalised(a.fraction_ + b.fraction_ * 0x1p-512, a.page_);
}

double Wide::out_of_page() const {
  if (page_ < -2) return 0;
  return std::ldexp(fraction_, static_cast<int>(std::min<std::int64_t>(page_, 3)) * page_bits);
}

Wide sqrt(Wide a) {
  if (a.page_ == 0) return Wide(std::sqrt(a.fraction_));
  return Wide::scaled(std::sqrt(a.fraction_), a.page_ * (Wide::page_bits / 2));
}

Wide fifth_root(Wide a) {
  const std::int64_t exponent = a.page_ * Wide::page_bits;
  const double root = fifth_root(std::ldexp(a.fraction_, static_cast<int>(exponent % 5)));
  return Wide::scaled(root, exponent / 5);
}

}  // namespace carom
