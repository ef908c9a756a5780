#pragma once

#include <span>
#include <vector>

#include "kernel/symbolic/operations.hpp"
#include "kernel/symbolic/tape.hpp"

namespace carom {

/// Runs a tape: the value of each slot, and its Taylor series along the flow.
///
/// Coefficient k is scaled by step^k, so a series is a polynomial in the fraction of the step, and
/// stays in range in any units. Number is Real or Noisy<Real>.
template <class Real, class Number = Real>
class Taylor {
 public:
  /// The tape must outlive it. With `order` 0 it gives values alone.
  Taylor(const Tape& tape, std::size_t order)
      : tape_(tape), stride_(order + 1), table_(tape.slots.size() * stride_, Number(Real(0.0))) {
    for (const auto& [slot, digits] : tape.constants)
      (*this)[slot] = Number(number_from<Real>(digits));
    for (std::size_t k = 0; k <= order; ++k) {
      whole_.emplace_back(Real(static_cast<double>(k)));
      inverse_.emplace_back(k > 0 ? Real(Real(1.0) / static_cast<double>(k)) : Real(0.0));
    }
    for (const Tape::Summand& summand : tape.summands)
      summands_.push_back({Number(Real(0.0)), at(summand.slot)});
    for (const auto& [state, rate, first, last] : tape.flows)
      flows_.push_back({at(state), at(rate), summands_.data() + first, summands_.data() + last});
    for (const auto& [kind, a_is_linear, out, a, b, c] : tape.recurrences) {
      if (kind == Tape::Recurrence::sum) {
        recurrences_.push_back({.kind = kind,
                                .out = at(out),
                                .first = summands_.data() + a,
                                .last = summands_.data() + b});
      } else {
        recurrences_.push_back({kind, a_is_linear, at(out), at(a), at(b), at(c)});
      }
    }
    for (const Node node : tape.latches) latch_slots_.push_back(tape.slot(node));
  }

  Taylor(const Taylor&) = delete;
  Taylor& operator=(const Taylor&) = delete;
  ~Taylor() = default;

  Number& operator[](Slot slot) { return table_[slot * stride_]; }
  const Number& operator[](Slot slot) const { return table_[slot * stride_]; }
  [[nodiscard]] std::span<const Number> series(Slot slot) const {
    return {&(*this)[slot], stride_};
  }

  /// Computes all that is constant between events, from input(index) and level(latch's index).
  template <class Input, class Level>
  void set_steady(const Input& input, const Level& level) {
    for (const auto& [slot, index] : tape_.steady_inputs) (*this)[slot] = input(index);
    for (std::size_t i = 0; i < latch_slots_.size(); ++i)
      (*this)[latch_slots_[i]] = Number(level(i));
    execute(tape_.steady);
    for (std::size_t i = 0; i < summands_.size(); ++i)
      summands_[i].factor = (*this)[tape_.summands[i].factor];
  }

  /// Computes the other values.
  template <class Input>
  void set_moving(const Input& input) {
    for (const auto& [slot, index] : tape_.moving_inputs) (*this)[slot] = input(index);
    execute(tape_.moving);
  }

  /// Computes the coefficients from `first` to `last`. Those below must be there, for this step.
  [[gnu::flatten]] void expand(const Real& step, std::size_t first, std::size_t last) {
    for (std::size_t k = first; k <= last; ++k) {
      const Number scale = Number(step) * inverse_[k];
      for (const Flow& flow : flows_)
        flow.state[k] = scale * (k == 1 ? *flow.rate : sum(flow.first, flow.last, k - 1));
      for (Recurrence& recurrence : recurrences_) recurrence.out[k] = coefficient(recurrence, k);
    }
  }

 private:
  // The tape's entries, with addresses in place of slots.
  struct Summand {
    Number factor;
    const Number* series;
  };
  struct Flow {
    Number* state;
    const Number* rate;
    const Summand *first, *last;
  };
  struct Recurrence {
    Tape::Recurrence::Kind kind;
    bool a_is_linear = false;
    Number* out = nullptr;
    const Number *a = nullptr, *b = nullptr, *c = nullptr;
    const Summand *first = nullptr, *last = nullptr;
    Number reciprocal{};  // Of the value that a quotient or a power divides by.
  };

