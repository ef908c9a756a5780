#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "experiments/output/sink.hpp"

namespace carom {
namespace {

// To fault in a long column in small pages takes longer than to compute it.
void ask_for_huge_pages(std::vector<double>& values) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = values.data();
  std::size_t bytes = values.capacity() * sizeof(double);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    ::madvise(start, bytes, MADV_HUGEPAGE);
  }
}

}  // namespace

void Collector::open(const std::vector<Column>& names, std::optional<std::uint64_t> rows) {
  columns = names;
  table.resize(0, names.size());
  rows_seen = 0;
  for (Cells& cells : table.columns) {
    cells.values.reserve(std::min<std::uint64_t>(rows.value_or(0), most_rows_));
    ask_for_huge_pages(cells.values);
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
