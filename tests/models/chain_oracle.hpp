// The textbook event loop on absolute velocities, in rationals or with many digits. It shares no
// code with the engine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/multiprecision/gmp.hpp>

#include "kernel/numeric/big.hpp"

namespace carom::test {

using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

/// Its numbers stand for their shortest decimals.
struct ChainCase {
  std::vector<double> mass, velocity, gap;
  double e = 1;
  std::optional<double> left{}, right{}, until{}, tc{};
  std::optional<double> closing_gap{};  ///< Of a ring.
  double g = 0;

  static ChainCase equal_spheres(std::size_t n, double e) {
    ChainCase chain{std::vector(n, 1.0), std::vector(n, 0.0), std::vector(n - 1, 1.0), e};
    chain.velocity[0] = 1;
    return chain;
  }

  [[nodiscard]] std::string settings() const {
    std::string text = fmt::format("mass=[{}] velocity=[{}] e={}", fmt::join(mass, ","),
                                   fmt::join(velocity, ","), e);
    if (!gap.empty()) text += fmt::format(" gap=[{}]", fmt::join(gap, ","));
    if (left) text += fmt::format(" left={}", *left);
    if (right) text += fmt::format(" right={}", *right);
    if (g > 0) text += fmt::format(" g={}", g);
    if (tc) text += fmt::format(" law=tc tc={}", *tc);
    if (closing_gap) {
      text += fmt::format(" boundary=ring length={}+{}+0{:+}", mass.size(), *closing_gap,
                          fmt::join(gap, ""));
    }
    if (until) text += fmt::format(" --until {}", *until);
    return text;
  }
};

struct OracleEnding {
  bool ended = false;
  double collisions = 0;
  double t = 0;
  double last_impulses = 0;  ///< The sum over the two walls, or over all gaps of a ring.
  std::vector<double> v{};
};

/// Number is Rational, which takes no gravity, or Big.
template <class Number>
class ChainOracle {
 public:
  explicit ChainOracle(const ChainCase& chain) : chain_(chain), n_(chain.mass.size()) {
    mass_.resize(n_ + 2), v_.resize(n_ + 2), gap_.resize(n_ + 1), struck_.resize(n_ + 2);
    for (std::size_t i = 1; i <= n_; ++i) {
      mass_[i] = exactly(chain.mass[i - 1]);
      v_[i] = exactly(chain.velocity[i - 1]);
      if (i < n_) gap_[i] = exactly(chain.gap[i - 1]);
    }
    if (chain.left) gap_[0] = exactly(*chain.left);
    if (chain.right || chain.closing_gap)
      gap_[n_] = exactly(chain.right ? *chain.right : *chain.closing_gap);
  }

  /// It gives up after `most` collisions.
  OracleEnding run(double most) {
    OracleEnding ending;
    const std::optional<Number> until =
        chain_.until ? std::optional(exactly(*chain_.until)) : std::nullopt;
    for (; ending.collisions < most; ++ending.collisions) {
      std::optional<Number> flight;
      std::size_t hit = 0;
      for (std::size_t j = 0; j <= n_; ++j) {
        const std::optional<Number> time = gap_[j] ? flight_of(j) : std::nullopt;
        if (!time || (flight && !is_below(*time, *flight))) continue;
        flight = time;
        hit = j;
      }
      ending.ended = !flight || (until && is_below(*until, t_ + *flight));
      if (ending.ended) break;
      fly(*flight);
      const auto impulse = static_cast<double>(strike(hit));
      if (chain_.closing_gap || hit == 0 || hit == n_) ending.last_impulses += impulse;
    }
    if (ending.ended && until) fly(*until - t_);
    ending.t = static_cast<double>(t_);
    for (std::size_t i = 1; i <= n_; ++i) ending.v.push_back(static_cast<double>(v_[i]));
    return ending;
  }

 private:
  static constexpr bool is_exact = std::is_same_v<Number, Rational>;

