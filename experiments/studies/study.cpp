#include "experiments/studies/study.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>

#include "experiments/resume/checkpoint.hpp"
#include "experiments/studies/roots.hpp"
#include "experiments/studies/summary.hpp"
#include "models/catalog.hpp"
#include "models/input/error.hpp"

namespace carom {
namespace {

constexpr std::uint64_t most_failures_named = 10;

Design design_of(const Request& request, const ModelInfo& model, Files& files) {
  for (const Setting& setting : request.settings) {
    if (setting.name.starts_with("solver.") &&
        !match_parameter(model.parameters, "solver.method")) {
      refuse("{} is solved in closed form, and takes no --{}", model.name, setting.name.substr(7));
    }
    find_parameter(model.parameters, setting.name);
    if (std::ranges::count(request.settings, setting.name, &Setting::name) > 1) {
      refuse("{} is given twice", setting.name);
    }
  }
  if (request.kind == StudyKind::sweep) return sweep_design(request, model, files);
  if (request.kind == StudyKind::solve) return scan_design(request, model);
  if (request.kind == StudyKind::sample) return sample_design(request, model);
  return {request.settings, {}};
}

/// Names the first runs that fail, and counts the rest.
class FailureLog {
 public:
  FailureLog(std::vector<Column> varied, const Notes& notes)
      : varied_(std::move(varied)), notes_(notes) {}

  void operator()(const Failure& failure, const Table& block, std::size_t row) {
    if (++count_ > most_failures_named) return;
    std::string run = varied_.empty() ? "the run" : fmt::format("run {} (", failure.run + 1);
    for (std::size_t i = 0; i < varied_.size(); ++i) {
      run += fmt::format("{}={}{}", varied_[i].name, cell_text(varied_[i], block.columns[i], row),
                         i + 1 < varied_.size() ? " " : ")");
    }
    const std::string when =
        std::isnan(failure.time) ? "at the start" : fmt::format("at t = {}", failure.time);
    notes_(fmt::format("{} failed {}: {}", run, when, failure.cause));
  }

  void serialize(Archive& archive) { archive(count_); }

  /// Returns whether any run failed.
  [[nodiscard]] bool close() const {
    if (count_ > most_failures_named) {
      notes_(fmt::format("{} more runs failed", count_ - most_failures_named));
    }
    return count_ > 0;
  }

 private:
  std::vector<Column> varied_;
  const Notes& notes_;
  std::uint64_t count_ = 0;
};

class CameraAlone final : public Recorder {
 public:
  explicit CameraAlone(Camera& camera) : camera_(camera) {}

  void record(Record /*kind*/, std::size_t /*run*/, const Table& /*rows*/) override {}
  [[nodiscard]] Camera* camera() const override { return &camera_; }

 private:
  Camera& camera_;
};

}  // namespace

/// Passes on what a model says while it runs, each line once and one at a time.
class Study::Remarks {
 public:
  Remarks(Control& control, const Notes& to_user)
      : notes([this, &to_user](const std::string& line) {
          const std::lock_guard lock(mutex_);
          if (!said_.insert(line).second) return;
          in_order_.push_back(line);
          to_user(line);
        }),
        control_(control) {
    control.listener = notes;
  }
  Remarks(const Remarks&) = delete;
  Remarks& operator=(const Remarks&) = delete;
  ~Remarks() { control_.listener = nullptr; }

  /// A resumed study says again what it had said.
  void serialize(Archive& archive) {
    std::unique_lock lock(mutex_);
    std::vector<std::string> lines = in_order_;
    lock.unlock();
    archive(lines);
    if (archive.reading()) std::ranges::for_each(lines, notes);
  }

  const Notes notes;

