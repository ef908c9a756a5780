#include "models/input/each.hpp"

#include "kernel/numeric/precise.hpp"
#include "kernel/symbolic/expression.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {

std::optional<std::string_view> formula_of_each(std::string_view text) {
  const std::size_t open = text.find('(');
  if (open == std::string_view::npos || lower_case(trim(text.substr(0, open))) != "each") return {};
  if (!text.ends_with(')')) refuse("write each(EXPRESSION), with nothing after it");
  return text.substr(open + 1, text.size() - open - 2);
}

bool has_draws(std::string_view text) try {
  std::vector<Expression::Draw> draws;
  if (const auto formula = formula_of_each(text)) static_cast<void>(Expression(*formula, &draws));
  return !draws.empty();
} catch (const SyntaxError&) {
  return false;
}

template <class Real>
std::vector<Real> values_of_each(std::string_view formula, std::size_t n, Random random) try {
  using Draw = Expression::Draw;
  std::vector<Draw> draws;
  const Expression expression(formula, &draws);
  const std::vector<std::string>& names = expression.names();
  for (const std::string& name : names) {
    if (!name.empty() && name != "i" && name != "n")
      refuse("there is no '{}' here: each() knows i, which counts from 1, and n", excerpt(name));
  }
  std::vector<Real> operands(names.size(), Real(static_cast<double>(n)));
  std::vector<Real> values;
  values.reserve(n);
  for (std::size_t i = 1; i <= n; ++i) {
    auto draw = draws.begin();
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (names[k] == "i") operands[k] = static_cast<double>(i);
      if (!names[k].empty()) continue;
      const Draw kind = *draw++;
      operands[k] = kind == Draw::normal    ? random.normal()
                    : kind == Draw::uniform ? random.uniform()
                                            : random.exponential();
    }
    values.push_back(expression.evaluate<Real>(operands));
    if (!std::isfinite(static_cast<double>(values.back())))
      refuse("at i = {} it is not a finite number{}", i,
             draws.empty() ? "" : "; a draw needs SD >= 0, MEAN >= 0 or LOW <= HIGH");
  }
  return values;
} catch (const SyntaxError& error) {
  refuse("{} at character {} of '{}'", error.what(), error.position() + 1, excerpt(formula));
}

template std::vector<double> values_of_each(std::string_view, std::size_t, Random);
template std::vector<Precise> values_of_each(std::string_view, std::size_t, Random);

}  // namespace carom
