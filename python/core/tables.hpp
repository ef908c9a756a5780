// Tables into and out of Python. Numbers cross as buffers, so the module suits any NumPy.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include "experiments/output/sink.hpp"
#include "models/input/error.hpp"

namespace carom::python {

namespace py = pybind11;

/// The memory of a NumPy column.
struct Numbers {
  std::vector<double> values;
};

/// A message may quote bytes of a file that are not UTF-8.
inline py::str text_of(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

inline py::list texts_of(const std::vector<std::string>& lines) {
  py::list texts;
  for (const std::string& line : lines) texts.append(text_of(line));
  return texts;
}

/// The doubles of a contiguous array, for as long as `view` lasts.
inline std::span<const double> numbers_in(const py::buffer_info& view) {
  if (view.format != "d" || view.ndim != 1 ||
      (view.size > 1 && view.strides[0] != sizeof(double))) {
    throw py::type_error("expected a contiguous array of float64");
  }
  return {static_cast<const double*>(view.ptr), static_cast<std::size_t>(view.size)};
}

inline py::object cell_of(const Column& column, const Cells& cells, std::size_t row,
                          bool decimals) {
  const double value = cells.values[row];
  if (!column.words.empty()) {
    return std::isnan(value) ? py::object(py::none()) : text_of(cell_text(column, cells, row));
  }
  if (!decimals) return py::float_(value);
  const std::string text = std::isnan(value) ? "nan" : cell_text(column, cells, row);
  return py::module_::import("decimal").attr("Decimal")(text);
}

inline py::dict first_row_of(const Collector& rows, bool decimals) {
  py::dict row;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    row[text_of(rows.columns[i].name)] =
        cell_of(rows.columns[i], rows.table.columns[i], 0, decimals);
  }
  return row;
}

/// For each column its name, its numbers, the words that they stand for, and its digits, if any.
inline py::list columns_of(Collector&& rows, bool decimals) {
  py::list columns;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    Cells& cells = rows.table.columns[i];
    cells.values.reserve(1);  // NumPy takes no null pointer.
    cells.digits.resize(decimals && rows.columns[i].words.empty() ? rows.table.rows : 0);
    columns.append(py::make_tuple(rows.columns[i].name, Numbers{std::move(cells.values)},
                                  texts_of(rows.columns[i].words), cells.digits));
  }
  return columns;
}

/// The text of an input table with these columns, from which the numbers read back exactly.
inline py::bytes csv_of(const std::vector<std::string>& names,
                        const std::vector<py::buffer>& arrays) {
  std::vector<py::buffer_info> views;
  std::vector<std::span<const double>> columns;
  for (const py::buffer& array : arrays) {
    columns.push_back(numbers_in(views.emplace_back(array.request())));
    if (columns.back().size() != columns.front().size()) {
      refuse("{} has {} values, but {} has {}", names.at(columns.size() - 1), columns.back().size(),
             names.front(), columns.front().size());
    }
  }
  fmt::memory_buffer text;
  {
    const py::gil_scoped_release released;
    fmt::format_to(fmt::appender(text), "\"{}\"\n", fmt::join(names, "\",\""));
    for (std::size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
      for (const std::span<const double>& column : columns) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), column[row]);
        text.push_back(&column == &columns.back() ? '\n' : ',');
      }
    }
  }
  return {text.data(), text.size()};
}

}  // namespace carom::python
