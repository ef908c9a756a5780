#pragma once

#include <atomic>

#include "kernel/predict/taylor.hpp"
#include "models/hybrid/state/state.hpp"

namespace carom::hybrid {

/// A regime's values and series at a state, and the rounding errors of its guards when asked.
template <class Number>
class Workspace {
 public:
  Workspace(const Regime& compiled, std::size_t order)
      : regime(compiled),
        series(compiled.tape, order),
        errors_(compiled.tape.slots.size(), Number(0.0)) {}

  void load_steady(const std::vector<Number>& x, const std::vector<Number>& levels) {
    const auto input = [&](std::size_t i) -> const Number& { return x[i]; };
    const auto level = [&](std::size_t i) -> const Number& { return levels[i]; };
    if constexpr (lanes_in<Number> == 1) {
      series.update_steady(input, level);
    } else {
      series.set_steady(input, level);
    }
    has_steady_errors_ = false;
  }

  void load_moving(const std::vector<Number>& x) {
    series.set_moving([&](std::size_t i) -> const Number& { return x[i]; });
    has_errors_ = false;
  }

  /// After the moving inputs have been set.
  void update_moving() {
    series.execute(regime.tape.moving);
    has_errors_ = false;
  }

  /// Gives what loading again would, after a change that `refresh` is made for.
  void reload(const State<Number>& state, const Refresh& refresh) {
    series.set_inputs(refresh.inputs, [&](std::size_t i) -> const Number& { return state.x[i]; });
    series.set_levels([&](std::size_t i) -> const Number& { return state.levels[i]; });
    series.execute(refresh.steady);
    series.execute(refresh.moving);
    take_errors(state, refresh.inputs);
    if (has_steady_errors_) find_errors(refresh.steady);
    if (has_errors_) find_errors(refresh.errors);
  }

  /// Call before error().
  void find_errors(const State<Number>& state) {
    find_steady_errors(state);
    if (std::exchange(has_errors_, true)) return;
    take_errors(state, regime.tape.moving_inputs);
    find_errors(regime.guard_code);
  }

  /// The errors of all values, from error_of(flow). Returns where the operand of a root is below
  /// zero by no more than its error.
  template <class Error>
  MaskOf<Number> find_all_errors(const State<Number>& state, const Error& error_of) {
    find_steady_errors(state);
    take_errors(state, regime.tape.moving_inputs);
    for (std::size_t i = 0; i < regime.tape.flows.size(); ++i)
      errors_[regime.tape.flows[i].state] = error_of(i);
    has_errors_ = false;
    MaskOf<Number> below{};
    for (const Tape::Instruction& step : regime.tape.moving) {
      find_errors({&step, 1});
      if (step.op != Op::sqrt && step.op != Op::pow) continue;
      const Number blur = errors_[step.a] * 8.0;
      const MaskOf<Number> at_zero = abs(series[step.a]) <= blur;
      if (!any(at_zero)) continue;
      assign(at_zero, errors_[step.out], function_value(step.op, blur, series[step.b]));
      below = below || (at_zero && series[step.a] < 0.0);
    }
    return below;
  }

  /// Of a guard, or of what the last routine has computed.
  [[nodiscard]] const Number& error(Slot slot) const { return errors_[slot]; }

  void run(const Routine& routine) {
    series.execute(routine.values);
    find_errors(routine.errors);
  }

  /// Takes away what rounding has moved the state off the surfaces that hold it.
  void project(State<Number>& state, const MaskOf<Number>& lanes) {
    for (const Components& correction : regime.corrections) {
      load_moving(state.x);
      for (const auto& [variable, slot] : correction) {
        const Number& excess = series[slot];
        const MaskOf<Number> moved = lanes && is_finite(excess);
        assign(moved, state.x[variable], Number(state.x[variable] - excess));
        assign(moved, state.error[variable],
               larger(state.error[variable], Number(abs(excess) * 2.0)));
      }
    }
  }

  const Regime& regime;
  Taylor<ScalarOf<Number>, Number> series;
  const std::uint64_t serial = ++made_;  ///< Unlike an address, it is never that of an earlier one.

 private:
  static inline std::atomic<std::uint64_t> made_ = 0;

  void take_errors(const State<Number>& state, const std::vector<Tape::Input>& inputs) {
    for (const auto& [slot, variable] : inputs) errors_[slot] = state.error[variable];
  }

  void find_steady_errors(const State<Number>& state) {
    if (std::exchange(has_steady_errors_, true)) return;
    take_errors(state, regime.tape.steady_inputs);
    find_errors(regime.tape.steady);
  }

  void find_errors(std::span<const Tape::Instruction> code) {
    for (const Tape::Instruction& step : code) {
      const auto operand = [&](Slot slot) { return Noisy<Number>(series[slot], errors_[slot]); };
      const auto error_of = [&](Slot out) {
        return function_error(step.op, operand(step.a), operand(step.b), series[out]);
      };
      if (step.op == Op::sin) errors_[step.b] = error_of(step.b);
      errors_[step.out] =
          operation_value(step.op, operand(step.a), operand(step.b), operand(step.c), [&] {
            return Noisy<Number>(series[step.out], error_of(step.out));
          }).error;
    }
  }

  std::vector<Number> errors_;  // By slot.
  bool has_steady_errors_ = false;
  bool has_errors_ = false;
};

}  // namespace carom::hybrid
