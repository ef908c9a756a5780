#include "models/spheres/spheres.hpp"

#include <mutex>

#include "models/input/error.hpp"
#include "models/input/text.hpp"
#include "models/spheres/record/recording.hpp"
#include "models/spheres/run.hpp"
#include "models/spheres/start/start.hpp"

namespace carom::spheres {
namespace {

/// A run costs far more than its settings, so each reads all of its own.
class SpheresSimulation final : public Simulation {
 public:
  SpheresSimulation(Setup setup, Files& files) : setup_(std::move(setup)) {
    if (setup_.options.digits > 0)
      refuse("spheres runs in double precision, and takes no --digits");
    for (const auto& [name, value] : setup_.fixed) read_if_file(name, value, files);
    for (const Varied& varied : setup_.varied) {
      for (const std::string& word : varied.column.words)
        read_if_file(varied.column.name, word, files);
    }
    layout_.outputs = {status_column(), {"t"}};
    for (const OutputInfo& output : model_info().outputs) layout_.outputs.push_back({output.name});
    if (std::ranges::count(setup_.options.record, true) > 0) dim_ = highest_dimension();
    layout_.records = record_columns(dim_, setup_.options);
    layout_.plotted_over_time = {"temperature"};
    layout_.plotted_in_sweep = layout_.plotted_in_sample =
        varies("packing") || varies("box") ? "Z" : "temperature";
  }

  [[nodiscard]] const Layout& layout() const override { return layout_; }

  [[nodiscard]] std::optional<std::string> constant(const std::string& name) const override {
    const auto given = std::ranges::find(setup_.fixed, name, &Setting::name);
    if (given != setup_.fixed.end()) return given->value;
    const auto found = match_parameter(model_info().parameters, name);
    if (!found || !plain_number(found->parameter->default_value)) return std::nullopt;
    return found->parameter->default_value;
  }

  // Only placing the bodies shows whether they fit, and that start is kept for its run. A large one
  // is left to the run, which can be interrupted.
  void check(std::span<const Cells> inputs, std::size_t run) const override {
    constexpr std::size_t most_placed = 10'000;
    const std::vector<Setting> text = settings_of(inputs, run);
    const Settings settings(text);
    const Box box = outline_start(settings, files_, setup_.options).box;
    const char* file = settings.has("particles") ? "particles" : "restart";
    const std::size_t bodies = settings.has(file) ? files_.at(settings.file(file)).state.size()
                                                  : generated_count(settings, box);
    if (setup_.options.animate && bodies > Filming::most_disks)
      refuse("--animate draws at most {} disks", Filming::most_disks);
    if (!settings.has(file) && bodies > most_placed) return;
    State start = make_start(settings, files_, setup_.options, Control());
    const std::lock_guard lock(mutex_);
    checked_ = {text, std::move(start)};
  }

  void run(Runs& runs) const override {
    std::optional<RecordWriter> records;
    if (runs.recorder != nullptr) records.emplace(layout_, *runs.recorder, runs.control);
    for (std::size_t run = 0; run < runs.count; ++run) {
      if (records) records->begin_run(run);
      std::vector<double> row(layout_.outputs.size(), missing);
      row[0] = static_cast<double>(Status::failed);
      try {
        row = run_one(settings_of(runs.inputs, run), runs.control, records ? &*records : nullptr);
      } catch (const InputError& error) {
        runs.failures.push_back({run, missing, error.what()});
      } catch (const RunFailure& failure) {
        runs.failures.push_back({run, failure.time(), failure.what()});
      }
      for (std::size_t i = 0; i < runs.wanted.size(); ++i)
        runs.outputs[i].set(run, row[runs.wanted[i]] + 0.0);
    }
    if (records) records->flush();
  }

 private:
  [[nodiscard]] bool varies(std::string_view name) const {
    return std::ranges::any_of(setup_.varied,
                               [&](const Varied& varied) { return varied.column.name == name; });
  }

  void read_if_file(const std::string& name, const std::string& value, Files& files) {
    const Parameter& parameter = parameter_named(name);
    const std::string file(trim(value));
    if (parameter.kind != Parameter::Kind::file || parameter.is_none(file) || files_.contains(file))
      return;
    files_.emplace(file, read_particles(file, files));
  }

  // The records of a study have one set of columns.
  [[nodiscard]] std::size_t highest_dimension() const {
    std::vector<std::vector<Setting>> cases{setup_.fixed};
    for (const auto& [column, largest] : setup_.varied) {
      if (column.words.empty() && column.name != "dim") continue;
      const std::vector<std::string> values =
          column.words.empty() ? std::vector<std::string>{fmt::format("{}", largest)}
                               : column.words;
      for (std::vector<Setting>& settings : cases)
        settings.push_back({column.name, values.front()});
      for (const std::string& value : std::span(values).subspan(1))
        cases.emplace_back(std::vector(cases.front())).back().value = value;
    }
    std::size_t highest = 2;
    for (const std::vector<Setting>& settings : cases)
      highest = std::max(highest, dimension_of(Settings(settings), files_));
    return highest;
  }

  [[nodiscard]] std::vector<Setting> settings_of(std::span<const Cells> inputs,
                                                 std::size_t run) const {
    std::vector<Setting> settings = setup_.fixed;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Column& column = setup_.varied[i].column;
      settings.push_back({column.name, cell_text(column, inputs[i], run)});
    }
    return settings;
  }

  std::optional<State> take_checked(const std::vector<Setting>& settings) const {
    const std::lock_guard lock(mutex_);
    if (!std::ranges::equal(settings, checked_.first, {}, &Setting::value, &Setting::value))
      return std::nullopt;
    return std::exchange(checked_.second, std::nullopt);
  }

  std::vector<double> run_one(const std::vector<Setting>& text, Control& control,
                              RecordWriter* records) const {
    const Settings settings(text);
    std::optional<State> state = take_checked(text);
    if (!state) state = make_start(settings, files_, setup_.options, control);
    if (state->box.dim < dim_ && std::ranges::count(setup_.options.framed, true) > 0)
      refuse("one file of frames cannot hold both disks and spheres");
    return run_spheres(*state, {settings, setup_.options, control, records, dim_});
  }

  Setup setup_;
  ParticleFiles files_;
  std::size_t dim_ = 3;
  Layout layout_;
  mutable std::mutex mutex_;
  mutable std::pair<std::vector<Setting>, std::optional<State>> checked_;
};

class SpheresModel final : public Model {
 public:
  [[nodiscard]] const ModelInfo& info() const override { return model_info(); }

  [[nodiscard]] std::unique_ptr<Simulation> prepare(const Setup& setup,
                                                    Files& files) const override {
    return std::make_unique<SpheresSimulation>(setup, files);
  }
};

}  // namespace

std::shared_ptr<const Model> make_model() { return std::make_shared<SpheresModel>(); }

}  // namespace carom::spheres
