// The steps of a collision for one gap and its neighbours. Plain runs take them, alone or on the
// lanes, and so does a trial for collapse. Without `Checked` they leave the errors alone.
#pragma once

#include <cstddef>
#include <iterator>

#include "kernel/numeric/lanes.hpp"
#include "kernel/predict/closed_form.hpp"
#include "models/chain/rounding.hpp"

namespace carom::chain {

/// A gap between two bodies.
template <class Number>
struct Link {
  Number gap, rate;
  Number gap_error, rate_error;
  Number from_left;   ///< Its share of a blow at the link before.
  Number from_right;  ///< Its share of a blow at the link after.
};

/// Collisions are taken this many at a time: their flights are summed before they go onto the
/// two-part clock, and the range of the state is checked.
inline constexpr unsigned stretch = 16;

/// No link, and no link's neighbour.
inline constexpr double no_link = -2;

/// The way to the next impact, and the impact.
template <class Number>
struct Step {
  Number flight;
  Number flight_error;
  Blow<Number> blow;
  Blow<Number> blow_error;
};

/// How much later the disturbed run closes a gap. `rate` is that at the impact.
template <class Number>
Number error_of_flight(const Number& gap_error, const Number& rate_error, const Number& flight,
                       const Number& rate) {
  return closing_time(multiply_add(flight, rate_error, gap_error), rate);
}

template <bool Checked, class Number>
void fly(Link<Number>& link, const Step<Number>& step) {
  link.gap = larger(multiply_add(step.flight, link.rate, link.gap), Number(0.0));
  if constexpr (Checked) {
    link.gap_error = multiply_add(step.flight_error, link.rate,
                                  multiply_add(step.flight, link.rate_error, link.gap_error));
  }
}

template <class Number>
void fly_accelerated(Link<Number>& link, const Step<Number>& step, const Number& acceleration) {
  const Number half_gain = acceleration * step.flight * Number(0.5);
  link.rate = link.rate + half_gain;
  fly<true>(link, step);
  link.rate = link.rate + half_gain;
  link.gap_error = multiply_add(step.flight_error, half_gain, link.gap_error);
  link.rate_error = multiply_add(step.flight_error, acceleration, link.rate_error);
}

/// Negative if this gap, after the flight, may really have closed first.
template <class Number>
Number clearance(const Link<Number>& link, const Step<Number>& step) {
  return link.gap -
         multiply_add(link.rate, step.flight * Number(-double_disturbance), abs(link.gap_error));
}

/// Whether it is in doubt if spheres that touch are closing.
template <class Number>
auto may_be_closing(const Link<Number>& link) {
  return link.gap == Number(0.0) && is_unclear(link.rate, link.rate_error);
}

template <bool Checked, class Number>
void kick(Link<Number>& link, const Number& share, const Step<Number>& step) {
  const Number kicked = multiply_add(share, step.blow.change, link.rate);
  if constexpr (Checked) {
    link.rate = select(is_noise(kicked, link.rate), Number(0.0), kicked);
    link.rate_error = multiply_add(share, step.blow_error.change, link.rate_error);
  } else {
    link.rate = kicked;
  }
}

/// Calls visit(index, member that holds its share) for the links beside link j.
template <class Number, class Visit>
void for_each_neighbour(std::size_t links, std::size_t j, bool ring, const Visit& visit) {
  if (j > 0 || ring) visit((j > 0 ? j : links) - 1, &Link<Number>::from_right);
  if (j + 1 < links || ring) visit(j + 1 < links ? j + 1 : 0, &Link<Number>::from_left);
}

/// The impact at link j, after the flight. Returns whether its place in the order is in doubt.
template <bool Checked, class Number, class Links>
bool strike(Links& links, std::size_t j, bool ring, const Step<Number>& step) {
  bool doubt = false;
  for_each_neighbour<Number>(links.size(), j, ring, [&](std::size_t i, auto share) {
    Link<Number>& link = links[i];
    if constexpr (Checked) doubt |= clearance(link, step) < Number(0.0);
    kick<Checked>(link, link.*share, step);
    if constexpr (Checked) doubt |= may_be_closing(link);
  });
  links[j].gap = Number(0.0);
  links[j].rate = step.blow.rebound;
  if constexpr (Checked) {
    links[j].gap_error = Number(0.0);
    links[j].rate_error = step.blow_error.rebound;
  }
  return doubt;
}

/// The least and the largest size of a quantity over the links, zeros aside.
template <class Number>
struct Sizes {
  template <class Links>
  Sizes(const Links& links, Number Link<Number>::*quantity) {
    for (const Link<Number>& link : links) most = larger(most, abs(link.*quantity));
    least = most;
    for (const Link<Number>& link : links) {
      const Number size = abs(link.*quantity);
      least = smaller(least, select(size > Number(0.0), size, least));
    }
  }

  /// Whether they lie between 1/bound and bound.
  [[nodiscard]] auto within(double bound) const {
    return most == Number(0.0) || (most <= Number(bound) && least >= Number(1 / bound));
  }

  Number least;
  Number most = Number(0.0);
};

}  // namespace carom::chain
