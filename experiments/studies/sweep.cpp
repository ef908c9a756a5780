#include <algorithm>
#include <map>
#include <memory>

#include "experiments/studies/design.hpp"
#include "kernel/numeric/big.hpp"
#include "models/input/csv.hpp"
#include "models/input/each.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/precision.hpp"

namespace carom {
namespace {

/// Takes `values` in turn, each for `repeat` runs, from the run `first` on.
void fill_in_turn(std::span<const double> values, std::uint64_t repeat, std::uint64_t first,
                  std::span<double> cells) {
  while (!cells.empty()) {
    const std::size_t index = first / repeat % values.size();
    const std::size_t done = std::min<std::uint64_t>(
        cells.size(), repeat > 1 ? repeat - first % repeat : values.size() - index);
    if (repeat > 1) {
      std::fill_n(cells.begin(), done, values[index]);
    } else {
      std::ranges::copy(values.subspan(index, done), cells.begin());
    }
    cells = cells.subspan(done);
    first += done;
  }
}

/// Values typed one by one. They are numbers unless one is a word, a file, a vector or none.
class Listing {
 public:
  Listing(std::string name, const Parameter& parameter, unsigned digits)
      : varied_{{std::move(name)}, -infinity}, parameter_(parameter), digits_(digits) {}

  void add(std::string_view text) {
    if (parameter_.kind == Parameter::Kind::word && !text.starts_with('[')) {
      return add_word(parameter_.words[parameter_.word_index(text)]);
    }
    if (!parameter_.is_numeric() || parameter_.is_none(text) || text.starts_with('[') ||
        formula_of_each(text)) {
      if (varied_.column.words.empty()) respell_numbers();
      return add_word(std::string(text));
    }
    const double value = parse_number(text);
    parameter_.check(value);
    if (!varied_.column.words.empty()) return add_word(std::string(text));
    varied_.largest = std::max(varied_.largest, value);
    values_.append(value);
    if (digits_ > 0) {
      use_digits(digits_);
      write_cell(values_, size() - 1, parse_number<Big>(text), digits_ + 5);
    }
  }

  [[nodiscard]] std::size_t size() const { return values_.values.size(); }
  Factor factor(std::uint64_t repeat) && {
    return listed_factor(std::move(varied_), std::move(values_), repeat);
  }

 private:
  void add_word(const std::string& word) {
    const auto [entry, fresh] = index_.try_emplace(word, varied_.column.words.size());
    if (fresh) varied_.column.words.push_back(word);
    values_.append(static_cast<double>(entry->second));
  }

  void respell_numbers() {
    const Cells numbers = std::exchange(values_, {});
    for (std::size_t i = 0; i < numbers.values.size(); ++i) add_word(cell_text({}, numbers, i));
  }

  Varied varied_;
  const Parameter& parameter_;
  unsigned digits_;
  Cells values_;
  std::map<std::string, std::size_t> index_;
};

void check_given_once(const std::string& name, const Request& request, std::string_view cases) {
  if (std::ranges::count(request.settings, name, &Setting::name) > 0) {
    refuse("{} is given twice: as a setting, and as a column of {}", name, cases);
  }
}

std::vector<Listing> read_cases(const Request& request, const ModelInfo& model, Files& files) {
  const auto naming = [&](const std::string& heading) -> std::optional<std::string> {
    if (match_parameter(model.parameters, heading)) return heading;
    for (const Parameter& parameter : model.parameters) {
      for (const char* suffix : {"", "_initial"}) {
        if (lower_case(parameter.name) + suffix == lower_case(heading)) return parameter.name;
      }
    }
    if (match_parameter(model.parameters, lower_case(heading))) return lower_case(heading);
    return std::nullopt;
  };
  const std::string text = files.read(request.cases);
  CsvReader csv(request.cases, text, naming, names_of(model.parameters));
  std::vector<Listing> listings;
  for (const std::string& name : csv.columns()) {
    check_given_once(name, request, request.cases);
    listings.emplace_back(name, *find_parameter(model.parameters, name).parameter,
                          request.options.digits);
  }
  while (csv.next()) {
    for (std::size_t i = 0; i < listings.size(); ++i) {
      try {
        listings[i].add(csv.cell(i));
      } catch (const InputError& error) {
        refuse("{}: {}", csv.place(i), error.what());
      }
    }
  }
  return listings;
}

// "0,5" is a list of two, and is out of range for most parameters. Say what else it may mean.
Listing read_list(const Setting& setting, const Parameter& parameter, unsigned digits) {
  const std::vector<std::string_view> items = split_outside_brackets(setting.value, ',');
  Listing listing(setting.name, parameter, digits);
  try {
    for (const std::string_view item : items) listing.add(item);
  } catch (const InputError& error) {
    const bool decimal =
        items.size() == 2 && plain_number(fmt::format("{}.{}", items[0], items[1]));
    refuse("{}{}", error.what(),
           decimal ? " (a comma makes a list; the decimal mark is a point)" : "");
  }
  return listing;
}

// Millions of numbers are neither copied nor looked at one by one, unless one is wrong.
Factor factor_of(const ValueList& list, const Parameter& parameter, unsigned digits,
                 std::uint64_t repeat) {
  if (list.size() == 0) refuse("{} has no values", list.name);
  const auto for_each_value = [&](const auto& action) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      try {
        action(i);
      } catch (const InputError& error) {
        refuse("{}, value {}: {}", list.name, i + 1, error.what());
      }
    }
  };
  const std::span<const double> numbers = list.numbers;
  if (numbers.empty() || parameter.kind == Parameter::Kind::whole || !parameter.is_numeric()) {
    Listing listing(list.name, parameter, digits);
    for_each_value([&](std::size_t i) {
      listing.add(numbers.empty() ? list.texts[i] : fmt::format("{}", numbers[i]));
    });
    return std::move(listing).factor(repeat);
  }
  if (!std::ranges::all_of(numbers, [&](double value) { return parameter.admits(value); })) {
    for_each_value([&](std::size_t i) { parameter.check(numbers[i]); });
  }
  return {{{list.name}},
          [numbers, repeat](std::uint64_t first, Cells& cells) {
            fill_in_turn(numbers, repeat, first, cells.values);
          },
          numbers.size()};
}

