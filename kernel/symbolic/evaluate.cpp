#include <charconv>

#include <boost/container/small_vector.hpp>

#include "kernel/numeric/big.hpp"
#include "kernel/numeric/precise.hpp"
#include "kernel/symbolic/meaning.hpp"
#include "kernel/symbolic/operations.hpp"

namespace carom {
namespace {

// Computes at once what a tape would compute from a graph's nodes.
template <class Real>
struct Numbers {
  struct Value {
    Real number;
    bool is_written_whole = false;
  };

  static Value zero() { return {Real(0.0)}; }
  static Value one() { return {Real(1.0)}; }
  static Value make(Op op, const Value& a) {
    Value result = make(op, a, a, a);
    result.is_written_whole = op == Op::neg && a.is_written_whole;
    return result;
  }
  static Value make(Op op, const Value& a, const Value& b) { return make(op, a, b, b); }
  static Value make(Op op, const Value& a, const Value& b, const Value& c) {
    return {operation_value(op, a.number, b.number, c.number, [&] {
      if (op != Op::sin && op != Op::cos) return function_value<Real>(op, a.number, b.number);
      Real sine;
      Real cosine;
      sine_and_cosine(a.number, sine, cosine);
      return op == Op::sin ? sine : cosine;
    })};
  }
  static Value side_of(const Value& x) { return make(Op::side, x); }
  static Value absolute(const Value& x) { return x; }
  static bool moves(const Value& /*x*/) { return false; }
  static std::optional<int> whole_exponent_of(const Value& x) {
    if (!x.is_written_whole) return std::nullopt;
    return static_cast<int>(static_cast<double>(x.number));
  }
};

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
  using Value = typename Numbers<Real>::Value;
  boost::container::small_vector<Value, 16> stack;
  for (const Term& term : postfix_) {
    if (term.operation == Operation::number) {
      const std::optional<int> whole = whole_exponent(term.digits);
      stack.emplace_back().number = whole ? Real(*whole) : number_from<Real>(term.digits);
      stack.back().is_written_whole = whole.has_value();
    } else if (term.operation == Operation::name) {
      stack.emplace_back().number = values[term.name];
    } else {
      const std::size_t first = stack.size() - term.operands;
      std::optional<Value> result =
          Meaning(Numbers<Real>()).of(term.operation, {stack.data() + first, term.operands});
      if (!result) throw SyntaxError("this function has a value only in the outputs of a model", 0);
      stack.resize(first + 1);
      stack.back().number = std::move(result->number);
      stack.back().is_written_whole = result->is_written_whole;
    }
  }
  return stack.back().number;
}

template double number_from(const std::string&);
template Big number_from(const std::string&);
template double Expression::evaluate(std::span<const double>) const;
template Big Expression::evaluate(std::span<const Big>) const;
template Precise Expression::evaluate(std::span<const Precise>) const;

}  // namespace carom
