#include "models/input/csv.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

constexpr std::size_t most_lines_above_header = 100;

bool is_number(const std::string& cell) { return plain_number(cell).has_value(); }

// A spreadsheet writes its errors as #N/A, #DIV/0! or ####, and those rows must not vanish.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  const std::string_view first = line.substr(0, line.find_first_of(",;\t \r\n"));
  const bool hashes = first.size() > 2 && first.find_first_not_of('#') == std::string_view::npos &&
                      line.find_first_of(",;\t") == first.size();
  return !hashes && first != "#N/A" && !first.ends_with('!') && !first.ends_with('?');
}

bool numbers_rows(const std::string& heading) {
  const std::string name = lower_case(heading);
  return name.empty() || name == "id" || name == "index" || name == "run" || name == "case";
}

// 1,234 or -12,345, which is not how 0,123 or 1,5 can be read.
bool could_group_thousands(std::string_view number, std::size_t comma) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  return number.size() == comma + 4 && comma > first && comma <= first + 3 && number[first] != '0';
}

}  // namespace

CsvReader::CsvReader(std::string file, std::string_view text, const Naming& naming,
                     const std::vector<std::string>& choices)
    : file_(std::move(file)), rest_(text) {
  find_header(naming, choices);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const std::string& heading = cells_[i];
    if (const auto name = naming(heading)) {
      if (std::ranges::count(columns_, *name) > 0) {
        refuse("{}: the column '{}' stands twice", place(), *name);
      }
      columns_.push_back(*name);
      places_.push_back(i);
    } else if (numbers_rows(heading) && (i == 0 || !heading.empty())) {
      others_[i] = "";
    } else if (!heading.empty()) {
      others_[i] = unknown_column(heading, choices);
      if (nearest(heading, choices)) throw InputError(others_[i]);
    }
  }
}

CsvReader::CsvReader(std::string file, std::string_view text, const std::vector<std::string>& names)
    : CsvReader(
          std::move(file), text,
          [&](const std::string& heading) {
            const std::string name = lower_case(heading);
            return std::ranges::count(names, name) > 0 ? std::optional(name) : std::nullopt;
          },
          names) {}

bool CsvReader::has(std::string_view column) const {
  return std::ranges::count(columns_, column) > 0;
}

void CsvReader::require(std::initializer_list<std::string_view> columns) const {
  for (const std::string_view column : columns) {
    if (!has(column)) refuse("{}: the column '{}' is missing", file_, column);
  }
}

std::string CsvReader::unknown_column(const std::string& heading,
                                      const std::vector<std::string>& choices) const {
  return fmt::format("{}: unknown column '{}'{}", place(), excerpt(heading),
                     suggest(heading, choices));
}

// The header is the first row in which most cells name a column. Rows of words above it are titles.
void CsvReader::find_header(const Naming& naming, const std::vector<std::string>& choices) {
  const auto known = [&](const std::string& cell) { return naming(cell).has_value(); };
  std::string complaint;
  while (next_record() && line_ <= most_lines_above_header) {
    const bool comment = is_comment(record_);
    if (comment) record_.remove_prefix(1);  // NumPy writes its header as a comment.
    std::ptrdiff_t best = -1;
    for (const char separator : {',', ';', '\t', ' '}) {
      split(separator);
      const std::ptrdiff_t names = std::ranges::count_if(cells_, known);
      if (separator == ' ' && names != std::ssize(cells_)) continue;
      const std::ptrdiff_t score = 2 * names + (cells_.size() > 1 ? 1 : 0);
      if (score > best) separator_ = separator;
      best = std::max(best, score);
    }
    split(separator_);
    const auto filled = std::ssize(cells_) - std::ranges::count(cells_, "");
    const auto names = std::ranges::count_if(cells_, known);
    if (filled == 0 || (comment && (names < filled || !numbers_follow()))) continue;
    const auto numbers = std::ranges::count_if(cells_, is_number);
    if (numbers == filled) break;
    if (numbers == 0 && 2 * names >= filled) return;
    const auto stranger = std::ranges::find_if(
        cells_, [&](const std::string& cell) { return !cell.empty() && !known(cell); });
    if (numbers == 0 || complaint.empty()) complaint = unknown_column(*stranger, choices);
  }
  if (!complaint.empty()) throw InputError(complaint);
  refuse("{}: {}{}", file_, line_ == 0 ? "the file is empty" : "no header line names the columns",
         line_ == 0 ? "" : suggest("", choices));
}