std::vector<Factor> case_factors(const Request& request, const ModelInfo& model, Files& files,
                                 std::uint64_t repeat) {
  std::vector<Factor> factors;
  if (!request.cases.empty()) {
    for (Listing& column : read_cases(request, model, files)) {
      factors.push_back(std::move(column).factor(repeat));
    }
    return factors;
  }
  for (const ValueList& column : request.case_columns) {
    check_given_once(column.name, request, "the cases");
    at_place("the cases", [&] {
      const ValueList& first = request.case_columns.front();
      if (column.size() != first.size()) {
        refuse("{} has {} values, but {} has {}", column.name, column.size(), first.name,
               first.size());
      }
      factors.push_back(factor_of(column, *find_parameter(model.parameters, column.name).parameter,
                                  request.options.digits, repeat));
    });
  }
  return factors;
}

}  // namespace

Factor listed_factor(Varied varied, Cells values, std::uint64_t repeat) {
  const auto shared = std::make_shared<const Cells>(std::move(values));
  return {std::move(varied),
          [shared, repeat](std::uint64_t first, Cells& cells) {
            fill_in_turn(shared->values, repeat, first, cells.values);
            for (std::size_t row = 0; !shared->digits.empty() && row < cells.values.size(); ++row) {
              const std::size_t index = (first + row) / repeat % shared->values.size();
              cells.set(row, shared->values[index], shared->digits_at(index));
            }
          },
          shared->values.size()};
}

Design sweep_design(const Request& request, const ModelInfo& model, Files& files,
                    std::uint64_t repeat) {
  Design design{{}, {}, repeat};
  // The last name varies fastest, so the grid is laid from the back.
  const auto multiply = [&](std::uint64_t count) {
    if (count > most_runs / design.runs) refuse("the sweep has more than {} runs", most_runs);
    design.runs *= count;
  };
  for (auto setting = request.settings.rbegin(); setting != request.settings.rend(); ++setting) {
    const Parameter& parameter = *find_parameter(model.parameters, setting->name).parameter;
    const auto list = std::ranges::find(request.lists, setting->name, &ValueList::name);
    if (list != request.lists.end()) {
      design.factors.push_back(factor_of(*list, parameter, request.options.digits, design.runs));
      multiply(list->size());
      continue;
    }
    at_place(fmt::format("{}={}", setting->name, excerpt(setting->value)), [&] {
      if (parameter.is_numeric() && split_outside_brackets(setting->value, ':').size() > 1) {
        const Range range(setting->value, parameter);
        design.factors.push_back(range.factor(setting->name, design.runs));
        multiply(range.count);
      } else if (split_outside_brackets(setting->value, ',').size() > 1) {
        Listing listing = read_list(*setting, parameter, request.options.digits);
        const std::size_t count = listing.size();
        design.factors.push_back(std::move(listing).factor(design.runs));
        multiply(count);
      } else {
        design.fixed.push_back(*setting);
      }
    });
  }
  std::ranges::reverse(design.fixed);
  std::ranges::reverse(design.factors);

  const std::vector<Factor> cases = case_factors(request, model, files, design.runs);
  design.factors.insert(design.factors.begin(), cases.begin(), cases.end());
  if (!cases.empty()) multiply(cases.front().levels);
  return design;
}

}  // namespace carom
