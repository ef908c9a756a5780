#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// Reads a table as people save it: with commas, semicolons, tabs or spaces, any line ends, and
/// titles, comments or empty rows. What is ambiguous throws InputError with the line and the cause.
class CsvReader {
 public:
  /// Gives the proper name of a column from its heading, or nothing if it is unknown.
  using Naming = std::function<std::optional<std::string>(const std::string&)>;

  /// `text` must outlive the reader. `choices` are the names to suggest for an unknown heading.
  CsvReader(std::string file, std::string_view text, const Naming& naming,
            const std::vector<std::string>& choices);

  /// For a table whose columns are among `names`, which are in lower case.
  CsvReader(std::string file, std::string_view text, const std::vector<std::string>& names);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool has(std::string_view column) const;
  /// Throws InputError if one of them is missing.
  void require(std::initializer_list<std::string_view> columns) const;

  /// Moves to the next row, and says whether there is one. A table without rows is an error.
  bool next();

  /// A cell of this row, never empty, with a decimal comma turned into a point.
  [[nodiscard]] const std::string& cell(std::size_t column) const {
    return cells_[places_[column]];
  }

  /// Of this row, counted from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// "FILE, line N, column NAME"
  [[nodiscard]] std::string place(std::size_t column) const;

 private:
  bool next_record();
  void split(char separator);
  void find_header(const Naming& naming, const std::vector<std::string>& choices);
  [[nodiscard]] bool numbers_follow() const;
  [[nodiscard]] std::string unknown_column(const std::string& heading,
                                           const std::vector<std::string>& choices) const;
  void settle_decimal_mark(std::size_t column);
  [[nodiscard]] std::string place() const;

  std::string file_;
  std::string_view rest_;
  std::string_view record_;
  std::size_t line_ = 0;
  std::size_t lines_passed_ = 0;
  std::size_t rows_ = 0;
  char separator_ = ',';
  std::vector<std::string> columns_;
  std::vector<std::size_t> places_;
  std::map<std::size_t, std::string>
      others_;  // Columns passed over, with the error for a number there.
  std::vector<std::string> cells_;

  std::string first_comma_;  // Where each way of writing a number was first seen.
  std::string first_point_;
  std::string first_doubtful_;  // 1,234 is a decimal only if another cell shows that it must be.
  bool comma_is_decimal_ = false;
};

}  // namespace carom