  Number* at(Slot slot) { return &table_[slot * stride_]; }

  void execute(const std::vector<Tape::Instruction>& instructions) {
    for (const auto& [op, out, a, b, c] : instructions)
      *at(out) = operation_value(op, *at(a), *at(b), *at(c));
  }

  static Number sum(const Summand* first, const Summand* last, std::size_t k) {
    if (first == last) return Number(Real(0.0));
    Number total = first->factor * first->series[k];
    while (++first != last) total = total + first->factor * first->series[k];
    return total;
  }

  /// The sum of term(j) from `first` up to but not including `end`, in two strands.
  template <class Term>
  static Number total(std::size_t first, std::size_t end, const Term& term) {
    Number even(Real(0.0));
    Number odd(Real(0.0));
    for (const std::size_t last = end - 1; first < last; first += 2) {
      even = even + term(first);
      odd = odd + term(first + 1);
    }
    return first < end ? (even + term(first)) + odd : even + odd;
  }

  // The terms with the newest coefficients come last, so that the rest need not wait for them.
  Number coefficient(Recurrence& recurrence, std::size_t k) {
    using Kind = Tape::Recurrence;
    if (recurrence.kind == Kind::sum) return sum(recurrence.first, recurrence.last, k);
    const Number* a = recurrence.a;
    const Number* b = recurrence.b;
    const Number* out = recurrence.out;
    const auto over_a = [&](const auto& term) {
      return recurrence.a_is_linear && k > 1 ? term(1) : total(1, k, term);
    };
    switch (recurrence.kind) {
      case Kind::product:
        return over_a([&](std::size_t j) { return a[j] * b[k - j]; }) + (a[0] * b[k] + a[k] * b[0]);
      case Kind::square: {
        const Number half =
            total(1, (k + 1) / 2, [&](std::size_t j) { return a[j] * a[k - j]; }) + a[0] * a[k];
        return k % 2 == 0 ? (half + half) + a[k / 2] * a[k / 2] : half + half;
      }
      case Kind::quotient: {
        const Number known = total(1, k, [&](std::size_t j) { return b[j] * out[k - j]; });
        if (k == 1) recurrence.reciprocal = whole_[1] / b[0];
        const Number result = (a[k] - (known + b[k] * out[0])) * recurrence.reciprocal;
        // A denominator that overflows leaves nothing of the quotient.
        return abs(value_of(out[0])) < 1e-200 && abs(value_of(b[0])) > 1e200 ? Number(Real(0.0))
                                                                             : result;
      }
      case Kind::power: {
        const Number weight = b[0] + whole_[1];
        const auto term = [&](std::size_t j) {
          return (weight * whole_[j] - whole_[k]) * (a[j] * out[k - j]);
        };
        if (value_of(out[0]) == 0) return root_of_zero(a[k]) + out[k - 1];
        if (k == 1) recurrence.reciprocal = whole_[1] / a[0];
        return (over_a(term) + term(k)) * (inverse_[k] * recurrence.reciprocal);
      }
      case Kind::select:
        return value_of(a[0]) != 0 ? b[k] : recurrence.c[k];
      default: {
        const Number rest = over_a([&](std::size_t j) { return whole_[j] * a[j] * b[k - j]; });
        const Number result = rest * inverse_[k] + a[k] * b[0];
        return recurrence.kind == Kind::chain_more ? out[k] + result : result;
      }
    }
  }

  // A power of zero has a series only while its operand stays zero.
  static Number root_of_zero(const Number& coefficient) {
    bool stays = value_of(coefficient) == 0;
    if constexpr (!std::is_same_v<Number, Real>) stays = coefficient.is_zero();
    return Number(Real(stays ? 0.0 : std::numeric_limits<double>::quiet_NaN()));
  }

  const Tape& tape_;
  std::size_t stride_;
  std::vector<Number> table_;
  std::vector<Number> whole_, inverse_;
  std::vector<Summand> summands_;
  std::vector<Flow> flows_;
  std::vector<Recurrence> recurrences_;
  std::vector<Slot> latch_slots_;
};

}  // namespace carom
