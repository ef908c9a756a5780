// What any model needs to write its records.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/model.hpp"

namespace carom {

/// Collects the records of one run a row at a time, and passes them on in blocks.
class RecordWriter {
 public:
  RecordWriter(const Layout& layout, Recorder& recorder, const Control& control)
      : layout_(layout), recorder_(recorder), control_(control) {}

  /// Sends what is left of the last run. Later rows belong to `run`.
  void begin_run(std::size_t run);
  void flush();

  [[nodiscard]] Camera* camera() const { return recorder_.camera(); }

  void begin_row(Record kind);
  /// The next column of the row begun, in which to fill row().
  Cells& next_cells() { return table_->columns[column_++]; }
  [[nodiscard]] std::size_t row() const { return table_->rows - 1; }
  /// Fills the next columns of the row begun.
  void add(std::span<const double> values) {
    for (const double value : values) next_cells().values[row()] = value + 0.0;
  }
  void add(std::initializer_list<double> values) { add(std::span(values.begin(), values.end())); }

 private:
  void flush(Record kind);

  const Layout& layout_;
  Recorder& recorder_;
  const Control& control_;
  std::array<Table, record_kinds> tables_;
  Table* table_ = nullptr;
  std::size_t column_ = 0;
  std::size_t run_ = 0;
};

/// The times of --every: decimal multiples of the step after the start, from --from on. Or else
/// RunOptions::times, from the start on.
class TimeGrid {
 public:
  explicit TimeGrid(const RunOptions& options, double start = 0);

  /// Takes the next time, if it is before t. One within rounding of t counts only if `inclusive`.
  std::optional<double> next_by(double t, bool inclusive);

 private:
  void move_to(double index);

  std::span<const double> listed_;
  double start_;
  double step_;
  double index_ = 0;
  double next_ = 0;
};

/// The shortest digits and the power of ten whose quotient is `value`, or else `value` and 1.
std::pair<double, double> as_decimal_fraction(double value);

/// count * step, where step is read as the decimal that it was written as: 3 * 0.1 is 0.3.
double decimal_multiple(double count, double step);

}  // namespace carom
