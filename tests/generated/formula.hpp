// Formulas that print as model text and evaluate in long double.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace carom::test::generated {

using Real = long double;

/// Thrown where the judge cannot settle the answer itself.
struct Unjudged {
  const char* reason;
};

/// Holds each kink, jump and guard on one side, so that the formulas are smooth over a step. They
/// are told apart by the order in which an evaluation meets them.
class Branches {
 public:
  enum class Kind { kink, jump, guard };
  struct Margin {
    Real value;  ///< Negative once the side that is held is the wrong one.
    Kind kind;
  };

  /// Starts an evaluation, which keeps the sides of the last one or chooses them anew.
  void rewind(bool choose);
  /// With this, a sign whose argument is all but zero is zero.
  bool on_threshold = false;
  /// 1 or -1.
  Real side(Real value, Kind kind);
  Real floor(Real value);
  [[nodiscard]] const std::vector<Margin>& margins() const { return margins_; }

  /// Adds `value` to the activity, and returns it.
  Real note(Real value) {
    activity_ += value;
    return value;
  }
  /// A sum of values inside the formulas. It changes wherever they do, even if that shows outside
  /// only as a narrow pulse.
  [[nodiscard]] Real activity() const { return activity_; }

 private:
  Real hold(Real choice);

  std::vector<Real> held_;
  std::vector<Margin> margins_;
  Real activity_ = 0;
  std::size_t next_ = 0;
  bool choosing_ = true;
};

struct Point {
  std::span<const Real> states;
  Real time;
  Real parameter;
};

// clang-format off
enum class Op {
  number, state, time, parameter,
  sqrt, exp, log, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, abs, sign, floor,
  add, subtract, multiply, divide, power, atan2, min, max, mod,
  if_positive
};
// clang-format on

class Formula {
 public:
  Formula(double number = 0) : nodes_{{Op::number, number}} {}
  Formula(Op op, std::initializer_list<Formula> arguments);

  static Formula state(std::size_t index);
  static Formula time() { return {Op::time, {}}; }
  static Formula parameter() { return {Op::parameter, {}}; }

  /// The time prints as `tau`, and the parameter as `p`.
  [[nodiscard]] std::string text(const std::vector<std::string>& states = {}) const;
  /// Throws Unjudged if a part of it is beyond the range of a double.
  Real operator()(const Point& point, Branches& branches) const;

 private:
  struct Node {
    Op op;
    double value;  ///< A number, or the index of a state.
  };

  std::vector<Node> nodes_;  ///< In postfix order.
};

inline Formula call(Op op, const Formula& a) { return {op, {a}}; }
inline Formula operator+(const Formula& a, const Formula& b) { return {Op::add, {a, b}}; }
inline Formula operator-(const Formula& a, const Formula& b) { return {Op::subtract, {a, b}}; }
inline Formula operator*(const Formula& a, const Formula& b) { return {Op::multiply, {a, b}}; }
inline Formula operator/(const Formula& a, const Formula& b) { return {Op::divide, {a, b}}; }
inline Formula power(const Formula& a, const Formula& b) { return {Op::power, {a, b}}; }

}  // namespace carom::test::generated
