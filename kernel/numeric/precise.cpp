#include "kernel/numeric/precise.hpp"

#include <algorithm>
#include <vector>

namespace carom {
namespace {

thread_local long thread_bits = 53;

/// MPFR keeps constants such as pi for each thread.
struct CacheOwner {
  ~CacheOwner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

std::size_t limbs_for(long precision) {
  return static_cast<std::size_t>((precision + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS);
}

}  // namespace

long Precise::bits() { return thread_bits; }

void Precise::set_bits(long bits) {
  thread_local const CacheOwner owner;
  thread_bits = bits;
}

void Precise::reserve(long precision) {
  mp_limb_t* limbs = few_limbs_.data();
  if (limbs_for(precision) > few_limbs_.size()) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    many_limbs_ = std::make_unique_for_overwrite<mp_limb_t[]>(limbs_for(precision));
    limbs = many_limbs_.get();
  }
  mpfr_custom_init_set(&value_, MPFR_ZERO_KIND, 0, precision, limbs);
}

Precise::Precise(double value) : Precise() {
  if (value != 0) mpfr_set_d(&value_, value, MPFR_RNDN);
}

Precise::Precise(const Wide& value) : Precise() {
  if (value == Wide()) return;
  const std::int64_t exponent = value.exponent();
  mpfr_set_d(&value_, static_cast<double>(value * Wide::scaled(1, -exponent)), MPFR_RNDN);
  mpfr_mul_2si(&value_, &value_, exponent, MPFR_RNDN);
}

Precise::Precise(const std::string& decimal) : Precise(Unset{}) {
  mpfr_set_str(&value_, decimal.c_str(), 10, MPFR_RNDN);
}

Precise& Precise::operator=(const Precise& other) {
  if (this == &other) return *this;
  const long precision = mpfr_get_prec(&other.value_);
  if (precision != mpfr_get_prec(&value_)) reserve(precision);
  mpfr_set(&value_, &other.value_, MPFR_RNDN);
  return *this;
}

Precise& Precise::operator=(Precise&& other) noexcept {
  if (this == &other) return *this;
  value_ = other.value_;
  if (limbs_for(mpfr_get_prec(&value_)) <= few_limbs_.size()) {
    few_limbs_ = other.few_limbs_;
    mpfr_custom_move(&value_, few_limbs_.data());
  } else {
    many_limbs_ = std::move(other.many_limbs_);
    other.reserve(53);
  }
  return *this;
}

Precise::operator Wide() const {
  if (mpfr_regular_p(&value_) == 0) return {};
  long exponent = 0;
  const double fraction = mpfr_get_d_2exp(&exponent, &value_, MPFR_RNDN);
  return Wide::scaled(fraction, exponent);
}

std::string Precise::str(unsigned digits) const {
  std::vector<char> text(digits + 32);
  mpfr_snprintf(text.data(), text.size(), "%.*Rg", static_cast<int>(digits), &value_);
  return text.data();
}

Precise Precise::of(decltype(mpfr_sqrt) function, const Precise& a) {
  Precise result(Unset{});
  function(&result.value_, &a.value_, MPFR_RNDN);
  return result;
}

Precise Precise::of(decltype(mpfr_add) function, const Precise& a, const Precise& b) {
  Precise result(Unset{});
  function(&result.value_, &a.value_, &b.value_, MPFR_RNDN);
  return result;
}

std::partial_ordering operator<=>(const Precise& a, const Precise& b) {
  if (mpfr_nan_p(&a.value_) || mpfr_nan_p(&b.value_)) return std::partial_ordering::unordered;
  return mpfr_cmp(&a.value_, &b.value_) <=> 0;
}

std::partial_ordering operator<=>(const Precise& a, double b) {
  if (b != 0 || mpfr_nan_p(&a.value_)) return a <=> Precise(b);
  return mpfr_sgn(&a.value_) <=> 0;
}

Precise fifth_root(const Precise& a) {
  Precise root(Precise::Unset{});
  mpfr_rootn_ui(&root.value_, &a.value_, 5, MPFR_RNDN);
  return root;
}

Precise product_error(const Precise& a, const Precise& b) {
  Precise error = a * b;
  mpfr_fms(&error.value_, &a.value_, &b.value_, &error.value_, MPFR_RNDN);
  return error;
}

}  // namespace carom
