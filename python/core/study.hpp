#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "models/model.hpp"

namespace carom::python {

namespace py = pybind11;

/// A model, and the files from which another process can load the same.
struct LoadedModel {
  std::string name;
  Files::Texts texts;
  std::shared_ptr<const Model> model;
};

/// Names, each with its text as on the command line.
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Runs a study. _core.pyi describes the arguments and the result.
py::tuple run_study(const LoadedModel& loaded, std::string_view kind, const py::list& settings,
                    const Pairs& options, const py::list& cases, const Pairs& records,
                    const py::dict& texts, const py::object& times, const py::object& display);

}  // namespace carom::python
