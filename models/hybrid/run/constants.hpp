#pragma once

#include "kernel/numeric/big.hpp"
#include "kernel/predict/taylor.hpp"
#include "models/hybrid/run/plan.hpp"
#include "models/input/error.hpp"
#include "models/precision.hpp"

namespace carom::hybrid {

/// The parameters and initial values of each run: as given, or from their defaults.
template <class Real>
class Constants {
 public:
  explicit Constants(const Plan& plan)
      : plan_(plan), values_(plan.defaults, 0), fixed_(plan.default_slots.size()) {}

  /// With no inputs, those that are varied are `missing`. Throws InputError.
  const std::vector<Real>& read(std::span<const Cells> inputs, std::size_t run) {
    const CompiledModel& system = plan_.system;
    values_.set_steady([&](std::size_t i) { return given(i, inputs, run); },
                       [](std::size_t) { return Real(0.0); });
    result_.clear();
    for (std::size_t i = 0; i < plan_.default_slots.size(); ++i) {
      const auto value = static_cast<double>(result_.emplace_back(values_[plan_.default_slots[i]]));
      const Parameter& parameter = system.info.parameters[i];
      if (!system.defaults[i] || parameter.admits(value) ||
          (std::isnan(value) && inputs.empty() && !plan_.setup.varied.empty()))
        continue;
      if (plan_.given[i]) parameter.check(value);
      at_place(system.defaults[i]->source->place(), [&] { parameter.check(value); });
    }
    if (plan_.until && *plan_.until < result_[system.start_time])
      refuse("the end time {} is before the start", *plan_.until);
    return result_;
  }

 private:
  Real given(std::size_t i, std::span<const Cells> inputs, std::size_t run) {
    if (fixed_[i]) return *fixed_[i];
    const Parameter& parameter = plan_.system.info.parameters[i];
    const std::optional<std::size_t> none;
    const std::optional<std::size_t>& column = plan_.given[i] ? plan_.given[i]->column : none;
    if (parameter.is_numeric() && column && inputs.empty()) return Real(missing);
    if (parameter.is_numeric() && column && plan_.setup.varied[*column].column.words.empty())
      return read_cell<Real>(inputs[*column], run);
    const std::string text = plan_.text_of(i, inputs, run).value_or(parameter.default_value);
    Real value = parameter.is_numeric() ? parse_number<Real>(text)
                                        : Real(static_cast<double>(parameter.word_index(text)));
    if (!column) fixed_[i] = value;
    return value;
  }

  const Plan& plan_;
  Taylor<Real> values_;
  std::vector<std::optional<Real>> fixed_;
  std::vector<Real> result_;
};

}  // namespace carom::hybrid
