// Scaling all gaps, or all rates, by a power of two changes no bit of what follows.
#pragma once

#include "models/chain/engine/links.hpp"

namespace carom::chain {

inline constexpr int shift_bits = 200;
inline constexpr double shift_factor = 0x1p200;

template <class Lanes>
auto needs_shift(const Lanes& largest) {
  return largest > Lanes(0.0) && largest < Lanes(0x1p-100);
}

template <class Lanes, class Links, class Mask>
void shift_up(Links& links, Lanes Link<Lanes>::*quantity, const Mask& chosen, Lanes& shifts) {
  const Lanes factor = select(chosen, Lanes(shift_factor), Lanes(1.0));
  for (Link<Lanes>& link : links) link.*quantity = link.*quantity * factor;
  shifts = select(chosen, shifts + Lanes(1.0), shifts);
}

/// Makes the chosen lanes stand still.
template <class Lanes, class Links, class Mask>
void halt(Links& links, const Mask& chosen) {
  for (Link<Lanes>& link : links) link.rate = select(chosen, Lanes(0.0), link.rate);
}

}  // namespace carom::chain
