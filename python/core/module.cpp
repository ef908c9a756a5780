// carom._core. The package around it turns Python's values into text and arrays, and back.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "experiments/output/output_file.hpp"
#include "experiments/scripting/library.hpp"
#include "experiments/scripting/runner.hpp"
#include "experiments/version.hpp"
#include "models/catalog.hpp"
#include "python/core/study.hpp"
#include "python/core/tables.hpp"
#include "python/core/watch.hpp"

namespace carom::python {
namespace {

void bind_errors(py::module_& core) {
  static const py::handle input_error =
      py::exception<InputError>(core, "InputError", PyExc_ValueError).release();
  input_error.attr("__module__") = "carom";
  input_error.attr("__doc__") = "A mistake in a model, a value or an option. Nothing has run.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), text_of(error.what()).ptr());
    } catch (const OutputError& error) {
      PyErr_SetObject(PyExc_OSError,
                      py::make_tuple(error.code().value(), text_of(error.what())).ptr());
    } catch (const std::bad_alloc&) {
      PyErr_SetString(PyExc_MemoryError, "out of memory");
    }
  });
}

LoadedModel load(const std::string& name, const Files::Texts& texts) {
  const py::gil_scoped_release released;
  Files files({}, true);
  for (const auto& [file, text] : texts) files.add(file, text);
  std::shared_ptr<const Model> model = load_model(name, files);
  return {name, files.texts(), std::move(model)};
}

py::dict files_of(const LoadedModel& loaded) {
  py::dict texts;
  for (const auto& [name, text] : loaded.texts) texts[py::str(name)] = py::bytes(text);
  return texts;
}

py::dict info_of(const LoadedModel& loaded) {
  using namespace py::literals;
  const ModelInfo& info = loaded.model->info();
  py::list parameters, outputs, records;
  for (const Parameter& p : info.parameters) {
    parameters.append(py::make_tuple(p.name, p.default_value, p.unit, p.about,
                                     p.kind == Parameter::Kind::file,
                                     p.kind == Parameter::Kind::numbers));
  }
  for (const auto& [name, unit, about] : info.outputs) {
    outputs.append(py::make_tuple(name, unit, about));
  }
  for (const Record kind : info.records) records.append(record_names.at(kind));
  return py::dict("name"_a = info.name, "description"_a = info.description,
                  "source"_a = info.source, "parameters"_a = parameters, "outputs"_a = outputs,
                  "records"_a = records);
}

std::vector<Setting> overrides_of(const std::optional<std::string>& threads,
                                  const std::optional<std::string>& simd) {
  std::vector<Setting> overrides;
  if (threads) overrides.push_back({"threads", *threads});
  if (simd) overrides.push_back({"simd", *simd});
  return overrides;
}

py::tuple script(const std::string& name, const std::optional<std::string>& output,
                 const std::optional<std::string>& threads, const std::optional<std::string>& simd,
                 bool resume, const py::object& display) {
  const std::filesystem::path folder = output.value_or(default_folder_of(name));
  Watch watch(display);
  ScriptOutcome outcome;
  watch.run_aside([&] {
    const auto precision = watch.claim_precision();
    outcome = run_script(name, folder, overrides_of(threads, simd), watch.progress, watch.take_note,
                         {resume, true, watch.take_note}, nullptr);
  });
  py::list findings;
  for (const ScriptOutcome::Finding& finding : outcome.findings) {
    const Comparison& c = finding.comparison;
    findings.append(
        py::make_tuple(finding.study, c.quantity, c.found, c.expected, c.within, c.source, c.met));
    if (!c.met) watch.take_note(finding.complaint());
  }
  return py::make_tuple(folder.string(), findings, texts_of(watch.notes), outcome.failed);
}

py::tuple replay_folder(const std::string& folder, const std::optional<std::string>& threads,
                        const std::optional<std::string>& simd, const py::object& display) {
  Watch watch(display);
  ReplayOutcome outcome;
  watch.run_aside([&] {
    const auto precision = watch.claim_precision();
    outcome = replay(folder, overrides_of(threads, simd), watch.progress, watch.take_note, nullptr);
  });
  py::dict matches;
  for (const auto& [file, same] : outcome.results) matches[text_of(file)] = same;
  return py::make_tuple(matches, texts_of(watch.notes));
}

void bind_names(py::module_& core) {
  core.attr("version") = version;
  core.attr("full_version") = full_version();
  core.attr("record_names") = record_names;
  py::list options;
  for (const StudyOption& option : study_options()) options.append(option.name);
  core.attr("option_names") = options;
  core.def("built_in_models", built_in_models);
  core.def("built_in_scripts", [] {
    py::dict titles;
    for (const auto& [name, title] : built_in_scripts()) titles[py::str(name)] = title;
    return titles;
  });
}

void bind(py::module_& core) {
  bind_errors(core);
  bind_names(core);
  py::class_<Numbers>(core, "Numbers", py::buffer_protocol()).def_buffer([](Numbers& numbers) {
    return py::buffer_info(numbers.values.data(), std::ssize(numbers.values));
  });
  py::class_<LoadedModel>(core, "Model")
      .def(py::init(&load))
      .def("files", files_of)
      .def("info", info_of)
      .def("study", run_study);
  core.def("csv_of", csv_of);
  core.def("script", script);
  core.def("replay", replay_folder);
}

}  // namespace
}  // namespace carom::python

PYBIND11_MODULE(_core, core) { carom::python::bind(core); }  // NOLINT
