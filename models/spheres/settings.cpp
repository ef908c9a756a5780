#include "models/spheres/settings.hpp"

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom::spheres {

Settings::Settings(std::span<const Setting> settings) {
  for (const auto& [name, value] : settings) {
    const ParameterName found = find_parameter(model_info().parameters, name);
    const std::string_view text = trim(value);
    at_place(fmt::format("{}={}", name, excerpt(text)),
             [&] { read(*found.parameter, found.element, text); });
  }
}

void Settings::read(const Parameter& parameter, std::optional<std::size_t> element,
                    std::string_view text) {
  const auto value_of = [&](std::string_view item) {
    if (parameter.kind == Parameter::Kind::word)
      return static_cast<double>(parameter.word_index(item));
    const double value = parse_number(item);
    parameter.check(value);
    return value;
  };
  if (parameter.is_none(text)) {
    unset_.insert(parameter.name);
  } else if (parameter.kind == Parameter::Kind::file) {
    files_[parameter.name] = text;
  } else if (text.starts_with('[')) {
    if (element || (parameter.kind != Parameter::Kind::numbers && parameter.name != "boundary"))
      refuse("it takes one value, not a vector");
    if (!text.ends_with(']')) refuse("the vector has no closing ']'");
    std::vector<double>& values = values_[parameter.name];
    for (const std::string_view item : split_outside_brackets(text.substr(1, text.size() - 2), ','))
      values.push_back(
          at_place(fmt::format("element {}", values.size() + 1), [&] { return value_of(item); }));
  } else if (element) {
    elements_[parameter.name][*element] = value_of(text);
  } else if (parameter.name == "boundary" && text.find(',') != std::string_view::npos) {
    refuse("write one for each axis as '[{}]'", excerpt(text));
  } else {
    values_[parameter.name] = {value_of(text)};
  }
}

double Settings::number(const std::string& name, double otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() ? otherwise : found->second.front();
}

std::size_t Settings::length(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() || found->second.size() == 1 ? 0 : found->second.size();
}

std::vector<double> Settings::each(const std::string& name, std::size_t count,
                                   std::string_view things, double otherwise) const {
  std::vector<double> values(count, number(name, otherwise));
  if (length(name) > 0) values = values_.at(name);
  if (values.size() != count)
    refuse("{} has {} elements, but there are {} {}", name, values.size(), count, things);
  if (!elements_.contains(name)) return values;
  for (const auto& [element, value] : elements_.at(name)) {
    if (element >= count)
      refuse("there is no {}.{}: the number of {} is {}", name, element + 1, things, count);
    values[element] = value;
  }
  return values;
}

void Settings::refuse_any(std::initializer_list<const char*> names, std::string_view why) const {
  for (const char* name : names) {
    if (has(name)) refuse("{} has no effect{}", name, why);
  }
}

}  // namespace carom::spheres
