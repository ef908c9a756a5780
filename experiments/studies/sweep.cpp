#include <algorithm>
#include <map>
#include <memory>

#include "experiments/studies/design.hpp"
#include "models/input/csv.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/precision.hpp"

namespace carom {
namespace {

/// Values typed one by one. They are numbers unless one is a word, a file, a vector or none.
class Listing {
 public:
  Listing(std::string name, const Parameter& parameter, unsigned digits)
      : varied_{{std::move(name)}, -infinity}, parameter_(parameter), digits_(digits) {}

  void add(std::string_view text) {
    if (parameter_.kind == Parameter::Kind::word) {
      return add_word(parameter_.words[parameter_.word_index(text)]);
    }
    if (!parameter_.is_numeric() || parameter_.is_none(text) || text.starts_with('[')) {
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
    if (std::ranges::count(request.settings, name, &Setting::name) > 0) {
      refuse("{} is given twice: as a setting, and as a column of {}", name, request.cases);
    }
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

}  // namespace

Factor listed_factor(Varied varied, Cells values, std::uint64_t repeat) {
  const auto shared = std::make_shared<const Cells>(std::move(values));
  return {std::move(varied),
          [shared, repeat](std::uint64_t first, Cells& cells) {
            std::size_t index = first / repeat % std::max<std::size_t>(1, shared->values.size());
            std::uint64_t left = repeat - first % repeat;
            for (std::size_t row = 0; row < cells.values.size(); ++row) {
              cells.set(row, shared->values[index], shared->digits_at(index));
              if (--left > 0) continue;
              left = repeat;
              if (++index == shared->values.size()) index = 0;
            }
          },
          shared->values.size()};
}

Design sweep_design(const Request& request, const ModelInfo& model, Files& files) {
  Design design;
  // The last name varies fastest, so the grid is laid from the back.
  const auto multiply = [&](std::uint64_t count) {
    if (count > most_runs / design.runs) refuse("the sweep has more than {} runs", most_runs);
    design.runs *= count;
  };
  for (auto setting = request.settings.rbegin(); setting != request.settings.rend(); ++setting) {
    const Parameter& parameter = *find_parameter(model.parameters, setting->name).parameter;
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
  if (request.cases.empty()) return design;

  std::vector<Listing> columns = read_cases(request, model, files);
  const std::size_t rows = columns.front().size();
  auto place = design.factors.begin();
  for (Listing& column : columns) {
    place = design.factors.insert(place, std::move(column).factor(design.runs)) + 1;
  }
  multiply(rows);
  return design;
}

}  // namespace carom
