#pragma once

#include "models/chain/ending.hpp"
#include "models/chain/plain/plain_chain.hpp"

namespace carom::chain {

/// Reads the spheres, and the row, off a plain run.
template <class Number>
class PlainEnding {
 public:
  using Mask = MaskOf<Number>;

  PlainEnding(const PlainChain<Number>& chain, const PlainStart<Number>& start)
      : gaps(chain.shape.n),
        x(chain.shape.n),
        v(chain.shape.n),
        rates_(chain.shape.n),
        chain_(chain),
        start_(start),
        shape_(chain.shape) {}

  /// Sets `gaps`, `x` and `v` for the time t, which is `rest` after the last collision.
  void look(const Number& t, const Number& rest) {
    clear_bonds();
    chain_.for_each_link_after(rest, [&](std::size_t j, const Link<Number>& link) {
      gaps[j] = link.gap;
      rates_[j] = link.rate;
    });
    start_.positions(shape_, gaps, t, x);
    start_.velocities(shape_, rates_, t, v);
  }

  /// Fills `row` for runs that have ended. Says which are in doubt. Those that are `sure` have
  /// been checked in another way.
  Mask take(const Limits<double>& limits, const Needs& needs, bool sure = false) {
    const Number zero(0.0);
    const Mask at_limit = chain_.collisions >= Number(limits.most_events());
    const bool wants_x = needs.x || (needs.totals && shape_.falling);
    const bool timed = needs.t || wants_x || shape_.falling || shape_.is_closed();
    Number t = timed ? chain_.now().value() : zero;
    Mask in_doubt = (sure ? zero : chain_.doubts) > zero;
    clear_bonds();
    if (limits.until) {
      t = select(at_limit, t, Number(*limits.until));
      in_doubt = take_at_end_time(t, at_limit) || in_doubt;
    } else {
      for (std::size_t j = 0; j <= shape_.n; ++j) {
        if (shape_.link_of[j] < 0) continue;
        const Link<Number>& link = chain_.links[static_cast<std::size_t>(shape_.link_of[j])];
        if (wants_x) gaps[j] = link.gap;
        rates_[j] = link.rate;
        if (!sure) in_doubt = in_doubt || (!at_limit && is_unclear(link.rate, link.rate_error));
      }
    }
    if (shape_.falling && shape_.right) in_doubt = in_doubt || (!at_limit && chain_.may_graze());
    if (wants_x) start_.positions(shape_, gaps, t, x);
    if (needs.v) start_.velocities(shape_, rates_, t, v);
    if (needs.totals) add_up(t);
    row[Output::status] = select(at_limit, row.code(Status::limit), row.code(Status::done));
    row[Output::verdict] = select(in_doubt, row.code(Verdict::rounded), row.code(Verdict::exact));
    row[Output::t] = t;
    row[Output::collisions] = chain_.collisions;
    row.x = {x.data(), shape_.n};
    row.v = {v.data(), shape_.n};
    return in_doubt;
  }

  Ending<Number> row;
  PerGap<Number> gaps, x, v;

 private:
  void clear_bonds() {
    for (std::size_t j = 1; shape_.law == Law::cluster && j < shape_.n; ++j)
      gaps[j] = rates_[j] = Number(0.0);
  }

  // Says whether a collision may lie on the other side of the end.
  Mask take_at_end_time(const Number& t, const Mask& at_limit) {
    const Number zero(0.0);
    const Number rest = (Time<Number>(t) - chain_.stretch_start()) - chain_.elapsed;
    const Number slack = t * Number(double_disturbance);
    Mask close_call{};
    chain_.for_each_link_after(
        select(at_limit, zero, larger(rest, zero)), [&](std::size_t j, const Link<Number>& link) {
          gaps[j] = link.gap;
          rates_[j] = link.rate;
          close_call =
              close_call || link.gap < multiply_add(abs(link.rate), slack, abs(link.gap_error));
        });
    return close_call && !at_limit;
  }

  void add_up(const Number& t) {
    Totals<Number> totals;
    for (std::size_t i = 0; i < shape_.n; ++i) {
      totals.add(start_.mass[i], v[i]);
      if (shape_.falling) totals.add_height(start_.mass[i], x[i], start_.g);
      if (shape_.is_closed()) totals.add_gain(start_.mass[i], v[i] - start_.v[i] + start_.g * t);
    }
    row[Output::energy] = totals.energy;
    row[Output::momentum] = totals.momentum;
    row[Output::pressure] = shape_.is_closed()
                                ? totals.pressure(chain_.last_blows * start_.last_reduced_mass,
                                                  shape_.n, shape_.ring, t)
                                : Number(missing);
  }

  PerGap<Number> rates_;
  const PlainChain<Number>& chain_;
  const PlainStart<Number>& start_;
  const PlainShape& shape_;
};

}  // namespace carom::chain
