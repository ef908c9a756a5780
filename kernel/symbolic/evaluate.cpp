#include <charconv>

#include "kernel/numeric/big.hpp"
#include "kernel/symbolic/expression.hpp"

namespace carom {
namespace {

template <class Real>
Real apply(Operation operation, const Real* x) {
  using std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::exp, std::floor,
      std::fmod, std::log, std::pow, std::sin, std::sinh, std::tan, std::tanh;
  const auto truth = [](bool holds) { return Real(holds ? 1 : 0); };
  // clang-format off
  switch (operation) {
    case Operation::pi: return acos(Real(-1));
    case Operation::add: return x[0] + x[1];
    case Operation::subtract: return x[0] - x[1];
    case Operation::multiply: return x[0] * x[1];
    case Operation::divide: return x[0] / x[1];
    case Operation::power: return pow(x[0], x[1]);
    case Operation::negate: return -x[0];
    case Operation::less: return truth(x[0] < x[1]);
    case Operation::less_equal: return truth(x[0] <= x[1]);
    case Operation::greater: return truth(x[0] > x[1]);
    case Operation::greater_equal: return truth(x[0] >= x[1]);
    case Operation::equal: return truth(x[0] == x[1]);
    case Operation::not_equal: return truth(x[0] != x[1]);
    case Operation::both: return truth(x[0] != 0 && x[1] != 0);
    case Operation::either: return truth(x[0] != 0 || x[1] != 0);
    case Operation::negation: return truth(x[0] == 0);
    case Operation::choose: return x[0] != 0 ? x[1] : x[2];
    case Operation::sqrt: return sqrt(x[0]);
    case Operation::exp: return exp(x[0]);
    case Operation::log: return log(x[0]);
    case Operation::sin: return sin(x[0]);
    case Operation::cos: return cos(x[0]);
    case Operation::tan: return tan(x[0]);
    case Operation::asin: return asin(x[0]);
    case Operation::acos: return acos(x[0]);
    case Operation::atan: return atan(x[0]);
    case Operation::atan2: return atan2(x[0], x[1]);
    case Operation::sinh: return sinh(x[0]);
    case Operation::cosh: return cosh(x[0]);
    case Operation::tanh: return tanh(x[0]);
    case Operation::abs: return abs(x[0]);
    case Operation::sign: return truth(x[0] > 0) - truth(x[0] < 0);
    case Operation::min: return smaller(x[0], x[1]);
    case Operation::max: return larger(x[0], x[1]);
    case Operation::floor: return floor(x[0]);
    case Operation::mod: {
      const Real remainder = fmod(x[0], x[1]);
      return remainder != 0 && (remainder < 0) != (x[1] < 0) ? remainder + x[1] : remainder;
    }
    default: break;
  }
  // clang-format on
  throw SyntaxError("this function has a value only in the outputs of a model", 0);
}

}  // namespace

template <class Real>
Real number_from(const std::string& digits) {
  if constexpr (std::is_same_v<Real, double>) {
    double value = std::numeric_limits<double>::quiet_NaN();  // Stays so when out of range.
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  } else {
    return Real(digits);
  }
}

template <class Real>
Real Expression::evaluate(std::span<const Real> values) const {
  if (values.size() != names_.size()) throw std::invalid_argument("each name needs one value");
  std::vector<Real> stack;
  for (const Term& term : postfix_) {
    if (term.operation == Operation::number) {
      stack.push_back(number_from<Real>(term.digits));
    } else if (term.operation == Operation::name) {
      stack.push_back(values[term.name]);
    } else {
      const std::size_t first = stack.size() - term.operands;
      Real result = apply<Real>(term.operation, stack.data() + first);
      stack.resize(first);
      stack.push_back(std::move(result));
    }
  }
  return stack.back();
}

template double number_from(const std::string&);
template Big number_from(const std::string&);
template double Expression::evaluate(std::span<const double>) const;
template Big Expression::evaluate(std::span<const Big>) const;

}  // namespace carom