  static Number exactly(double value) {
    const std::string text = fmt::format("{}", value);
    if constexpr (is_exact) {
      const std::size_t mark = std::min(text.find('e'), text.size());
      std::string digits = text.substr(0, mark);
      const std::size_t point = std::min(digits.find('.'), digits.size() - 1);
      int power = (mark < text.size() ? std::stoi(text.substr(mark + 1)) : 0) -
                  static_cast<int>(digits.size() - 1 - point);
      std::erase(digits, '.');
      Number result(std::stoll(digits));
      for (; power > 0; --power) result *= 10;
      for (; power < 0; ++power) result /= 10;
      return result;
    } else {
      return Number(text);
    }
  }

  // With digits, what agrees to four fifths of them is equal.
  [[nodiscard]] bool is_below(const Number& a, const Number& b) const {
    if constexpr (is_exact) {
      return a < b;
    } else {
      return a < b && b - a > ldexp(Number(abs(a) + abs(b)), tie_bits_);
    }
  }

  [[nodiscard]] std::size_t after(std::size_t j) const {
    return j == n_ && chain_.closing_gap ? 1 : j + 1;
  }
  [[nodiscard]] Number pull(std::size_t j) const { return j == 0 ? -g_ : j == n_ ? g_ : Number(0); }

  [[nodiscard]] std::optional<Number> flight_of(std::size_t j) const {
    const bool closing = is_below(v_[after(j)], v_[j]);
    if constexpr (!is_exact) {
      if (pull(j) != 0) {
        const Number rate = v_[after(j)] - v_[j];
        if (j == n_ && !(closing && is_below(1 + 2 * g_ * *gap_[j], 1 + rate * rate)))
          return std::nullopt;
        const Number speed = sqrt(rate * rate - 2 * pull(j) * *gap_[j]);
        return closing ? Number(2 * *gap_[j] / (speed - rate)) : Number((rate + speed) / g_);
      }
    }
    return closing ? std::optional<Number>(*gap_[j] / (v_[j] - v_[after(j)])) : std::nullopt;
  }

  void fly(const Number& time) {
    for (std::size_t j = 0; j <= n_; ++j) {
      if (!gap_[j]) continue;
      Number closed = time * (v_[j] - v_[after(j)]);
      if (g_ != 0) closed -= pull(j) * time * time / 2;
      gap_[j] = is_below(closed, *gap_[j]) ? Number(*gap_[j] - closed) : Number(0);
    }
    for (std::size_t i = 1; g_ != 0 && i <= n_; ++i) v_[i] -= g_ * time;
    t_ += time;
  }

  Number strike(std::size_t j) {
    const std::size_t k = after(j);
    Number gain = 1 + e_;
    for (const std::size_t body : {j, k}) {
      if (!chain_.tc || body == 0 || body > n_) continue;
      if (struck_[body] && is_below(t_ - *struck_[body], exactly(*chain_.tc))) gain = 2;
      struck_[body] = t_;
    }
    const Number reduced = j == 0   ? mass_[k]
                           : k > n_ ? mass_[j]
                                    : mass_[j] * mass_[k] / (mass_[j] + mass_[k]);
    Number impulse = gain * reduced * (v_[j] - v_[k]);
    if (j > 0) v_[j] -= impulse / mass_[j];
    if (k <= n_) v_[k] += impulse / mass_[k];
    gap_[j] = 0;
    return impulse;
  }

  const ChainCase& chain_;
  std::size_t n_;
  std::vector<Number> mass_, v_;
  std::vector<std::optional<Number>> gap_, struck_;
  Number e_ = exactly(chain_.e);
  Number g_ = exactly(chain_.g);
  Number t_ = 0;
  int tie_bits_ = -static_cast<int>(Big::default_precision() * 8 / 3);
};

inline OracleEnding in_rationals(const ChainCase& chain, double most) {
  return ChainOracle<Rational>(chain).run(most);
}

inline OracleEnding with_digits(const ChainCase& chain, unsigned digits, double most) {
  use_digits(digits);
  return ChainOracle<Big>(chain).run(most);
}

}  // namespace carom::test
