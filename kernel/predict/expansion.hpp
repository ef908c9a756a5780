#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "kernel/predict/recurrences.hpp"
#include "kernel/symbolic/tape.hpp"

namespace carom {

/// A tape's recurrences, with addresses in place of slots.
template <class Real, class Number>
class Expansion {
 public:
  /// `cells` has the address of each slot's series.
  Expansion(const Tape& tape, std::size_t order, std::span<Number* const> cells)
      : order_(order), degree_(tape.degree) {
    if (order == 0) return;
    for (std::size_t k = 0; k <= order; ++k) {
      const Real whole(static_cast<double>(k));
      orders_.push_back({Number(whole), Number(k > 0 ? Real(1.0 / whole) : whole)});
    }
    const auto weighted_rows =
        static_cast<std::size_t>(std::ranges::count_if(tape.recurrences, is_weighted));
    own_.assign(weighted_rows * (order + 1) + 3 * tape.recurrences.size() + tape.products.size() +
                    2 * tape.spins.size(),
                Number(0.0));
    Number* free = own_.data();
    const auto take = [&](std::size_t count) { return std::exchange(free, free + count); };

    for (const auto& [factor, slot] : tape.summands)
      summands_.push_back({cells[factor], cells[slot]});
    for (const auto& [factor, a, b, a_is_linear] : tape.products)
      products_.push_back({cells[factor], cells[a], cells[b], take(1), a_is_linear});
    const auto sum_of = [&](const Tape::Sum& sum) {
      return Sum{summands_.data() + sum.first, summands_.data() + sum.last,
                 products_.data() + sum.first_product, products_.data() + sum.last_product};
    };
    for (const Tape::Flow& flow : tape.flows) {
      starts_.push_back({cells[flow.state], cells[flow.rate]});
      if (flow.degree > 1 && flow.is_copy) copies_.push_back(starts_.back());
      if (flow.degree > 1 && !flow.is_copy) flows_.push_back({cells[flow.state], sum_of(flow.sum)});
    }
    for (const auto& [sine, cosine, rate] : tape.spins)
      spins_.push_back({cells[sine], cells[cosine], cells[rate], take(2)});
    for (const Tape::Recurrence& source : tape.recurrences) {
      const Recurrence& recurrence = all_.emplace_back(
          Recurrence{source.kind, source.a_is_linear, cells[source.out], cells[source.a],
                     cells[source.b], is_weighted(source) ? take(order + 1) : cells[source.c],
                     take(source.kind == Kind::sum ? 0 : 3), sum_of(source.terms)});
      if (source.degree <= 1) continue;
      if (source.is_only_watched) watched_.push_back(recurrence);
      if (!source.is_only_watched) later_.push_back(recurrence);
      if (!source.is_only_watched && source.is_watched) last_.push_back(recurrence);
    }
  }

  /// Computes the coefficients from `first` to `last`. Those below must be there, for this step.
  /// What only the states need is not computed to the highest order.
  void expand(const Number& step, std::size_t first, std::size_t last) {
    if (first == 1) start(step);
    first = std::max<std::size_t>(first, 2);
    last = std::min(last, degree_);
    for (std::size_t k = first; k <= last; ++k) {
      const Number scale = step * orders_[k].inverse;
      const std::vector<Recurrence>& recurrences = k < order_ ? later_ : last_;
      if (k % 2 == 0) {
        k == 2 ? integrate<Beat::first>(scale, 1) : integrate<Beat::odd>(scale, k - 1);
        k == 2 ? extend<Beat::second>(recurrences, k) : extend<Beat::even>(recurrences, k);
      } else {
        k == 3 ? integrate<Beat::second>(scale, 2) : integrate<Beat::even>(scale, k - 1);
        extend<Beat::odd>(recurrences, k);
      }
    }
    for (const Recurrence& recurrence : watched_)
      add_rows(recurrence.out, recurrence.sum, first, last);
  }

 private:
  using Kind = Tape::Recurrence;

  struct Summand {
    const Number *factor, *series;
  };
  struct Product {
    const Number *factor, *a, *b;
    Number* carry;
    bool a_is_linear;
  };
  struct Sum {
    const Summand *first, *last;
    const Product *first_product, *last_product;
  };
  struct Copy {
    Number* state;
    const Number* rate;
  };
  struct Flow {
    Number* state;
    Sum rate;
  };
  struct Spin {
    Number *sine, *cosine;
    const Number* rate;
    Number* carry;
  };
  struct Recurrence {
    Tape::Recurrence::Kind kind;
    bool a_is_linear;
    Number *out, *a, *b, *c;  // c may be its weighted row.
    Number* own;
    Sum sum;
  };