 private:
  Control& control_;
  std::mutex mutex_;
  std::set<std::string> said_;
  std::vector<std::string> in_order_;
};

Study::Study(const Request& request, Files& files)
    : Study(request, load_model(request.model, files), files) {}

Study::Study(Request request, std::shared_ptr<const Model> model, Files& files)
    : request_(std::move(request)),
      model_(std::move(model)),
      design_(design_of(request_, model_->info(), files)) {
  check_options();
  check_records();
  Setup setup{design_.fixed, {}, request_.options};
  for (const Factor& factor : design_.factors) setup.varied.push_back(factor.varied);
  simulation_ = model_->prepare(setup, files);
  choose_columns();
  if (request_.kind == StudyKind::solve) {
    at_place(fmt::format("--target '{}'", excerpt(request_.target)), [&] {
      target_.emplace(request_.target, varied_columns().front().name, model_->info(), *simulation_);
    });
  }
  check_runs();
}

void Study::check_options() const {
  const RunOptions& options = request_.options;
  if (request_.kind == StudyKind::solve && request_.target.empty()) {
    refuse("solve needs an equation, such as --target 'v4 = v0/2'");
  }
  if (options.animate && request_.kind != StudyKind::run) {
    refuse("--animate shows a single run: give the values of one row to `carom run`");
  }
  if (options.every && !uses_grid(options)) {
    refuse("--every sets the grid of --trajectory{}, which is not given",
           std::ranges::count(model_->info().records, history) > 0
               ? ", --history, --rdf or --velocities"
               : "");
  }
  constexpr double most_grid_points = 1e10;
  if (options.every && options.until &&
      (*options.until - std::max(0.0, options.from)) / *options.every > most_grid_points) {
    refuse("--every {} gives more than {} rows a run", *options.every, most_grid_points);
  }
}

void Study::check_records() const {
  const ModelInfo& info = model_->info();
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    if (!request_.options.record.at(kind)) continue;
    const std::string_view name = record_names.at(kind);
    if (std::ranges::count(info.records, kind) == 0)
      refuse("{} has no --{}, which is for models of many bodies, such as spheres", info.name,
             name);
    if (request_.options.framed.at(kind) && std::ranges::count(info.framed, kind) == 0)
      refuse("--{} of {} is a table, not frames of bodies: use .csv, .json or .npy", name,
             info.name);
  }
  if (request_.options.record[checkpoint] && request_.kind != StudyKind::run)
    refuse("--checkpoint keeps a single run: give the values of one row to `carom run`");
}

void Study::choose_columns() {
  const std::vector<Column>& outputs = layout().outputs;
  if (request_.columns.empty()) {
    wanted_.resize(outputs.size());
    std::iota(wanted_.begin(), wanted_.end(), 0);
  }
  const std::vector<std::string> varied = names_of(varied_columns());
  for (const std::string& name : request_.columns) {
    if (std::ranges::count(varied, name) > 0) continue;
    const std::size_t index = at_place("--columns", [&] { return find_column(outputs, name); });
    if (std::ranges::count(wanted_, index) == 0) wanted_.push_back(index);
  }
}

// A mistake that spoils runs all over the study is bad input. One that spoils some fails those.
void Study::check_runs() const {
  constexpr std::uint64_t probes = 64;
  std::optional<InputError> first_error;
  Table inputs;
  for (std::uint64_t probe = 0; probe < std::min(probes, design_.runs); ++probe) {
    inputs.resize(1, design_.factors.size());
    design_.fill(design_.runs <= probes ? probe : probe * (design_.runs - 1) / (probes - 1),
                 inputs.columns);
    // A draw out of range fails its own run, however few runs there are.
    for (std::size_t i = 0; request_.kind == StudyKind::sample && i < varied_count(); ++i) {
      const std::string& name = design_.factors[i].varied.column.name;
      const Parameter& parameter = *find_parameter(model_->info().parameters, name).parameter;
      if (!parameter.admits(inputs.columns[i].values[0])) return;
    }
    try {
      return simulation_->check(inputs.columns, 0);
    } catch (const InputError& error) {
      if (!first_error) first_error = error;
    }
  }
  if (first_error) throw InputError(*first_error);
}

std::vector<Column> Study::varied_columns() const {
  std::vector<Column> columns;
  for (const Factor& factor : design_.factors) {
    Column& column = columns.emplace_back(factor.varied.column);
    if (std::ranges::count(layout().outputs, column.name, &Column::name) > 0) {
      column.name += "_initial";
    }
  }
  return columns;
}

std::vector<Column> Study::row_columns() const {
  std::vector<Column> result = varied_columns();
  for (const std::size_t index : wanted_) result.push_back(layout().outputs[index]);
  return result;
}

std::vector<Column> Study::columns(Stream stream) const {
  if (stream == Stream::rows) return row_columns();
  std::vector<Column> result = varied_columns();
  if (stream == Stream::summary) {
    if (request_.kind != StudyKind::sample) return {};
    return Summary(row_columns(), varied_count()).columns();
  }
  if (stream == Stream::scan) {
    if (!target_) return {};
    for (const Target::Side& side : target_->sides) result.push_back({side.text});
  } else {
    const auto kind = static_cast<std::size_t>(stream);
    const std::vector<Column>& own = layout().records.at(kind);
    if (!request_.options.record.at(kind)) return {};
    for (Column& column : result) {
      if (std::ranges::count(own, column.name, &Column::name) > 0) column.name += "_initial";
    }
    if (request_.kind != StudyKind::run) result.insert(result.begin(), {"run"});
    for (Column& label : result) label.per_frame = true;
    result.insert(result.end(), own.begin(), own.end());
  }
  return result;
}

