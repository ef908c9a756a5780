#include "models/chain/chain.hpp"

#include <algorithm>
#include <map>

#include "models/chain/job.hpp"
#include "models/chain/settings.hpp"
#include "models/input/error.hpp"
#include "models/precision.hpp"

namespace carom::chain {
namespace {

constexpr std::size_t most_spheres_for_dense_trajectory = 1000;
constexpr std::size_t most_spheres_animated = 10'000;

/// A varied number goes into a slot of the parameters. A varied size, word or vector changes the
/// shape of the chain, and the settings are read again for each shape.
template <class Real>
class ChainSimulation final : public Simulation {
 public:
  ChainSimulation(Setup setup, Files& files) : setup_(std::move(setup)) {
    set_precision();
    if (setup_.options.until) {
      if (*setup_.options.until < 0) refuse("--until must not be negative: the chain starts at 0");
      limits_.until = as_decimal<Real>(*setup_.options.until);
    }
    limits_.max_events = setup_.options.max_events;
    for (std::size_t i = 0; i < setup_.varied.size(); ++i) {
      const Column& column = setup_.varied[i].column;
      const Slot slot = slot_of(find_parameter(model_info().parameters, column.name));
      const bool shapes = !column.words.empty() || slot.field == Field::n;
      (shapes ? shaping_ : numeric_).push_back(i);
      if (!shapes) slots_.push_back(slot);
    }
    const std::size_t longest = shaping_.empty() ? read_base(files) : survey_shapes(files);
    shown_ = longest <= most_spheres_in_columns ? longest : 0;
    layout_ = make_layout(shown_);
    if (setup_.options.record[Record::trajectory] && !setup_.options.every &&
        longest > most_spheres_for_dense_trajectory) {
      refuse("--trajectory needs --every for more than {} spheres",
             most_spheres_for_dense_trajectory);
    }
    if (setup_.options.animate && longest > most_spheres_animated)
      refuse("--animate draws at most {} spheres", most_spheres_animated);
  }

  [[nodiscard]] const Layout& layout() const override { return layout_; }

  [[nodiscard]] std::optional<std::string> constant(const std::string& name) const override {
    const auto found = match_parameter(model_info().parameters, name);
    if (!found || !base_) return std::nullopt;
    set_precision();
    const std::optional<Real> value = value_of(*base_, slot_of(*found));
    if (!value) return std::nullopt;
    Cells cell{{0}, {}};
    write_cell(cell, 0, *value, setup_.options.digits + 5);
    return cell_text({}, cell, 0);
  }

  void check(std::span<const Cells> inputs, std::size_t run) const override {
    set_precision();
    Control control;
    const std::vector<const Cells*> numbers = numeric_columns(inputs);
    const Parameters<Real> base = base_ ? *base_ : shaped(inputs, run);
    admitted_parameters<Real>(
        {base, limits_, setup_.options, shown_, 1, slots_, numbers, {}, {}, control}, run);
  }

  void run(Runs& runs) const override {
    set_precision();
    std::vector<Output> outputs;
    for (const std::size_t index : runs.wanted) outputs.push_back(output_at(index, shown_));
    std::optional<RecordWriter> records;
    if (runs.recorder != nullptr) records.emplace(layout_, *runs.recorder, runs.control);
    RecordWriter* writer = records ? &*records : nullptr;
    if (base_) {
      const std::vector<const Cells*> numbers = numeric_columns(runs.inputs);
      runs.failures = run_job(Job<Real>{*base_, limits_, setup_.options, shown_, runs.count, slots_,
                                        numbers, outputs, runs.outputs, runs.control, writer});
    } else {
      for (const auto& rows : rows_by_shape(runs)) run_rows(runs, rows, outputs, writer);
      std::ranges::sort(runs.failures, {}, &Failure::run);
    }
    if (records) records->flush();
  }

 private:
  void set_precision() const {
    if constexpr (std::is_same_v<Real, Big>) use_digits(setup_.options.digits);
  }

  std::size_t read_base(Files& files) {
    base_ = read_settings<Real>(setup_.fixed, slots_, files);
    return base_->n;
  }

