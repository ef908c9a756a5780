#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// A mistake in an expression, at a position counted from 0.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(const std::string& cause, std::size_t position)
      : std::runtime_error(cause), position_(position) {}
  [[nodiscard]] std::size_t position() const { return position_; }

 private:
  std::size_t position_;
};

// clang-format off
enum class Operation {
  number, name, pi,
  add, subtract, multiply, divide, power, negate,
  less, less_equal, greater, greater_equal, equal, not_equal, both, either, negation, choose,
  sqrt, exp, log, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh,
  abs, sign, min, max, floor, mod,
  // These have a value only in a model.
  derivative, peak, trough, integral, count, steps, evaluations,
};
// clang-format on

/// A parsed formula. A condition has the value 1 or 0.
class Expression {
 public:
  static constexpr std::size_t max_nesting = 200;

  struct Term {
    Operation operation;
    std::size_t operands = 0;
    std::size_t name = 0;      ///< An index into names().
    std::size_t position = 0;  ///< Of a name, in the text.
    std::string digits{};      ///< A number as typed, so that each precision rounds it once.
  };

  /// A random number that stands in the text as normal(M, S), uniform(A, B) or exponential(M).
  enum class Draw { normal, uniform, exponential };

  /// Throws SyntaxError. With `draws` the text may have them. Each becomes a formula of a new,
  /// empty name, which stands for a standard draw of the kind that `draws` gains for it.
  explicit Expression(std::string_view text, std::vector<Draw>* draws = nullptr);

  /// The free names, in order of first use.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] const std::vector<Term>& postfix() const { return postfix_; }

  /// The operands of the last operation.
  [[nodiscard]] std::vector<Expression> operands() const;

  /// Cuts out each outermost part that depends on a model: a name, a derivative or a function such
  /// as peak. What is left takes the values of those parts, in their order.
  std::vector<Expression> cut_out_model_terms();

  /// The value, given one for each of names(). Real is double, Big or Precise.
  template <class Real>
  [[nodiscard]] Real evaluate(std::span<const Real> values = {}) const;

 private:
  Expression() = default;
  [[nodiscard]] std::size_t start_of(std::size_t last) const;
  [[nodiscard]] Expression part(std::size_t first, std::size_t last) const;

  std::vector<Term> postfix_;
  std::vector<std::string> names_;
};

/// The value of Term::digits, as a double or a Big. NaN if it is out of range.
template <class Real>
Real number_from(const std::string& digits);

}  // namespace carom