Outcome Study::run(const Sinks& sinks, Progress& progress, const Notes& notes,
                   const Resources& resources) const {
  Remarks remarks(progress.control, notes);
  return target_ ? solve(sinks, progress, remarks, resources)
                 : run_design(design_, sinks, progress, remarks, resources);
}

void Study::show(Camera& camera, Control& control) const {
  CameraAlone recorder(camera);
  Runs runs{1, {}, {}, {}, control, &recorder};
  simulation_->run(runs);
}

Outcome Study::run_pipeline(Pipeline pipeline, const std::vector<Sink*>& sinks, Progress& progress,
                            Remarks& remarks, const Resources& resources) const {
  FailureLog failures(varied_columns(), remarks.notes);
  pipeline.on_failure = std::ref(failures);
  pipeline.workers = resources.workers;
  pipeline.request = &request_;
  std::optional<Checkpoint> saving;
  if (resources.saved != nullptr && pipeline.camera == nullptr) {
    saving.emplace(*resources.saved, resources.number, pipeline.design.runs, sinks,
                   [&](Archive& archive) { archive(failures, remarks); });
    pipeline.first = saving->restore();
    pipeline.on_boundary = [&](std::uint64_t done, bool last) { saving->offer(done, last); };
  }
  const std::uint64_t finished = pipeline.run(progress);
  return {finished, failures.close(), finished < pipeline.design.runs};
}

Outcome Study::run_design(const Design& design, const Sinks& sinks, Progress& progress,
                          Remarks& remarks, const Resources& resources) const {
  std::vector<Sink*> all = sinks[Stream::rows];
  Summary summary(row_columns(), varied_count());
  if (!sinks[Stream::summary].empty()) all.push_back(&summary);
  const std::vector<Sink*> rows = all;
  for (Sink* sink : rows) sink->open(row_columns(), design.runs);

  Pipeline pipeline{*simulation_, design, wanted_, request_.threads, rows};
  pipeline.camera = sinks.camera;
  pipeline.label_records = request_.kind != StudyKind::run;
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    const auto stream = static_cast<Stream>(kind);
    pipeline.records.at(kind) = sinks[stream];
    for (Sink* sink : sinks[stream]) all.emplace_back(sink)->open(columns(stream), std::nullopt);
  }

  const Outcome outcome = run_pipeline(pipeline, all, progress, remarks, resources);
  for (Sink* sink : all) sink->close();
  if (!sinks[Stream::summary].empty()) {
    const Table table = summary.table();
    for (Sink* sink : sinks[Stream::summary]) pour(summary.columns(), table, *sink);
  }
  return outcome;
}

Outcome Study::solve(const Sinks& sinks, Progress& progress, Remarks& remarks,
                     const Resources& resources) const {
  const Notes& notes = remarks.notes;
  std::vector<Column> scan_columns = varied_columns();
  for (const std::size_t index : target_->wanted) scan_columns.push_back(layout().outputs[index]);
  Collector scan;
  scan.open(scan_columns, design_.runs);
  const std::vector<Sink*> scan_sinks{&scan};
  const Outcome scanned =
      run_pipeline({*simulation_, design_, target_->wanted, request_.threads, scan_sinks},
                   scan_sinks, progress, remarks, resources);
  if (scanned.interrupted) return {.interrupted = true};

  Roots roots;
  try {
    roots = find_roots(
        {*simulation_, *target_, scan, request_.options.digits, progress.control, notes});
  } catch (const Interrupted&) {
    return {.interrupted = true};
  }
  for (Sink* sink : sinks[Stream::scan]) pour(columns(Stream::scan), roots.sides, *sink);

  const std::uint64_t count = roots.values.values.size();
  const Varied& varied = design_.factors.front().varied;
  Outcome outcome = run_design({{}, {listed_factor(varied, std::move(roots.values))}, count}, sinks,
                               progress, remarks, {});
  if (count == 0) {
    const std::vector<double>& points = scan.table.columns.front().values;
    notes(fmt::format("no root of '{}' for {} from {} to {}", request_.target, varied.column.name,
                      points.front(), points.back()));
  }
  outcome.failed = outcome.failed || scanned.failed || count == 0;
  return outcome;
}

}  // namespace carom
