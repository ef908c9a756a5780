// Values as they are typed on a command line or in a script.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed parts between the separators that stand outside all brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator);

/// The value of a plain decimal number, with nothing before or after it.
std::optional<double> plain_number(std::string_view text);

/// The finite value of a number or a constant expression, as a double, a Big or a Precise.
/// Throws InputError.
template <class Real = double>
Real parse_number(std::string_view text);

}  // namespace carom
