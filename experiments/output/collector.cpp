#include <algorithm>

#include "experiments/output/sink.hpp"
#include "kernel/numeric/large_vector.hpp"

namespace carom {

void Collector::open(const std::vector<Column>& names, std::optional<std::uint64_t> rows) {
  columns = names;
  table.resize(0, names.size());
  rows_seen = 0;
  for (Cells& cells : table.columns) {
    cells.values.reserve(std::min<std::uint64_t>(rows.value_or(0), most_rows_));
    // To fault in a long column in small pages takes longer than to compute it.
    prefer_huge_pages(cells.values.data(), cells.values.capacity() * sizeof(double));
  }
}

void Collector::take(const Table& block, std::string_view /*bytes*/) {
  rows_seen += block.rows;
  const std::size_t rows = std::min(block.rows, most_rows_ - table.rows);
  for (std::size_t i = 0; rows > 0 && i < columns.size(); ++i) {
    const Cells& from = block.columns[i];
    Cells& to = table.columns[i];
    to.values.insert(to.values.end(), from.values.data(), from.values.data() + rows);
    if (from.digits.empty()) continue;
    to.digits.resize(table.rows);
    for (std::size_t row = 0; row < rows; ++row) to.digits.emplace_back(from.digits_at(row));
  }
  table.rows += rows;
}

}  // namespace carom
