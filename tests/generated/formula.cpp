#include "tests/generated/formula.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

namespace carom::test::generated {
namespace {

using Kind = Branches::Kind;

/// In the order of Op, from `sqrt` on.
constexpr std::array patterns{
    "sqrt({})",      "exp({})",     "log({})",     "sin({})",     "cos({})",
    "tan({})",       "asin({})",    "acos({})",    "atan({})",    "sinh({})",
    "cosh({})",      "tanh({})",    "abs({})",     "sign({})",    "floor({})",
    "({} + {})",     "({} - {})",   "({}*{})",     "({}/{})",     "({}^{})",
    "atan2({}, {})", "min({}, {})", "max({}, {})", "mod({}, {})", "if({} > 0, {}, {})"};

std::size_t arity(Op op) {
  if (op < Op::sqrt) return 0;
  if (op < Op::add) return 1;
  return op < Op::if_positive ? 2 : 3;
}

Real raise(Real base, Real exponent) {
  const int whole = static_cast<int>(static_cast<double>(exponent));
  // A base that is held on one side of a kink may be slightly negative.
  if (whole != exponent) return std::exp(exponent * std::log(std::abs(base)));
  Real result = 1;
  for (int rest = std::abs(whole); rest > 0; rest /= 2, base *= base) {
    if (rest % 2 == 1) result *= base;
  }
  return whole < 0 ? 1 / result : result;
}

/// Goes on smoothly over the cut, from the side that is held.
Real angle(Real y, Real x, Branches& branches) {
  const Real side = branches.side(y, Kind::jump);
  const Real principal = std::atan2(y, x);
  return x < 0 && side * principal < 0 ? principal + 2 * side * std::numbers::pi_v<Real>
                                       : principal;
}

/// The sine of `a` plus some quarter turns. The library is slow at taking whole turns off.
Real sine(Real a, long quarters) {
  constexpr Real quarter = std::numbers::pi_v<Real> / 2;
  if (std::abs(a) > 1e6) throw Unjudged{"ill-conditioned"};
  const long taken = std::lround(static_cast<double>(a / quarter));
  a -= static_cast<Real>(taken) * quarter;
  quarters += taken;
  const Real value = (quarters & 1) == 0 ? std::sin(a) : std::cos(a);
  return (quarters & 2) == 0 ? value : -value;
}

Real greater(Real a, Real b, Branches& branches) {
  return branches.side(a - b, Kind::kink) > 0 ? a : b;
}

Real modulo(Real a, Real b, Branches& branches) { return a - b * branches.floor(a / b); }

Real in_range(Real value) {
  if (!(std::abs(value) < 1e250)) throw Unjudged{"overflow"};
  return value;
}

Real growing(Real value, Branches& branches) {
  branches.note(1 / (4 + value * value));
  return in_range(value);
}

}  // namespace

void Branches::rewind(bool choose) {
  choosing_ = choose;
  activity_ = 0;
  next_ = 0;
  margins_.clear();
  if (choose) held_.clear();
}

Real Branches::hold(Real choice) {
  if (choosing_) held_.push_back(choice);
  return held_[next_++];
}

Real Branches::side(Real value, Kind kind) {
  const Real held = hold(value > 0 ? 1 : -1);
  margins_.push_back({held * value, kind});
  return held;
}

Real Branches::floor(Real value) {
  const Real held = hold(choosing_ ? std::floor(value) : 0);
  margins_.push_back({value - held, Kind::jump});
  margins_.push_back({held + 1 - value, Kind::jump});
  return held;
}

Formula::Formula(Op op, std::initializer_list<Formula> arguments) {
  for (const Formula& argument : arguments) {
    nodes_.insert(nodes_.end(), argument.nodes_.begin(), argument.nodes_.end());
  }
  nodes_.push_back({op, 0});
}

Formula Formula::state(std::size_t index) {
  Formula result;
  result.nodes_.front() = {Op::state, static_cast<double>(index)};
  return result;
}

std::string Formula::text(const std::vector<std::string>& states) const {
  std::vector<std::string> stack;
  for (const auto [op, value] : nodes_) {
    if (op == Op::number) {
      stack.push_back(value < 0 ? fmt::format("({})", value) : fmt::format("{}", std::abs(value)));
    } else if (op == Op::state) {
      stack.push_back(states.at(static_cast<std::size_t>(value)));
    } else if (arity(op) == 0) {
      stack.emplace_back(op == Op::time ? "tau" : "p");
    } else {
      const std::size_t first = stack.size() - arity(op);
      const char* pattern = patterns.at(static_cast<int>(op) - static_cast<int>(Op::sqrt));
      stack.resize(first + 3);
      stack[first] =
          fmt::format(fmt::runtime(pattern), stack[first], stack[first + 1], stack[first + 2]);
      stack.resize(first + 1);
    }
  }
  return stack.back();
}

Real Formula::operator()(const Point& point, Branches& branches) const {
  std::array<Real, 64> stack;
  std::size_t size = 0;
  Real top = 0;  // Kept out of the stack, since long doubles are slow to store.
  const auto push = [&](Real value) {
    stack.at(size++) = top;
    top = value;
  };
  const auto pop = [&] { return stack[--size]; };
  for (const auto [op, value] : nodes_) {
    // clang-format off
    switch (op) {
      case Op::number: push(value); break;
      case Op::state: push(point.states[static_cast<int>(value)]); break;
      case Op::time: push(point.time); break;
      case Op::parameter: push(point.parameter); break;
      case Op::sqrt: top = std::sqrt(top); break;
      case Op::exp: top = growing(std::exp(top), branches); break;
      case Op::log: top = std::log(top); break;
      case Op::sin: top = sine(top, 0); break;
      case Op::cos: top = sine(top, 1); break;
      case Op::tan: top = sine(top, 0) / sine(top, 1); break;
      case Op::asin: top = std::asin(top); break;
      case Op::acos: top = std::acos(top); break;
      case Op::atan: top = branches.note(std::atan(top)); break;
      case Op::sinh: top = in_range(std::sinh(top)); break;
      case Op::cosh: top = in_range(std::cosh(top)); break;
      case Op::tanh: top = branches.note(std::tanh(top)); break;
      case Op::abs: top *= branches.side(top, Kind::kink); break;
      case Op::sign: top = branches.on_threshold && std::abs(top) < 1e-12 ? 0 : branches.side(top, Kind::jump); break;
      case Op::floor: top = branches.floor(top); break;
      case Op::add: top = pop() + top; break;
      case Op::subtract: top = pop() - top; break;
      case Op::multiply: top = pop() * top; break;
      case Op::divide: top = pop() / top; break;
      case Op::power: top = growing(raise(pop(), top), branches); break;
      case Op::atan2: top = angle(pop(), top, branches); break;
      case Op::min: top = -greater(-pop(), -top, branches); break;
      case Op::max: top = greater(pop(), top, branches); break;
      case Op::mod: top = modulo(pop(), top, branches); break;
      case Op::if_positive:
        size -= 2;
        if (branches.side(stack[size], Kind::jump) > 0) top = stack[size + 1];
    }
    // clang-format on
  }
  return in_range(top);
}

}  // namespace carom::test::generated
