#include "python/core/study.hpp"

#include "experiments/output/formats.hpp"
#include "python/core/tables.hpp"
#include "python/core/watch.hpp"

namespace carom::python {
namespace {

template <class Kind, class Names>
Kind named(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::key_error(std::string(name));
  return static_cast<Kind>(found - names.begin());
}

// Parameters and options are both keywords, so a misspelt option arrives as a parameter.
void check_for_option(const std::string& name, const ModelInfo& model) {
  if (match_parameter(model.parameters, name) || nearest(name, names_of(model.parameters))) return;
  std::vector<std::string> options(record_names.begin(), record_names.end());
  for (const StudyOption& option : study_options()) {
    std::ranges::replace(options.emplace_back(option.name), '-', '_');
  }
  const std::optional<std::string> close = nearest(name, options);
  if (close && close != name) {
    refuse("there is no parameter or option '{}'; did you mean '{}'?", excerpt(name), *close);
  }
}

/// A request, and the arrays that it refers to.
class RequestReader {
 public:
  void read_settings(const py::list& settings, const ModelInfo& model) {
    for (const py::handle setting : settings) {
      auto [name, value] = setting.cast<std::pair<std::string, py::object>>();
      check_for_option(name, model);
      const bool typed = py::isinstance<py::str>(value);
      if (!typed) request.lists.push_back(list_of(name, value));
      request.settings.push_back({std::move(name), typed ? value.cast<std::string>() : ""});
    }
  }

  void read_cases(const py::list& cases) {
    for (const py::handle column : cases) {
      if (request.kind != StudyKind::sweep) refuse("--cases: it is an option of sweep alone");
      const auto [name, values] = column.cast<std::pair<std::string, py::object>>();
      request.case_columns.push_back(list_of(name, values));
    }
  }

  void read_options(const Pairs& options) {
    for (const auto& [name, text] : options) {
      const auto option = std::ranges::find(study_options(), name, &StudyOption::name);
      if (option == study_options().end()) throw py::key_error(name);
      apply_option(request, *option, text);
    }
  }

  void read_times(const py::buffer& array) {
    request.options.times = numbers_in(views_.emplace_back(array.request()));
    request.options.every = std::numeric_limits<double>::max();
    request.options.from = -infinity;
  }

  Request request;

 private:
  ValueList list_of(const std::string& name, const py::object& values) {
    if (py::isinstance<py::list>(values))
      return {name, {}, values.cast<std::vector<std::string>>()};
    return {name, numbers_in(views_.emplace_back(values.cast<py::buffer>().request()))};
  }

  std::vector<py::buffer_info> views_;
};

/// Where the tables of a study go: into memory, or into files.
class Destinations {
 public:
  /// Turns the records on in `request`.
  Destinations(const Pairs& records, Request& request) {
    kept_.push_back({Stream::rows});
    if (request.kind == StudyKind::sample) kept_.push_back({Stream::summary});
    if (request.kind == StudyKind::solve) kept_.push_back({Stream::scan});
    for (const auto& [name, path] : records) {
      const auto kind = named<Record>(record_names, name);
      const auto stream = static_cast<Stream>(kind);
      if (!path.empty()) {
        written_.push_back({stream, path, ask_for(kind, path, request.options)});
        continue;
      }
      if (kind == Record::checkpoint) refuse("a checkpoint is a file: give its path");
      request.options.record.at(kind) = true;
      kept_.push_back({stream});
    }
  }

  Outcome fill(const Study& study, const Files& files, Watch& watch) {
    OutputFiles outputs(files.paths());
    Sinks sinks;
    for (auto& [stream, table] : kept_) sinks.add(stream, table);
    for (const auto& [stream, path, format] : written_) {
      sinks.add(stream, make_writer(format, outputs.open(path)));
    }
    const Outcome outcome = study.run(sinks, watch.progress, watch.take_note);
    if (!outcome.interrupted) outputs.commit();
    return outcome;
  }

  py::dict tables(StudyKind kind, bool decimals) && {
    py::dict tables;
    for (auto& [stream, table] : kept_) {
      const bool one_row = kind == StudyKind::run && stream == Stream::rows;
      tables[text_of(name_of(stream))] = one_row ? py::object(first_row_of(table, decimals))
                                                 : columns_of(std::move(table), decimals);
    }
    return tables;
  }

 private:
  struct Kept {
    Stream stream;
    Collector table = Collector();
  };
  struct Written {
    Stream stream;
    std::string path;
    Format format;
  };

  std::vector<Kept> kept_;
  std::vector<Written> written_;
};

}  // namespace

py::tuple run_study(const LoadedModel& loaded, std::string_view kind_name, const py::list& settings,
                    const Pairs& options, const py::list& cases, const Pairs& records,
                    const py::dict& texts, const py::object& times, const py::object& display) {
  RequestReader reader;
  Request& request = reader.request;
  const auto kind = request.kind = named<StudyKind>(study_names, kind_name);
  request.model = loaded.name;
  reader.read_settings(settings, loaded.model->info());
  reader.read_cases(cases);
  reader.read_options(options);
  if (!times.is_none()) reader.read_times(times);
  Destinations destinations(records, request);
  // A run may be asked for its trajectory later.
  if (kind == StudyKind::run && !uses_grid(request.options)) request.options.every.reset();
  Files files({}, kind == StudyKind::run);
  for (const auto& [name, text] : texts)
    files.add(name.cast<std::string>(), text.cast<std::string>());

  const bool decimals = request.options.digits > 0;
  Watch watch(display);
  Outcome outcome;
  const auto work = [&] {
    std::unique_lock<std::timed_mutex> precision;
    if (decimals) precision = watch.claim_precision();
    outcome = destinations.fill(Study(std::move(request), loaded.model, files), files, watch);
  };
  if (kind == StudyKind::run) {
    watch.run_here(std::ref(work));
  } else {
    watch.run_aside(work);
  }

  py::dict read;
  for (const auto& [name, text] : files.texts()) {
    if (!texts.contains(name)) read[py::str(name)] = py::bytes(text);
  }
  return py::make_tuple(std::move(destinations).tables(kind, decimals), texts_of(watch.notes),
                        outcome.failed, read);
}

}  // namespace carom::python