  static bool is_weighted(const Tape::Recurrence& recurrence) {
    return recurrence.kind >= Kind::power && recurrence.kind != Kind::select;
  }

  template <Beat beat>
  static Number total(const Sum& sum, std::size_t k) {
    Number result(0.0);
    for (const Summand* term = sum.first; term != sum.last; ++term)
      result = multiply_add(*term->factor, term->series[k], result);
    for (const Product* term = sum.first_product; term != sum.last_product; ++term) {
      const Number product = term->a == term->b ? square_term<beat>(term->a, term->carry, k)
                                                : product_term<beat>(term->a, term->b, term->carry,
                                                                     k, term->a_is_linear);
      result = multiply_add(*term->factor, product, result);
    }
    return result;
  }

  // A sum that nothing else waits for takes its orders together, with its factors in registers.
  static void add_rows(Number* out, const Sum& sum, std::size_t first, std::size_t last) {
    const Summand* term = sum.first;
    const auto add = [&]<std::size_t N>(std::integral_constant<std::size_t, N>) {
      std::array<Number, N> factors;
      std::array<const Number*, N> rows{};
      for (std::size_t i = 0; i < N; ++i)
        std::tie(factors[i], rows[i]) = std::tie(*term[i].factor, term[i].series);
      for (std::size_t k = first; k <= last; ++k) {
        Number result = term == sum.first ? Number(0.0) : out[k];
        for (std::size_t i = 0; i < N; ++i) result = multiply_add(factors[i], rows[i][k], result);
        out[k] = result;
      }
      term += N;
    };
    while (sum.last - term >= 3) add(std::integral_constant<std::size_t, 3>());
    if (sum.last - term == 2) add(std::integral_constant<std::size_t, 2>());
    if (sum.last - term == 1) add(std::integral_constant<std::size_t, 1>());
  }

  void start(const Number& step) {
    for (const Copy& flow : starts_) flow.state[1] = step * *flow.rate;
    for (const Spin& spin : spins_) {
      const Number angle = step * *spin.rate;
      spin.sine[1] = angle * *spin.cosine;
      spin.cosine[1] = -angle * *spin.sine;
    }
    extend<Beat::first>(all_, 1);
  }

  // From coefficient k of the rates to k + 1 of the states.
  template <Beat beat>
  void integrate(const Number& scale, std::size_t k) {
    for (const Flow& flow : flows_) flow.state[k + 1] = scale * total<beat>(flow.rate, k);
    for (const Copy& flow : copies_) flow.state[k + 1] = scale * flow.rate[k];
    for (const Spin& spin : spins_)
      extend_spin<beat>(spin.sine, spin.cosine, spin.rate, spin.carry, k, scale);
  }

  template <Beat beat>
  void extend(const std::vector<Recurrence>& recurrences, std::size_t k) {
    const Order<Number>& order = orders_[k];
    for (const Recurrence& r : recurrences) {
      // clang-format off
      switch (r.kind) {
        case Kind::sum: r.out[k] = total<beat>(r.sum, k); break;
        case Kind::product: r.out[k] = product_term<beat>(r.a, r.b, r.own, k, r.a_is_linear); break;
        case Kind::square: r.out[k] = square_term<beat>(r.a, r.own, k); break;
        case Kind::quotient: r.out[k] = quotient_term<beat>(r.out, total<beat>(r.sum, k), r.b, r.own, k); break;
        case Kind::power: r.out[k] = power_term<beat>(r.out, r.a, *r.b, r.c, r.own, k, order, r.a_is_linear); break;
        case Kind::turn: extend_turn<beat>(r.out, r.b, r.a, r.c, r.own, k, order, r.a_is_linear); break;
        case Kind::chain: r.out[k] = chain_term<beat>(r.a, r.b, r.c, r.own, k, order, r.a_is_linear); break;
        case Kind::chain_more: r.out[k] = r.out[k] + chain_term<beat>(r.a, r.b, r.c, r.own, k, order, r.a_is_linear); break;
        case Kind::select: r.out[k] = select(value_of(*r.a) != 0.0, r.b[k], r.c[k]); break;
      }
      // clang-format on
    }
  }

  std::size_t order_, degree_;
  std::vector<Order<Number>> orders_;
  std::vector<Number> own_;
  std::vector<Summand> summands_;
  std::vector<Product> products_;
  std::vector<Copy> starts_, copies_;
  std::vector<Flow> flows_;
  std::vector<Spin> spins_;
  // For the first order, for the later ones, for the last, and for after it.
  std::vector<Recurrence> all_, later_, last_, watched_;
};

}  // namespace carom
