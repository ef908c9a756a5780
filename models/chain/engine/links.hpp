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

/// Collisions are taken this many at a time: their flights are summed before they go onto the
/// two-part clock, and the state is kept in range.
inline constexpr unsigned stretch = 16;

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

/// The largest size of a quantity over the links.
template <class Real, class Links>
Real largest_of(const Links& links, Real Link<Real>::*quantity) {
  Real largest(0.0);
  for (const Link<Real>& link : links) largest = larger(largest, abs(link.*quantity));
  return largest;
}

/// Whether some links have fallen so far below the others that one scale cannot hold them all.
template <class Real, class Links>
auto has_split(const Links& links, Real Link<Real>::*quantity) {
  const Real largest = largest_of(links, quantity);
  Real least = largest;
  for (const Link<Real>& link : links) {
    const Real size = abs(link.*quantity);
    least = select(size > Real(0.0), smaller(least, size), least);
  }
  return least * Real(0x1p200) < largest;
}

/// The whole step on the guess that link j is next in every lane, which needs no masks. It lowers
/// `margin` to zero or less unless the guess is right and no gap or rate comes near enough to zero
/// to be rounded there. While the margin stays positive, the bits are those of the steps above.
template <class Lanes, class Links>
Lanes guessed_step(Links& links, std::size_t j, Lanes& margin) {
  constexpr double clearly = 0x1p-40;
  const Lanes rate = links[j].rate;
  const Lanes flight = closing_time(links[j].gap, rate);
  margin = smaller(-rate, margin);
  const auto kick = [&](Link<Lanes>& link, const Lanes& factor) {
    link.rate = link.rate + factor * rate;
    margin = smaller(add_scaled(abs(link.rate), rate, clearly), margin);
  };
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (i == j) continue;
    const Lanes moved = links[i].gap + flight * links[i].rate;
    margin = smaller(add_scaled(moved, links[i].gap, -clearly), margin);
    links[i].gap = moved;
  }
  if (j > 0) kick(links[j - 1], links[j - 1].from_right);
  if (j + 1 < links.size()) kick(links[j + 1], links[j + 1].from_left);
  links[j].gap = Lanes(0.0);
  links[j].rate = links[j].rebound * rate;

  return flight;
}

}  // namespace carom::chain
