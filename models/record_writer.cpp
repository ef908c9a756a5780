#include "models/record_writer.hpp"

#include <algorithm>
#include <cmath>

namespace carom {
namespace {

constexpr std::size_t block_rows = 512;

}  // namespace

void RecordWriter::begin_run(std::size_t run) {
  flush();
  run_ = run;
}

void RecordWriter::flush() {
  for (std::size_t kind = 0; kind < record_kinds; ++kind) flush(static_cast<Record>(kind));
}

void RecordWriter::flush(Record kind) {
  Table& table = tables_[kind];
  if (table.rows == 0) return;
  recorder_.record(kind, run_, table);
  table.rows = 0;
}

void RecordWriter::begin_row(Record kind) {
  table_ = &tables_[kind];
  if (table_->columns.empty()) {
    table_->resize(block_rows, layout_.records[kind].size());
    table_->rows = 0;
  }
  if (table_->rows == block_rows) {
    flush(kind);
    control_.check();
  }
  ++table_->rows;
  column_ = 0;
}

std::pair<double, double> as_decimal_fraction(double value) {
  double scale = 1;
  for (int places = 0; places <= 22; ++places, scale *= 10) {
    const double digits = std::round(value * scale);
    if (digits / scale == value) return {digits, scale};
  }
  return {value, 1};
}

double decimal_multiple(double count, double step) {
  // Whole numbers below 2^53 and powers of ten up to 1e22 are exact, so this rounds only once.
  const auto [digits, scale] = as_decimal_fraction(step);
  return digits * count < 0x1p53 ? digits * count / scale : count * step;
}

TimeGrid::TimeGrid(const RunOptions& options, double start)
    : listed_(options.times), start_(start), step_(options.every.value_or(1)) {
  move_to(listed_.empty()
              ? std::max(0.0, std::floor((options.from - start) / step_))
              : static_cast<double>(std::ranges::lower_bound(listed_, start) - listed_.begin()));
}

std::optional<double> TimeGrid::next_by(double t, bool inclusive) {
  const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::abs(t);
  if (inclusive ? next_ > t + rounding : next_ >= t - rounding) return std::nullopt;
  const double taken = next_;
  move_to(index_ + 1);
  return taken;
}

void TimeGrid::move_to(double index) {
  index_ = index;
  if (listed_.empty()) {
    next_ = start_ + decimal_multiple(index, step_);
  } else {
    const auto place = static_cast<std::size_t>(index);
    next_ = place < listed_.size() ? listed_[place] : infinity;
  }
}

}  // namespace carom
