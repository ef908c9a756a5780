#include "kernel/numeric/precise.hpp"

#include <bit>
#include <vector>

namespace carom {
namespace {

thread_local long thread_bits = 53;

/// MPFR keeps constants such as pi for each thread.
struct CacheOwner {
  ~CacheOwner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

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

// MPFR's own conversion takes several times as long as a product.
void Precise::assign(double value) {
  if (!std::isnormal(value)) {
    mpfr_set_d(&value_, value, MPFR_RNDN);
    return;
  }
  const auto bits = std::bit_cast<std::uint64_t>(value);
  few_limbs_[0] = bits << 11U | std::uint64_t{1} << 63U;
  const int kind = value < 0 ? -MPFR_REGULAR_KIND : MPFR_REGULAR_KIND;
  mpfr_custom_init_set(&value_, kind, static_cast<long>(bits >> 52U & 0x7ffU) - 1022, 53,
                       few_limbs_.data());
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

inline void Precise::copy_few(const Precise& other) {
  value_ = other.value_;
  few_limbs_ = other.few_limbs_;
  mpfr_custom_move(&value_, few_limbs_.data());
}

Precise& Precise::operator=(const Precise& other) {
  if (this == &other) return *this;
  const long precision = mpfr_get_prec(&other.value_);
  if (limbs_for(precision) <= few_limbs_.size()) {
    copy_few(other);
    return *this;
  }
  if (precision != mpfr_get_prec(&value_)) reserve(precision);
  mpfr_set(&value_, &other.value_, MPFR_RNDN);
  return *this;
}

Precise& Precise::operator=(Precise&& other) noexcept {
  if (this == &other) return *this;
  if (limbs_for(mpfr_get_prec(&other.value_)) <= few_limbs_.size()) {
    copy_few(other);
  } else {
    value_ = other.value_;
    many_limbs_ = std::move(other.many_limbs_);
    other.reserve(53);
  }
  return *this;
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