  // Reads every file that a run may name, and returns the length of the longest chain.
  std::size_t survey_shapes(Files& files) {
    std::size_t longest = 0;
    const auto sets_size = [&](const Setting& setting) {
      const Field field = slot_of(find_parameter(model_info().parameters, setting.name)).field;
      const bool is_file = field == Field::spheres && !parameter_of(field).is_none(setting.value);
      if (is_file) texts_[setting.value] = files.read(setting.value);
      Files kept(&texts_);
      if (!is_file && field != Field::n && !setting.value.starts_with('[')) return false;
      longest = std::max(longest, read_settings<Real>({&setting, 1}, {}, kept).n);
      return true;
    };
    bool always_set = std::ranges::count_if(setup_.fixed, sets_size) > 0;
    for (const std::size_t i : shaping_) {
      const Column& column = setup_.varied[i].column;
      std::vector<Setting> values;
      for (const std::string& word : column.words) values.push_back({column.name, word});
      if (values.empty())
        values.push_back({column.name, fmt::format("{}", setup_.varied[i].largest)});
      always_set = std::ranges::count_if(values, sets_size) == std::ssize(values) || always_set;
    }
    return always_set ? longest : std::max(longest, Parameters<Real>().n);
  }

  [[nodiscard]] Parameters<Real> shaped(std::span<const Cells> inputs, std::size_t run) const {
    std::vector<Setting> settings = setup_.fixed;
    for (const std::size_t i : shaping_) {
      const Column& column = setup_.varied[i].column;
      settings.push_back({column.name, cell_text(column, inputs[i], run)});
    }
    Files kept(&texts_);
    return read_settings<Real>(settings, slots_, kept);
  }

  [[nodiscard]] std::vector<const Cells*> numeric_columns(std::span<const Cells> inputs) const {
    std::vector<const Cells*> columns;
    for (const std::size_t i : numeric_) columns.push_back(&inputs[i]);
    return columns;
  }

  // Records go out in run order, so with them only neighbouring rows are taken together.
  [[nodiscard]] std::vector<std::vector<std::size_t>> rows_by_shape(const Runs& runs) const {
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::vector<double>, std::size_t> known;
    std::vector<double> shape(shaping_.size());
    for (std::size_t row = 0; row < runs.count; ++row) {
      for (std::size_t i = 0; i < shape.size(); ++i)
        shape[i] = runs.inputs[shaping_[i]].values[row];
      if (runs.recorder != nullptr && !known.contains(shape)) known.clear();
      const auto [entry, fresh] = known.try_emplace(shape, groups.size());
      if (fresh) groups.emplace_back();
      groups[entry->second].push_back(row);
    }
    return groups;
  }

  void run_rows(Runs& runs, const std::vector<std::size_t>& rows, std::span<const Output> outputs,
                RecordWriter* writer) const {
    std::optional<Parameters<Real>> base;
    try {
      base = shaped(runs.inputs, rows.front());
    } catch (const InputError& error) {
      for (const std::size_t row : rows) {
        write_failure(outputs, runs.outputs, row);
        runs.failures.push_back({row, missing, error.what()});
      }
      return;
    }
    std::vector<Cells> inputs(runs.inputs.size());
    for (const std::size_t i : numeric_) {
      const Cells& from = runs.inputs[i];
      for (const std::size_t row : rows) inputs[i].append(from.values[row], from.digits_at(row));
    }
    Table results;
    results.resize(rows.size(), outputs.size());
    const std::vector<const Cells*> numbers = numeric_columns(inputs);
    for (Failure& failure :
         run_job(Job<Real>{*base, limits_, setup_.options, shown_, rows.size(), slots_, numbers,
                           outputs, results.columns, runs.control, writer, rows.front()})) {
      failure.run = rows[failure.run];
      runs.failures.push_back(std::move(failure));
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Cells& from = results.columns[i];
      for (std::size_t k = 0; k < rows.size(); ++k) {
        runs.outputs[i].set(rows[k], from.values[k], from.digits_at(k));
      }
    }
  }

  Setup setup_;
  Limits<Real> limits_;
  std::vector<std::size_t> numeric_, shaping_;  // Indices into setup_.varied.
  std::vector<Slot> slots_;                     // One for each numeric_.
  std::optional<Parameters<Real>> base_;        // If all runs have one shape.
  Files::Texts texts_;
  std::size_t shown_ = 0;
  Layout layout_;
};

class ChainModel final : public Model {
 public:
  [[nodiscard]] const ModelInfo& info() const override { return model_info(); }

  [[nodiscard]] std::unique_ptr<Simulation> prepare(const Setup& setup,
                                                    Files& files) const override {
    if (setup.options.digits > 0) return std::make_unique<ChainSimulation<Big>>(setup, files);
    return std::make_unique<ChainSimulation<double>>(setup, files);
  }
};

}  // namespace

std::shared_ptr<const Model> make_model() { return std::make_shared<ChainModel>(); }

}  // namespace carom::chain
