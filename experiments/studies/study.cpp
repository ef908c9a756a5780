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

Design design_of(const Request& request, const ModelInfo& model, Files& files,
                 std::size_t& scanned) {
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
  if (request.kind == StudyKind::solve) {
    ScanDesign scan = scan_design(request, model, files);
    scanned = scan.scanned;
    return std::move(scan.design);
  }
  if (request.kind == StudyKind::sample) return sample_design(request, model);
  return {request.settings, {}};
}

/// Such as "n=3 e=0.5", for the first columns of a row. `skipped` is left out.
std::string label_of(const std::vector<Column>& varied, const Table& table, std::size_t row,
                     std::optional<std::size_t> skipped = {}) {
  std::string label;
  for (std::size_t i = 0; i < varied.size(); ++i) {
    if (i == skipped) continue;
    label += fmt::format("{}{}={}", label.empty() ? "" : " ", varied[i].name,
                         cell_text(varied[i], table.columns[i], row));
  }
  return label;
}

/// Names the first runs that fail, and counts the rest.
class FailureLog {
 public:
  FailureLog(std::vector<Column> varied, const Notes& notes)
      : varied_(std::move(varied)), notes_(notes) {}

  void operator()(const Failure& failure, const Table& block, std::size_t row) {
    if (++count_ > most_failures_named) return;
    const std::string run = varied_.empty() ? "the run"
                                            : fmt::format("run {} ({})", failure.run + 1,
                                                          label_of(varied_, block, row));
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
      design_(design_of(request_, model_->info(), files, scanned_)) {
  check_options();
  check_records();
  Setup setup{design_.fixed, {}, request_.options};
  for (const Factor& factor : design_.factors) setup.varied.push_back(factor.varied);
  simulation_ = model_->prepare(setup, files);
  choose_columns();
  if (request_.kind == StudyKind::solve) {
    at_place(fmt::format("--{} '{}'", request_.edge.empty() ? "target" : "edge",
                         excerpt(request_.target + request_.edge)),
             [&] { target_.emplace(request_, varied_columns(), model_->info(), *simulation_); });
  }
  check_runs();
}

void Study::check_options() const {
  const RunOptions& options = request_.options;
  if (request_.kind == StudyKind::solve && request_.target.empty() == request_.edge.empty()) {
    refuse(
        "solve needs an equation, such as --target 'v4 = v0/2', or else a condition, such as "
        "--edge 'collisions == inf'");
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

void Study::keep_first_columns() {
  if (!model_->info().source.empty() || model_->info().name != "chain") return;
  const std::size_t first_new = find_column(layout().outputs, "verdict");
  std::erase_if(wanted_, [&](std::size_t index) { return index >= first_new; });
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
  Resources for_scan = resources;
  // The scans of the first release had no status, so they are done again.
  if (for_scan.saved != nullptr && for_scan.saved->has_first_columns()) for_scan.saved = nullptr;
  const Outcome scanned =
      run_pipeline({*simulation_, design_, target_->wanted, request_.threads, scan_sinks},
                   scan_sinks, progress, remarks, for_scan);
  if (scanned.interrupted) return {.interrupted = true};

  const std::vector<Column> varied = varied_columns();
  const std::size_t points = design_.factors[scanned_].levels;
  Table sides;
  sides.resize(design_.runs, varied.size() + target_->sides.size());
  std::copy_n(scan.table.columns.begin(), varied.size(), sides.columns.begin());
  std::vector<Cells> found(varied.size());
  bool any_without = false;
  progress.control.listener = nullptr;  // The runs of the search are no rows to remark on.
  try {
    for (std::size_t first = 0; first < design_.runs; first += points) {
      const std::string label = label_of(varied, scan.table, first, scanned_);
      const Notes note = [&](const std::string& line) {
        notes(label.empty() ? line : fmt::format("with {}, {}", label, line));
      };
      const Cells roots =
          find_roots({*simulation_, *target_, scan, first, points, scanned_,
                      request_.options.digits, request_.within, progress.control, note},
                     std::span(sides.columns).subspan(varied.size()));
      for (std::size_t root = 0; root < roots.values.size(); ++root) {
        for (std::size_t i = 0; i < found.size(); ++i) {
          const Cells& from = i == scanned_ ? roots : scan.table.columns[i];
          const std::size_t row = i == scanned_ ? root : first;
          found[i].append(from.values[row], from.digits_at(row));
        }
      }
      if (!roots.values.empty()) continue;
      any_without = true;
      const std::vector<double>& x = scan.table.columns[scanned_].values;
      note(fmt::format("no {} of '{}' for {} from {} to {}", target_->is_edge() ? "edge" : "root",
                       request_.target + request_.edge,
                       design_.factors[scanned_].varied.column.name, x[first],
                       x[first + points - 1]));
    }
  } catch (const Interrupted&) {
    return {.interrupted = true};
  }
  progress.control.listener = notes;
  for (Sink* sink : sinks[Stream::scan]) pour(columns(Stream::scan), sides, *sink);

  Design at_roots{{}, {}, found.front().values.size()};
  for (std::size_t i = 0; i < found.size(); ++i)
    at_roots.factors.push_back(listed_factor(design_.factors[i].varied, std::move(found[i])));
  Outcome outcome = run_design(at_roots, sinks, progress, remarks, {});
  outcome.failed = outcome.failed || scanned.failed || any_without;
  return outcome;
}

}  // namespace carom
