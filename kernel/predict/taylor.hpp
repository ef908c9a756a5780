#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "kernel/predict/expansion.hpp"
#include "kernel/symbolic/operations.hpp"
#include "kernel/symbolic/tape.hpp"

namespace carom {

/// Runs a tape: the value of each slot, and its Taylor series along the flow.
///
/// Coefficient k is scaled by step^k, so a series is a polynomial in the fraction of the step, and
/// stays in range in any units. Number is Real, Noisy<Real>, or a batch of doubles.
template <class Real, class Number = Real>
class Taylor {
 public:
  /// The tape must outlive it. With `order` 0 it gives values alone. Where every series is a
  /// polynomial, the order is just enough to show that they end.
  Taylor(const Tape& tape, std::size_t order)
      : tape_(tape),
        order_(std::min<std::size_t>(order, std::max(tape.degree + 2, 5U))),
        table_(tape.series_slots * (stride() - 1) + tape.slots.size(), Number(0.0)),
        cells_(addresses()),
        expansion_(tape, order_, cells_) {
    for (const auto& [slot, digits] : tape.constants)
      (*this)[slot] = Number(number_from<Real>(digits));
    for (const Node node : tape.latches) latch_slots_.push_back(tape.slot(node));
  }

  Taylor(const Taylor&) = delete;
  Taylor& operator=(const Taylor&) = delete;
  ~Taylor() = default;

  [[nodiscard]] std::size_t order() const { return order_; }
  Number& operator[](Slot slot) { return *cells_[slot]; }
  const Number& operator[](Slot slot) const { return *cells_[slot]; }
  /// The slot must be below the tape's `series_slots`.
  [[nodiscard]] std::span<const Number> series(Slot slot) const {
    return {cells_[slot], order_ + 1};
  }

  /// Computes all that is constant between events, from input(index) and level(latch's index).
  template <class Input, class Level>
  void set_steady(const Input& input, const Level& level) {
    set_inputs(tape_.steady_inputs, input);
    set_levels(level);
    execute(tape_.steady);
  }

  /// The same, but with no work if all is as it was at the last call.
  template <class Input, class Level>
  void update_steady(const Input& input, const Level& level) {
    bool same = std::exchange(has_steady_, true);
    for (const auto& [slot, index] : tape_.steady_inputs)
      same = same && is_identical((*this)[slot], input(index));
    for (std::size_t i = 0; i < latch_slots_.size(); ++i)
      same = same && is_identical((*this)[latch_slots_[i]], Number(level(i)));
    if (!same) set_steady(input, level);
  }

  /// Computes the other values.
  template <class Input>
  void set_moving(const Input& input) {
    set_inputs(tape_.moving_inputs, input);
    execute(tape_.moving);
  }

  template <class Input>
  void set_inputs(const std::vector<Tape::Input>& inputs, const Input& input) {
    for (const auto& [slot, index] : inputs) (*this)[slot] = input(index);
  }

  template <class Level>
  void set_levels(const Level& level) {
    for (std::size_t i = 0; i < latch_slots_.size(); ++i)
      (*this)[latch_slots_[i]] = Number(level(i));
  }

  void execute(const Tape::Code& code) {
    Number* const* cells = cells_.data();
    for (const Tape::Instruction& instruction : code) {
      const Op op = instruction.op;
      Number& out = *cells[instruction.out];
      const Number& a = *cells[instruction.a];
      Number& b = *cells[instruction.b];
      if (op == Op::sin) {
        sine_and_cosine(a, out, b);
      } else {
        out = operation_value(op, a, b, *cells[instruction.c],
                              [&] { return function_value(op, a, b); });
      }
    }
  }

  /// As in Expansion.
  void expand(const Number& step, std::size_t first, std::size_t last) {
    expansion_.expand(step, first, last);
  }

 private:
  // Odd, to spread the series over the cache.
  [[nodiscard]] std::size_t stride() const { return (order_ + 1) | 1U; }

  std::vector<Number*> addresses() {
    std::vector<Number*> cells;
    Number* free = table_.data();
    for (Slot slot = 0; slot < tape_.slots.size(); ++slot)
      cells.push_back(std::exchange(free, free + (slot < tape_.series_slots ? stride() : 1)));
    return cells;
  }

  const Tape& tape_;
  std::size_t order_;
  std::vector<Number> table_;
  std::vector<Number*> cells_;
  Expansion<Real, Number> expansion_;
  std::vector<Slot> latch_slots_;
  bool has_steady_ = false;
};

}  // namespace carom
