#include "models/chain/chain.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "models/chain/job.hpp"
#include "models/chain/reruns.hpp"
#include "models/chain/settings.hpp"
#include "models/chain/start.hpp"
#include "models/input/each.hpp"
#include "models/input/error.hpp"
#include "models/precision.hpp"

namespace carom::chain {
namespace {

constexpr std::size_t most_spheres_for_dense_trajectory = 1000;
constexpr std::size_t most_spheres_animated = 10'000;

/// A varied number goes into a slot of the parameters. A varied size, word, vector or replica
/// changes the shape of the chain, and the settings are read again for each shape.
class ChainSimulation final : public Simulation {
 public:
  ChainSimulation(Setup setup, Files& files) : setup_(std::move(setup)) {
    if (setup_.options.until && *setup_.options.until < 0)
      refuse("--until must not be negative: the chain starts at 0");
    limits_ = {setup_.options.until, setup_.options.max_events};
    for (std::size_t i = 0; i < setup_.varied.size(); ++i) {
      const Column& column = setup_.varied[i].column;
      const ParameterName name = find_parameter(model_info().parameters, column.name);
      const bool shapes = !column.words.empty() || name.parameter->kind == Parameter::Kind::whole;
      (shapes ? shaping_ : numeric_).push_back(i);
      if (!shapes) slots_.push_back(slot_of(name));
    }
    for_each_setting([&](const Setting& setting, Field field) {
      if (field == Field::spheres) {
        const std::string name(trim(setting.value));
        texts_[name] = files.read(name);
      }
    });
    if (shaping_.empty()) base_ = read<double>(setup_.fixed);
    const std::size_t longest = base_ ? base_->n : longest_chain();
    if (!Reruns::are_affordable(longest) && base_ && setup_.options.digits == 0) texts_.clear();
    shown_ = longest <= most_spheres_in_columns ? longest : 0;
    layout_ = make_layout(contents(), outputs_);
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
    if (!found) return std::nullopt;
    if (!base_) return constant_of_all_shapes(name, *found->parameter);
    const unsigned digits = setup_.options.digits;
    const Precise::Scope scope(Reruns::least_bits(digits));
    const auto text = [&](const auto& value) -> std::optional<std::string> {
      if (!value) return std::nullopt;
      Cells cell{{0}, {}};
      write_cell(cell, 0, *value, digits + 5);
      return cell_text({}, cell, 0);
    };
    return digits > 0 ? text(value_of(read<Precise>(setup_.fixed), slot_of(*found)))
                      : text(value_of(*base_, slot_of(*found)));
  }

  void check(std::span<const Cells> inputs, std::size_t run) const override {
    Control control;
    const std::vector<const Cells*> numbers = numeric_columns(inputs);
    Parameters<double> p = base_ ? *base_ : read<double>(shaped(inputs, run));
    admit({p, {}, limits_, setup_.options, shown_, 1, slots_, numbers, {}, {}, control}, run, p);
  }

  void run(Runs& runs) const override {
    std::vector<Output> outputs;
    for (const std::size_t index : runs.wanted) outputs.push_back(outputs_[index]);
    std::optional<RecordWriter> records;
    if (runs.recorder != nullptr) records.emplace(layout_, *runs.recorder, runs.control);
    RecordWriter* writer = records ? &*records : nullptr;
    if (base_) {
      const std::vector<const Cells*> numbers = numeric_columns(runs.inputs);
      runs.failures = run_job({*base_, [&] { return read<Precise>(setup_.fixed); }, limits_,
                               setup_.options, shown_, runs.count, slots_, numbers, outputs,
                               runs.outputs, runs.control, writer});
    } else {
      for (const auto& rows : rows_by_shape(runs)) run_rows(runs, rows, outputs, writer);
      std::ranges::sort(runs.failures, {}, &Failure::run);
    }
    if (records) records->flush();
  }

 private:
  template <class Real>
  [[nodiscard]] Parameters<Real> read(std::span<const Setting> settings) const {
    Files kept(&texts_);
    return read_settings<Real>(settings, slots_, setup_.options, kept);
  }

