#include "experiments/studies/target.hpp"

#include <algorithm>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

constexpr std::uint64_t scan_points = 1001;
constexpr std::uint64_t most_scan_points = 10'000'000;

Target::Side parse_side(std::string_view text) {
  try {
    return {std::string(trim(text)), Expression(text)};
  } catch (const SyntaxError& error) {
    refuse("{} in '{}'", error.what(), excerpt(trim(text)));
  }
}

}  // namespace

Design scan_design(const Request& request, const ModelInfo& model) {
  Design design;
  for (const Setting& setting : request.settings) {
    const Parameter& parameter = *find_parameter(model.parameters, setting.name).parameter;
    if (!parameter.is_numeric() || split_outside_brackets(setting.value, ':').size() == 1) {
      design.fixed.push_back(setting);
      continue;
    }
    at_place(fmt::format("{}={}", setting.name, excerpt(setting.value)), [&] {
      if (!design.factors.empty()) refuse("solve varies one parameter, and this is a second");
      if (parameter.kind == Parameter::Kind::whole)
        refuse("a whole number has no roots; use sweep");
      const Range range(setting.value, parameter, scan_points);
      if (range.from == range.to || range.count < 2) refuse("the range holds only one value");
      if (range.count > most_scan_points) refuse("a scan has at most {} points", most_scan_points);
      design.factors.push_back(range.factor(setting.name));
      design.runs = range.count;
    });
  }
  if (design.factors.empty()) refuse("solve needs a range to search, as NAME=FROM:TO");
  return design;
}

Target::Target(const std::string& text, const std::string& varied, const ModelInfo& model,
               const Simulation& simulation) {
  std::vector<std::string_view> parts = split_outside_brackets(text, '=');
  if (parts.size() == 3 && parts[1].empty()) parts.erase(parts.begin() + 1);
  if (parts.size() != 2 || parts[0].find_last_of("<>!") == parts[0].size() - 1) {
    refuse("it must be one equation, such as 'v4 = v0/2'");
  }
  const std::vector<Column>& outputs = simulation.layout().outputs;
  const auto bind = [&](const std::string& name) -> Operand {
    if (name == varied) return {0};
    const auto output = std::ranges::find(outputs, name, &Column::name);
    if (output != outputs.end()) {
      if (!output->words.empty()) refuse("{} is not a number", name);
      wanted.push_back(static_cast<std::size_t>(output - outputs.begin()));
      return {wanted.size()};
    }
    if (const auto constant = simulation.constant(name)) return {0, *constant};
    if (match_parameter(model.parameters, name)) refuse("{} is not one fixed number here", name);
    std::vector<std::string> choices = names_of(outputs);
    std::ranges::copy(names_of(model.parameters), std::back_inserter(choices));
    refuse("there is no output or parameter '{}'{}", excerpt(name), suggest(name, choices));
  };
  for (const std::string_view part : parts) {
    Side& side = sides.emplace_back(parse_side(part));
    for (const std::string& name : side.expression.names()) side.operands.push_back(bind(name));
  }
}

}  // namespace carom
