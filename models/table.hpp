#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// The value of a cell that does not apply.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Column {
  std::string name;
  std::vector<std::string> words{};  ///< If there are any, a cell is an index into them.
  bool per_frame = false;  ///< It describes a frame of bodies, and is read from its first row.
};

std::vector<std::string> names_of(std::span<const Column> columns);

/// The index of the column `name`. Throws InputError, with a suggestion.
std::size_t find_column(std::span<const Column> columns, std::string_view name);

/// The cells of one column.
struct Cells {
  std::vector<double> values;
  /// Empty, or beside each value its digits beyond double precision ("" where it has none).
  std::vector<std::string> digits;

  void resize(std::size_t rows) {
    values.resize(rows);
    digits.clear();
  }

  [[nodiscard]] std::string_view digits_at(std::size_t row) const {
    return row < digits.size() ? std::string_view(digits[row]) : std::string_view();
  }

  void set(std::size_t row, double value, std::string_view all_digits = {}) {
    values[row] = value;
    if (!all_digits.empty() && row >= digits.size()) digits.resize(values.size());
    if (row < digits.size()) digits[row] = all_digits;
  }

  void append(double value, std::string_view all_digits = {}) {
    values.emplace_back();
    set(values.size() - 1, value, all_digits);
  }
};

/// A cell as text: a word, or the shortest digits that read back exactly. Missing is "".
std::string cell_text(const Column& column, const Cells& cells, std::size_t row);

/// Rows, stored by column.
struct Table {
  std::size_t rows = 0;
  std::vector<Cells> columns;

  void resize(std::size_t new_rows, std::size_t new_columns) {
    rows = new_rows;
    columns.resize(new_columns);
    for (Cells& cells : columns) cells.resize(new_rows);
  }
};

}  // namespace carom
