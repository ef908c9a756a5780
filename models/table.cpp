#include "models/table.hpp"

#include <algorithm>

#include "models/input/error.hpp"

namespace carom {

std::vector<std::string> names_of(std::span<const Column> columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

std::size_t find_column(std::span<const Column> columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    refuse("there is no column '{}'{}", excerpt(name), suggest(name, names_of(columns)));
  }
  return static_cast<std::size_t>(found - columns.begin());
}

std::string cell_text(const Column& column, const Cells& cells, std::size_t row) {
  const double value = cells.values[row];
  if (std::isnan(value)) return {};
  if (!column.words.empty()) return column.words[static_cast<std::size_t>(value)];
  const std::string_view digits = cells.digits_at(row);
  return digits.empty() ? fmt::format("{}", value) : std::string(digits);
}

}  // namespace carom
