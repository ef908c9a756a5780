#include "experiments/scripting/expectation.hpp"

#include <algorithm>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

double distance(double found, double wanted) {
  if (found == wanted || (std::isnan(found) && std::isnan(wanted))) return 0;
  return std::isnan(found - wanted) ? infinity : std::abs(found - wanted);
}

}  // namespace

ExpectationCheck::ExpectationCheck(Expectation expectation, const Study& study)
    : expectation_(std::move(expectation)),
      columns_(study.columns(expectation_.stream)),
      wanted_(wanted(expectation_.column, expectation_.value)) {
  for (const auto& [name, value] : expectation_.where) where_.push_back(wanted(name, value));
}

ExpectationCheck::Wanted ExpectationCheck::wanted(const std::string& column,
                                                  const std::string& text) const {
  if (columns_.empty()) refuse("this study has no {}", name_of(expectation_.stream));
  const std::size_t index = find_column(columns_, column);
  const std::vector<std::string>& words = columns_[index].words;
  if (text.empty() || text == "nan") return {index, missing};
  if (words.empty()) {
    return {index, text == "inf" ? infinity : text == "-inf" ? -infinity : parse_number(text)};
  }
  const auto word = std::ranges::find(words, text);
  if (word == words.end())
    refuse("{} is never '{}'{}", column, excerpt(text), suggest(text, words));
  return {index, static_cast<double>(word - words.begin())};
}

void ExpectationCheck::take(const Table& block, std::string_view /*bytes*/) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    // A grid's 0.30000000000000004 is the 0.3 that was meant.
    const auto matches = [&](const Wanted& key) {
      const double miss = distance(block.columns[key.column].values[row], key.value);
      return miss == 0 || (miss < infinity && miss <= 1e-14 * std::abs(key.value));
    };
    if (!std::ranges::all_of(where_, matches)) continue;
    if (++matches_ != expectation_.row && expectation_.row != 0) continue;
    const Cells& cells = block.columns[wanted_.column];
    const double miss = distance(cells.values[row], wanted_.value);
    if (miss <= worst_miss_) continue;
    worst_miss_ = miss;
    found_ = cell_text(columns_[wanted_.column], cells, row);
  }
}

Comparison ExpectationCheck::result() const {
  std::string quantity = expectation_.column;
  for (const auto& [name, value] : expectation_.where) {
    quantity += name == "output" ? " of " + value : fmt::format(" at {} = {}", name, value);
  }
  if (expectation_.row > 0) quantity += fmt::format(" in row {}", expectation_.row);
  if (expectation_.row == 0 && matches_ > 1) quantity += fmt::format(" in all {} rows", matches_);
  const double allowed = columns_[wanted_.column].words.empty() ? expectation_.within : 0;
  return {quantity,
          expectation_.value.empty() ? "empty" : expectation_.value,
          found_.empty() ? "empty" : found_,
          fmt::format("{}", allowed),
          expectation_.source,
          worst_miss_ >= 0 && worst_miss_ <= allowed};
}

}  // namespace carom
