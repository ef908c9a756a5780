// What each operation of an Expression means, in the operations of a graph. A graph makes nodes by
// these definitions and Expression::evaluate numbers, so the two give the same bits.
#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// 2.0 is 2, so that it makes a square.
inline std::string_view without_zero_fraction(std::string_view digits) {
  const std::size_t point = digits.find('.');
  const bool is_whole = point != 0 && point != std::string_view::npos &&
                        digits.find_first_not_of('0', point + 1) == std::string_view::npos;
  return is_whole ? digits.substr(0, point) : digits;
}

/// The value of an exponent that is written as a whole number, and short enough to multiply out.
inline std::optional<int> whole_exponent(std::string_view digits) {
  digits = without_zero_fraction(digits);
  int value = 0;
  for (const char digit : digits) {
    if (digits.size() > 3 || digit < '0' || digit > '9') return std::nullopt;
    value = 10 * value + (digit - '0');
  }
  return value;
}

/// `Algebra` has a type Value, and for it: zero(), one(), make(op, operands), side_of(x),
/// absolute(x), moves(x) and whole_exponent_of(x).
template <class Algebra>
class Meaning {
 public:
  using Value = typename Algebra::Value;

  explicit Meaning(Algebra algebra) : in_(algebra) {}

  /// 1 where the value is not 0, and else 0.
  Value truth(const Value& value) { return choose(test(value), in_.one(), in_.zero()); }

  /// Nothing for a leaf, or for an operation that needs a model.
  std::optional<Value> of(Operation operation, std::span<const Value> x) {
    // clang-format off
    switch (operation) {
      case Operation::pi: return in_.make(Op::pi, in_.zero());
      case Operation::add: return in_.make(Op::add, x[0], x[1]);
      case Operation::subtract: return sub(x[0], x[1]);
      case Operation::multiply: return mul(x[0], x[1]);
      case Operation::divide: return in_.make(Op::div, x[0], x[1]);
      case Operation::power: return power(x[0], x[1]);
      case Operation::negate: return in_.make(Op::neg, x[0]);
      case Operation::less: return less(x[0], x[1]);
      case Operation::greater: return less(x[1], x[0]);
      case Operation::less_equal: return at_most(x[0], x[1]);
      case Operation::greater_equal: return at_most(x[1], x[0]);
      case Operation::equal: return sub(in_.one(), unequal(x[0], x[1]));
      case Operation::not_equal: return unequal(x[0], x[1]);
      case Operation::both: { const Value second = truth(x[1]); return choose(test(x[0]), second, in_.zero()); }
      case Operation::either: { const Value second = truth(x[1]); return choose(test(x[0]), in_.one(), second); }
      case Operation::negation: return choose(test(x[0]), in_.zero(), in_.one());
      case Operation::choose: return choose(test(x[0]), x[1], x[2]);
      case Operation::sqrt: return in_.make(Op::sqrt, x[0]);
      case Operation::exp: return in_.make(Op::exp, x[0]);
      case Operation::log: return in_.make(Op::log, x[0]);
      case Operation::sin: return in_.make(Op::sin, x[0]);
      case Operation::cos: return in_.make(Op::cos, x[0]);
      case Operation::tan: return in_.make(Op::tan, x[0]);
      case Operation::asin: return in_.make(Op::asin, x[0]);
      case Operation::acos: return in_.make(Op::acos, x[0]);
      case Operation::atan: return in_.make(Op::atan, x[0]);
      case Operation::atan2: return angle(x[0], x[1]);
      case Operation::sinh: return in_.make(Op::sinh, x[0]);
      case Operation::cosh: return in_.make(Op::cosh, x[0]);
      case Operation::tanh: return in_.make(Op::tanh, x[0]);
      case Operation::abs: return in_.absolute(mul(in_.side_of(x[0]), x[0]));
      case Operation::sign: return in_.side_of(x[0]);
      case Operation::min: return choose(less(x[1], x[0]), x[1], x[0]);
      case Operation::max: return choose(less(x[0], x[1]), x[1], x[0]);
      case Operation::floor: return in_.make(Op::floor, x[0]);
      case Operation::mod: return sub(x[0], mul(x[1], in_.make(Op::floor, in_.make(Op::div, x[0], x[1]))));
      default: return std::nullopt;
    }
    // clang-format on
  }

 private:
  Value sub(const Value& a, const Value& b) { return in_.make(Op::sub, a, b); }
  Value mul(const Value& a, const Value& b) { return in_.make(Op::mul, a, b); }
  Value choose(const Value& condition, const Value& a, const Value& b) {
    return in_.make(Op::select, condition, a, b);
  }
  Value less(const Value& a, const Value& b) {
    return in_.make(Op::positive, in_.side_of(sub(b, a)));
  }
  Value at_most(const Value& a, const Value& b) {
    if (in_.moves(a) || in_.moves(b)) return sub(in_.one(), less(b, a));
    const Value below = less(a, b);
    return in_.make(Op::add, below, in_.make(Op::equal, a, b));
  }
  Value unequal(const Value& a, const Value& b) {
    if (!in_.moves(a) && !in_.moves(b)) return sub(in_.one(), in_.make(Op::equal, a, b));
    const Value side = in_.side_of(sub(a, b));
    return mul(side, side);
  }
  Value test(const Value& value) { return in_.moves(value) ? unequal(value, in_.zero()) : value; }

  Value angle(const Value& y, const Value& x) {
    const Value above = in_.make(Op::angle, y, x);
    const Value below = in_.make(Op::neg, in_.make(Op::angle, in_.make(Op::neg, y), x));
    // Not a comparison, for which a value within rounding of the cut is on it.
    const Value side = in_.side_of(y);
    return choose(mul(side, sub(side, in_.one())), below, above);
  }

  Value power(Value base, const Value& exponent) {
    if (in_.moves(exponent)) return in_.make(Op::exp, mul(exponent, in_.make(Op::log, base)));
    const std::optional<int> whole = in_.whole_exponent_of(exponent);
    if (!whole) return in_.make(Op::pow, base, exponent);
    // Products have a series at zero, and a power has none.
    Value result = in_.one();
    for (int left = std::abs(*whole); left > 0; left /= 2) {
      if (left % 2 == 1) result = mul(result, base);
      if (left > 1) base = mul(base, base);
    }
    return *whole < 0 ? in_.make(Op::div, in_.one(), result) : result;
  }

  Algebra in_;
};

}  // namespace carom
