#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "kernel/predict/recurrences.hpp"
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
      : tape_(tape), order_(std::min<std::size_t>(order, std::max(tape.degree + 2, 5U))) {
    const std::size_t stride =
        order_ > 0 ? (order_ + 2) | 1U : 1;  // Odd, to spread over the cache.
    const auto own_rows =
        static_cast<std::size_t>(std::ranges::count_if(tape.recurrences, has_own_row));
    table_.assign((tape.series_slots + own_rows) * stride + tape.slots.size() - tape.series_slots,
                  Number(0.0));
    Number* free = table_.data();
    for (Slot slot = 0; slot < tape.slots.size(); ++slot)
      cells_.push_back(std::exchange(free, free + (slot < tape.series_slots ? stride : 1)));
    for (const auto& [slot, digits] : tape.constants)
      (*this)[slot] = Number(number_from<Real>(digits));
    for (const Node node : tape.latches) latch_slots_.push_back(tape.slot(node));
    if (order_ == 0) return;

    for (std::size_t k = 0; k <= order_; ++k) {
      const Real whole(static_cast<double>(k));
      orders_.push_back({Number(whole), Number(k > 0 ? Real(1.0 / whole) : whole)});
    }
    for (const auto& [factor, slot] : tape.summands)
      summands_.push_back({cells_[factor], cells_[slot]});
    for (const auto& [state, rate, first, last, degree] : tape.flows) {
      flows_.push_back(
          {cells_[state], cells_[rate], summands_.data() + first, summands_.data() + last});
      if (degree > 1) later_flows_.push_back(flows_.back());
    }
    for (const Tape::Recurrence& source : tape.recurrences) {
      Recurrence& recurrence = recurrences_.emplace_back(
          Recurrence{source.kind, source.a_is_linear, cells_[source.out]});
      if (source.kind == Tape::Recurrence::sum) {
        recurrence.first = summands_.data() + source.a;
        recurrence.last = summands_.data() + source.b;
      } else {
        recurrence = {source.kind,
                      source.a_is_linear,
                      cells_[source.out],
                      cells_[source.a],
                      cells_[source.b],
                      has_own_row(source) ? std::exchange(free, free + stride) : cells_[source.c]};
      }
      if (source.degree > 1) later_recurrences_.push_back(recurrence);
    }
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

  /// Computes the coefficients from `first` to `last`. Those below must be there, for this step.
  void expand(const Number& step, std::size_t first, std::size_t last) {
    std::size_t k = first;
    if (k == 1 && k <= last) extend<Beat::first>(step, k++);
    last = std::min<std::size_t>(last, tape_.degree);
    if (k == 2 && k <= last) extend<Beat::second>(step, k++);
    for (; k <= last; ++k) k % 2 == 1 ? extend<Beat::odd>(step, k) : extend<Beat::even>(step, k);
  }

 private:
  // The tape's entries, with addresses in place of slots.
  struct Summand {
    const Number *factor, *series;
  };
  struct Flow {
    Number* state;
    const Number* rate;
    const Summand *first, *last;
  };
  struct Recurrence {
    Tape::Recurrence::Kind kind;
    bool a_is_linear = false;
    Number *out = nullptr, *a = nullptr, *b = nullptr, *c = nullptr;  // c may be a row of its own.
    const Summand *first = nullptr, *last = nullptr;
  };

  static bool has_own_row(const Tape::Recurrence& recurrence) {
    return recurrence.kind >= Tape::Recurrence::quotient &&
           recurrence.kind != Tape::Recurrence::select;
  }

  static Number sum(const Summand* first, const Summand* last, std::size_t k) {
    if (first == last) return Number(0.0);
    Number total = *first->factor * first->series[k];
    while (++first != last) total = multiply_add(*first->factor, first->series[k], total);
    return total;
  }

  template <Beat beat>
  void extend(const Number& step, std::size_t k) {
    using Kind = Tape::Recurrence;
    const Order<Number> order = orders_[k];
    const Number scale = step * order.inverse;
    for (const Flow& flow : beat == Beat::first ? flows_ : later_flows_)
      flow.state[k] =
          scale * (beat == Beat::first ? *flow.rate : sum(flow.first, flow.last, k - 1));
    for (const Recurrence& r : beat == Beat::first ? recurrences_ : later_recurrences_) {
      // clang-format off
      switch (r.kind) {
        case Kind::sum: r.out[k] = sum(r.first, r.last, k); break;
        case Kind::product: extend_product<beat>(r.out, r.a, r.b, k, r.a_is_linear); break;
        case Kind::square: extend_square<beat>(r.out, r.a, k); break;
        case Kind::quotient: extend_quotient<beat>(r.out, r.a, r.b, r.c, k); break;
        case Kind::power: extend_power<beat>(r.out, r.a, *r.b, r.c, k, order, r.a_is_linear); break;
        case Kind::turn: extend_turn<beat>(r.out, r.b, r.a, r.c, k, order, r.a_is_linear); break;
        case Kind::chain: r.out[k] = chain_term<beat>(r.a, r.b, r.c, k, order, r.a_is_linear); break;
        case Kind::chain_more: r.out[k] = r.out[k] + chain_term<beat>(r.a, r.b, r.c, k, order, r.a_is_linear); break;
        case Kind::select: r.out[k] = select(value_of(*r.a) != 0.0, r.b[k], r.c[k]); break;
      }
      // clang-format on
    }
  }

  const Tape& tape_;
  std::size_t order_;
  std::vector<Number> table_;
  std::vector<Number*> cells_;
  std::vector<Order<Number>> orders_;
  std::vector<Summand> summands_;
  std::vector<Flow> flows_, later_flows_;  // What is linear in time has no later coefficients.
  std::vector<Recurrence> recurrences_, later_recurrences_;
  std::vector<Slot> latch_slots_;
};

}  // namespace carom