  // Each value other than none that a run may have. A varied number comes with its largest.
  template <class Visit>
  void for_each_setting(const Visit& visit) const {
    const auto offer = [&](const Setting& setting) {
      const ParameterName name = find_parameter(model_info().parameters, setting.name);
      if (!name.parameter->is_none(trim(setting.value))) visit(setting, slot_of(name).field);
    };
    std::ranges::for_each(setup_.fixed, offer);
    for (const auto& [column, largest] : setup_.varied) {
      for (const std::string& word : column.words) offer({column.name, word});
      if (column.words.empty()) offer({column.name, fmt::format("{}", largest)});
    }
  }

  [[nodiscard]] Contents contents() const {
    std::set<Field> given;
    for_each_setting([&](const Setting& setting, Field field) {
      if (field != Field::boundary || lower_case(trim(setting.value)) == "ring")
        given.insert(field);
    });
    return {shown_,
            given.contains(Field::boundary) ||
                (given.contains(Field::left) && given.contains(Field::right)),
            given.contains(Field::left_temperature) || given.contains(Field::right_temperature),
            given.contains(Field::floor_amplitude)};
  }

  // One number as typed, or else the default, if that is a number and nothing can overrule it.
  [[nodiscard]] std::optional<std::string> constant_of_all_shapes(
      const std::string& name, const Parameter& parameter) const {
    const auto given = std::ranges::find(setup_.fixed, name, &Setting::name);
    const bool is_given = given != setup_.fixed.end();
    const std::string& text = is_given ? given->value : parameter.default_value;
    if (!parameter.is_numeric() || text.starts_with('[') || formula_of_each(text) ||
        parameter.is_none(text))
      return std::nullopt;
    const bool certain =
        is_given || (parameter.kind == Parameter::Kind::number && plain_number(text));
    return certain ? std::optional(text) : std::nullopt;
  }

  [[nodiscard]] std::size_t longest_chain() const {
    std::size_t longest = 0;
    std::map<std::string, std::size_t> sizing;  // How many of a setting's values set the size.
    for_each_setting([&](const Setting& setting, Field field) {
      if (field != Field::spheres && field != Field::n && !setting.value.starts_with('[')) return;
      Files kept(&texts_);
      longest = std::max(longest, read_settings<double>({&setting, 1}, {}, setup_.options, kept).n);
      ++sizing[setting.name];
    });
    for (const Varied& varied : setup_.varied) {
      if (sizing[varied.column.name] < std::max<std::size_t>(varied.column.words.size(), 1))
        sizing.erase(varied.column.name);
    }
    return sizing.empty() ? std::max(longest, Parameters<double>().n) : longest;
  }

  [[nodiscard]] std::vector<Setting> shaped(std::span<const Cells> inputs, std::size_t run) const {
    std::vector<Setting> settings = setup_.fixed;
    for (const std::size_t i : shaping_) {
      const Column& column = setup_.varied[i].column;
      settings.push_back({column.name, cell_text(column, inputs[i], run)});
    }
    return settings;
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
    const std::vector<Setting> settings = shaped(runs.inputs, rows.front());
    std::optional<Parameters<double>> base;
    try {
      base = read<double>(settings);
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
    for (Failure& failure : run_job({*base, [&] { return read<Precise>(settings); }, limits_,
                                     setup_.options, shown_, rows.size(), slots_, numbers, outputs,
                                     results.columns, runs.control, writer, rows.front()})) {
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
  Limits<double> limits_;
  std::vector<std::size_t> numeric_, shaping_;  // Indices into setup_.varied.
  std::vector<Slot> slots_;                     // One for each numeric_.
  std::optional<Parameters<double>> base_;      // If all runs have one shape.
  Files::Texts texts_;                          // For other shapes, and for more precision.
  std::size_t shown_ = 0;
  Layout layout_;
  std::vector<Output> outputs_;  // What stands in each of its outputs.
};

class ChainModel final : public Model {
 public:
  [[nodiscard]] const ModelInfo& info() const override { return model_info(); }

  [[nodiscard]] std::unique_ptr<Simulation> prepare(const Setup& setup,
                                                    Files& files) const override {
    return std::make_unique<ChainSimulation>(setup, files);
  }
};

}  // namespace

std::shared_ptr<const Model> make_model() { return std::make_shared<ChainModel>(); }

}  // namespace carom::chain
