// Numbers into and out of tables, in double precision or with --digits.
#pragma once

#include <string>

#include <fmt/format.h>

#include "models/input/text.hpp"
#include "models/table.hpp"

namespace carom {

/// A double stands for its shortest decimal, so that a printed row reruns as it was.
template <class Real>
Real as_decimal(double value) {
  if constexpr (std::is_same_v<Real, double>) {
    return value;
  } else {
    return std::isfinite(value) ? Real(fmt::format("{}", value)) : Real(value);
  }
}

template <class Real>
Real read_cell(const Cells& cells, std::size_t row) {
  if constexpr (!std::is_same_v<Real, double>) {
    if (!cells.digits_at(row).empty()) return parse_number<Real>(cells.digits_at(row));
  }
  return as_decimal<Real>(cells.values[row]);
}

// Adding zero turns -0 into 0.
inline void write_cell(Cells& cells, std::size_t row, double value, unsigned /*digits*/) {
  cells.set(row, value + 0.0);
}

/// Of a Big or a Precise. With no `digits` it is rounded to a double.
template <class Real>
requires std::is_class_v<Real>
void write_cell(Cells& cells, std::size_t row, const Real& value, unsigned digits) {
  const bool has_digits = digits > 0 && abs(value) < infinity && value != 0;
  cells.set(row, static_cast<double>(value) + 0.0, has_digits ? value.str(digits) : "");
}

}  // namespace carom
