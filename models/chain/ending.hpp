// The row of a run.
#pragma once

#include <array>
#include <span>

#include "models/chain/columns.hpp"

namespace carom::chain {

/// Sums over the spheres, in their order.
template <class Number>
class Totals {
 public:
  void add(const Number& mass, const Number& v) {
    momentum = momentum + mass * v;
    energy = energy + mass * v * v * Number(0.5);
  }

  /// Under gravity.
  void add_height(const Number& mass, const Number& x, const Number& g) {
    energy = energy + mass * g * x;
  }

  /// For the pressure: what the collisions have added to a sphere's velocity.
  void add_gain(const Number& mass, const Number& gain) {
    gained_ = gained_ + mass * gain;
    passed_ = passed_ + gained_;
  }

  /// The mean force on the two walls, or across the n gaps of a ring, up to the time t. The impulse
  /// across each gap follows from that across the last, and what the spheres have gained.
  [[nodiscard]] Number pressure(const Number& last_impulse, std::size_t n, bool ring,
                                const Number& t) const {
    const Number rest = ring ? -passed_ / Number(static_cast<double>(n)) : gained_ * Number(0.5);
    return select(t > Number(0.0), Number((last_impulse + rest) / t), Number(missing));
  }

  Number momentum = Number(0.0);
  Number energy = Number(0.0);

 private:
  Number gained_ = Number(0.0);
  Number passed_ = Number(0.0);
};

template <class Number>
class Ending {
 public:
  Ending() { values_.fill(Number(missing)); }

  Number& operator[](Output::Kind kind) { return values_[kind]; }

  [[nodiscard]] const Number& of(const Output& output) const {
    if (output.kind < Output::v) return values_[output.kind];
    const std::span<const Number> each = output.kind == Output::x ? x : v;
    return output.sphere < each.size() ? each[output.sphere] : values_.back();
  }

  template <class Word>
  static Number code(Word word) {
    return Number(static_cast<double>(word));
  }

  std::span<const Number> x, v;

 private:
  std::array<Number, Output::v + 1> values_;  // The last stays missing.
};

/// Which parts of the state at the end the outputs need.
struct Needs {
  explicit Needs(std::span<const Output> outputs) {
    for (const Output& output : outputs) {
      t = t || output.kind == Output::t;
      x = x || output.kind == Output::x;
      v = v || (output.kind >= Output::energy && output.kind <= Output::v);
      totals = totals || (output.kind >= Output::energy && output.kind < Output::v);
    }
  }

  bool t = false;
  bool x = false;
  bool v = false;
  bool totals = false;
};

}  // namespace carom::chain
