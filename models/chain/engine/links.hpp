// Plain collisions: constant restitution, no gravity, no bonds. The lanes run whole chains with
// these steps, and a trial for collapse runs one group with them.
#pragma once

#include <cstddef>

#include "kernel/predict/closed_form.hpp"

namespace carom::chain {

/// A gap, and the factors by which an impact's rate changes its own.
template <class Real>
struct Link {
  Real gap;
  Real rate;
  Real rebound;     ///< For an impact here.
  Real from_left;   ///< For an impact at the link before.
  Real from_right;  ///< For an impact at the link after.
};

/// No link, and no link's neighbour.
inline constexpr double no_link = -2;

template <class Real, class Index, class Links>
FirstToClose<Real, Index> first_to_close(const Links& links) {
  FirstToClose<Real, Index> first{Index(no_link)};
  for (std::size_t j = 0; j < links.size(); ++j) {
    first.offer(links[j].gap, links[j].rate, Index(static_cast<double>(j)));
  }
  return first;
}

template <class Real, class Links>
void fly(Links& links, const Real& flight) {
  for (Link<Real>& link : links) link.gap = moved_gap(link.gap, flight * link.rate);
}

/// The impact at link j, whose rate is `rate`.
template <class Real, class Links>
void strike(Links& links, std::size_t j, const Real& rate) {
  links[j].rate = links[j].rebound * rate;
  if (j > 0) links[j - 1].rate = sum_or_zero(links[j - 1].rate, links[j - 1].from_right * rate);
  if (j + 1 < links.size()) {
    links[j + 1].rate = sum_or_zero(links[j + 1].rate, links[j + 1].from_left * rate);
  }
}

/// The same, where each lane has its own j.
template <class Lanes, class Links>
void strike_each(Links& links, const Lanes& j, const Lanes& rate) {
  const auto at = [&](std::size_t link) { return j == Lanes(static_cast<double>(link)); };
  for (std::size_t i = 0; i < links.size(); ++i) {
    Link<Lanes>& link = links[i];
    Lanes factor(0.0);
    if (i > 0) factor = select(at(i - 1), link.from_left, factor);
    if (i + 1 < links.size()) factor = select(at(i + 1), link.from_right, factor);
    link.rate = select(at(i), link.rebound * rate, sum_or_zero(link.rate, factor * rate));
  }
}

}  // namespace carom::chain