bool CsvReader::numbers_follow() const { return trim(rest_).find_first_of("+-.0123456789") == 0; }

bool CsvReader::next_record() {
  while (!rest_.empty()) {
    line_ = lines_passed_ + 1;
    const bool comment = is_comment(rest_);
    bool quoted = false;
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      if (c == '"' && !comment) quoted = !quoted;
      if (c != '\n' && c != '\r') continue;
      if (rest_.substr(end, 2) == "\r\n") ++end;
      ++lines_passed_;
      if (!quoted) break;
    }
    if (quoted) refuse("{}: a quotation mark is never closed", place());
    record_ = rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    if (!trim(record_).empty() && (!comment || columns_.empty())) return true;
  }
  return false;
}

void CsvReader::split(char separator) {
  using Separator = boost::escaped_list_separator<char>;
  const boost::tokenizer<Separator, std::string_view::const_iterator> fields(
      record_, Separator("", std::string(1, separator), "\""));
  cells_.clear();
  for (const std::string& field : fields) cells_.emplace_back(trim(field));
  if (separator == ' ') std::erase(cells_, "");
}

bool CsvReader::next() {
  do {
    if (!next_record()) {
      if (rows_ == 0) refuse("{}: there are no rows under the header", file_);
      if (!first_doubtful_.empty() && !comma_is_decimal_) {
        refuse("{} may have a decimal comma or a thousands separator; use a decimal point",
               first_doubtful_);
      }
      return false;
    }
    split(separator_);
  } while (std::ranges::all_of(cells_, &std::string::empty));

  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (cells_[i].empty() || std::ranges::binary_search(places_, i)) continue;
    const auto other = others_.find(i);
    if (other != others_.end()) {
      // Remarks do no harm, but numbers were meant for something.
      if (!other->second.empty() && is_number(boost::replace_first_copy(cells_[i], ",", ".")))
        throw InputError(other->second);
    } else {
      refuse("{}: '{}' stands under no heading{}", place(), excerpt(cells_[i]),
             separator_ == ',' ? " (a decimal comma? use a point)" : "");
    }
  }
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (places_[column] >= cells_.size() || cell(column).empty()) {
      refuse("{}: the cell is empty", place(column));
    }
    settle_decimal_mark(column);
  }
  ++rows_;
  return true;
}

void CsvReader::settle_decimal_mark(std::size_t column) {
  std::string& text = cells_[places_[column]];
  if (text.starts_with("−")) boost::replace_first(text, "−", "-");
  const auto described = [&] { return fmt::format("{}: '{}'", place(column), excerpt(text)); };
  if (text.starts_with('(') && text.ends_with(')') && is_number(text.substr(1, text.size() - 2))) {
    refuse("{} may be a negative number; write it with a minus sign or without brackets",
           described());
  }
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos) {
    if (first_point_.empty() && text.find('.') != std::string::npos && is_number(text)) {
      first_point_ = described();
    }
  } else {
    std::string with_point = text;
    with_point[comma] = '.';
    if (!is_number(with_point)) return;
    if (first_comma_.empty()) first_comma_ = described();
    if (!could_group_thousands(text, comma)) comma_is_decimal_ = true;
    if (first_doubtful_.empty() && !comma_is_decimal_) first_doubtful_ = described();
    text = with_point;
  }
  if (!first_point_.empty() && !first_comma_.empty()) {
    refuse("{} has a comma, but {} has a point; use one decimal mark and no thousands separator",
           first_comma_, first_point_);
  }
}

std::string CsvReader::place() const { return fmt::format("{}, line {}", file_, line_); }

std::string CsvReader::place(std::size_t column) const {
  return fmt::format("{}, column {}", place(), columns_[column]);
}

}  // namespace carom
