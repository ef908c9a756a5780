#include "models/input/text.hpp"

#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>

#include "kernel/numeric/big.hpp"
#include "kernel/numeric/precise.hpp"
#include "kernel/symbolic/expression.hpp"
#include "models/input/error.hpp"

namespace carom {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string lower_case(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] == separator && depth == 0) {
      parts.push_back(trim(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  parts.push_back(trim(text.substr(start)));
  return parts;
}

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

template <class Real>
Real parse_number(std::string_view text) {
  if constexpr (std::is_same_v<Real, double>) {
    if (const auto value = plain_number(text)) return *value;
  } else {
    if (plain_number(text)) return Real(std::string(text));
  }
  if (trim(text).empty()) refuse("a number is missing");
  if (split_outside_brackets(text, ',').size() > 1) {
    refuse(
        "'{}' is not one number: the decimal mark is a point, a vector is '[A,B]', and only sweep "
        "takes a list",
        excerpt(text));
  }
  if (split_outside_brackets(text, ':').size() > 1) {
    refuse("'{}' is not one number: only sweep and solve take a range", excerpt(text));
  }
  try {
    const Expression expression(text);
    if (expression.names().empty()) {
      Real value = expression.evaluate<Real>();
      if (std::isfinite(static_cast<double>(value))) return value;
    }
    refuse("'{}' is not a finite number", excerpt(text));
  } catch (const SyntaxError& error) {
    refuse("'{}' is not a number: {} at character {}", excerpt(text), error.what(),
           error.position() + 1);
  }
}

template double parse_number(std::string_view);
template Big parse_number(std::string_view);
template Precise parse_number(std::string_view);

}  // namespace carom
