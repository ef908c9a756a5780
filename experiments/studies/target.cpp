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

std::vector<Target::Side> sides_of_equation(const std::string& text) {
  std::vector<std::string_view> parts = split_outside_brackets(text, '=');
  if (parts.size() == 3 && parts[1].empty()) parts.erase(parts.begin() + 1);
  if (parts.size() != 2 || parts[0].find_last_of("<>!") == parts[0].size() - 1) {
    refuse("it must be one equation, such as 'v4 = v0/2'; --edge takes a condition");
  }
  return {parse_side(parts[0]), parse_side(parts[1])};
}

Target::Side parse_condition(const std::string& text) {
  const std::vector<std::string_view> parts = split_outside_brackets(text, '=');
  if (parts.size() == 2 && parts[0].find_last_of("<>!") != parts[0].size() - 1)
    refuse("a condition compares with ==, as in 'collisions == inf'");
  Target::Side side = parse_side(text);
  const Operation last = side.expression.postfix().back().operation;
  if (last < Operation::less || last > Operation::negation)
    refuse("it must be a condition, such as 'collisions == inf' or 'v4 > 0.5'");
  return side;
}

}  // namespace

ScanDesign scan_design(const Request& request, const ModelInfo& model, Files& files) {
  // All but the range is a sweep. A range of whole numbers is a list.
  Request others = request;
  others.settings.clear();
  std::optional<Factor> scanned;
  std::vector<std::string> before;
  for (const Setting& setting : request.settings) {
    const Parameter& parameter = *find_parameter(model.parameters, setting.name).parameter;
    const std::size_t parts = split_outside_brackets(setting.value, ':').size();
    const bool whole = parameter.kind == Parameter::Kind::whole;
    if (!parameter.is_numeric() || parts == 1 || (whole && parts > 2)) {
      others.settings.push_back(setting);
      if (!scanned) before.push_back(setting.name);
      continue;
    }
    at_place(fmt::format("{}={}", setting.name, excerpt(setting.value)), [&] {
      if (whole) refuse("a whole number has no roots; list its values, or give FROM:TO:COUNT");
      if (scanned) refuse("solve searches one range, and this is a second; a list is A,B,C");
      const Range range(setting.value, parameter, scan_points);
      if (range.from == range.to || range.count < 2) refuse("the range holds only one value");
      if (range.count > most_scan_points) refuse("a scan has at most {} points", most_scan_points);
      scanned = range.factor(setting.name);
    });
  }
  if (!scanned) refuse("solve needs a range to search, as NAME=FROM:TO");
  ScanDesign scan{sweep_design(others, model, files, scanned->levels)};
  if (scan.design.runs > most_scan_points)
    refuse("the scans have over {} points in all: give fewer with FROM:TO:COUNT", most_scan_points);
  std::vector<Factor>& factors = scan.design.factors;
  const auto place = std::ranges::find_if(factors, [&](const Factor& factor) {
    return std::ranges::count(before, factor.varied.column.name) == 0;
  });
  scan.scanned = static_cast<std::size_t>(place - factors.begin());
  factors.insert(place, *scanned);
  return scan;
}

Target::Target(const Request& request, const std::vector<Column>& varied, const ModelInfo& model,
               const Simulation& simulation)
    : sides(request.edge.empty() ? sides_of_equation(request.target)
                                 : std::vector{parse_condition(request.edge)}),
      wanted{0} {
  const std::vector<Column>& outputs = simulation.layout().outputs;
  // A condition may compare a column of words with one of them.
  std::vector<std::string> words;
  const auto find_word = [&](const std::string& name) -> std::optional<Operand> {
    for (const std::string& other : sides.front().expression.names()) {
      for (const std::vector<Column>* columns : {&varied, &outputs}) {
        const auto column = std::ranges::find(*columns, other, &Column::name);
        if (column == columns->end()) continue;
        words.insert(words.end(), column->words.begin(), column->words.end());
        const auto word = std::ranges::find(column->words, name);
        if (word != column->words.end())
          return Operand{0, std::to_string(word - column->words.begin())};
      }
    }
    return std::nullopt;
  };
  const auto bind = [&](const std::string& name) -> Operand {
    const auto check_numeric = [&](const Column& column) {
      if (!column.words.empty() && !is_edge()) refuse("{} is not a number", name);
    };
    if (const auto input = std::ranges::find(varied, name, &Column::name); input != varied.end()) {
      check_numeric(*input);
      return {static_cast<std::size_t>(input - varied.begin())};
    }
    if (const auto output = std::ranges::find(outputs, name, &Column::name);
        output != outputs.end()) {
      check_numeric(*output);
      wanted.push_back(static_cast<std::size_t>(output - outputs.begin()));
      return {varied.size() + wanted.size() - 1};
    }
    if (const auto constant = simulation.constant(name)) return {0, *constant};
    if (match_parameter(model.parameters, name)) refuse("{} is not one fixed number here", name);
    if (name == "inf" && !is_edge())
      refuse("no root lies at inf; to find where it begins, use --edge, as in 'collisions == inf'");
    if (name == "inf") return {0, name};
    if (const auto word = is_edge() ? find_word(name) : std::nullopt) return *word;
    if (!words.empty())
      refuse("there is no word, output or parameter '{}'{}", excerpt(name), suggest(name, words));
    std::vector<std::string> choices = names_of(outputs);
    std::ranges::copy(names_of(model.parameters), std::back_inserter(choices));
    refuse("there is no output or parameter '{}'{}", excerpt(name), suggest(name, choices));
  };
  for (Side& side : sides) {
    for (const std::string& name : side.expression.names()) side.operands.push_back(bind(name));
  }
}

}  // namespace carom
