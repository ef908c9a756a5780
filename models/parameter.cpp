#include "models/parameter.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {

bool Parameter::is_none(std::string_view text) const {
  return default_value == "none" && lower_case(text) == "none";
}

void Parameter::check(double value) const {
  if (!std::isfinite(value)) refuse("{} must be finite, not {}", name, value);
  if (kind == Kind::whole && value != std::floor(value)) {
    refuse("{} must be a whole number, not {}", name, value);
  }
  if (admits(value)) return;
  if (value <= low && above_low) refuse("{} must be above {}, not {}", name, low, value);
  const bool bounded = high < std::numeric_limits<double>::max();
  if (bounded && !above_low && low > -std::numeric_limits<double>::max()) {
    refuse("{} must be from {} to {}, not {}", name, low, high, value);
  }
  refuse("{} must be at {} {}, not {}", name, value < low ? "least" : "most",
         value < low ? low : high, value);
}

std::size_t Parameter::word_index(std::string_view word) const {
  const auto found = std::ranges::find(words, lower_case(word), lower_case);
  if (found == words.end()) {
    refuse("there is no {} '{}'{}", name, excerpt(word), suggest(word, words));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<std::string> names_of(const std::vector<Parameter>& parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

std::optional<ParameterName> match_parameter(const std::vector<Parameter>& parameters,
                                             std::string_view name) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (name == parameter.name) return ParameterName{&parameter, i};
    if (parameter.kind != Parameter::Kind::numbers || !name.starts_with(parameter.name + ".")) {
      continue;
    }
    const std::string_view number = name.substr(parameter.name.size() + 1);
    std::size_t element = 0;
    const char* end = number.data() + number.size();
    if (std::from_chars(number.data(), end, element).ptr == end && element > 0 &&
        number.front() != '0') {
      return ParameterName{&parameter, i, element - 1};
    }
  }
  return std::nullopt;
}

ParameterName find_parameter(const std::vector<Parameter>& parameters, std::string_view name) {
  if (const auto found = match_parameter(parameters, name)) return *found;
  const std::string_view stem = name.substr(0, name.rfind('.'));
  if (const auto whole = match_parameter(parameters, stem)) {
    refuse("there is no '{}': {}", excerpt(name),
           whole->parameter->kind == Parameter::Kind::numbers
               ? "elements are counted from 1"
               : fmt::format("{} is not a vector", stem));
  }
  const std::vector<std::string> names = names_of(parameters);
  const bool dotted_names = std::ranges::any_of(
      names, [](const std::string& other) { return other.find('.') != std::string::npos; });
  refuse("there is no parameter '{}'{}", excerpt(name), suggest(dotted_names ? name : stem, names));
}

}  // namespace carom
