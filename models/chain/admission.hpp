// Which chains cannot be run.
#pragma once

#include <cmath>
#include <numbers>

#include "models/chain/parameters.hpp"
#include "models/input/error.hpp"

namespace carom::chain {

/// Whether spheres that move can never all stop against a wall. False where that is not known.
template <class Real>
bool cannot_come_to_rest(const Parameters<Real>& p, bool equal_masses) {
  const Real& e_wall = p.wall_restitution();
  if (e_wall == 1 && (p.e == 1 || p.e == 0 || p.n == 1) && (p.g > 0 || p.e > 0)) return true;
  if (e_wall == 0 || (p.e == 0 && p.law != Law::viscoelastic && p.n > 1)) return false;
  if (p.law == Law::tc && *p.tc > 0) return true;
  if (p.g > 0) return false;
  if (p.n == 1 || (p.law == Law::viscoelastic && p.e > 0)) return true;
  // Against a wall, n equal spheres collapse no more easily than 2n free ones.
  const double root = std::tan(std::numbers::pi / 4 * (1 - 1 / static_cast<double>(p.n)));
  return equal_masses && smaller(p.e, e_wall) > root * root;
}

/// Throws InputError if spheres overlap, or if the run is known never to end.
template <class Real>
void check_start(const Parameters<Real>& p, const Limits<Real>& limits) {
  bool moving = false;
  bool equal_masses = true;
  bool packed = p.left && *p.left == 0;
  for_each_sphere(p, [&](std::size_t i, const Sphere<Real>& sphere) {
    if (sphere.gap_before < 0) {
      const double overlap = -static_cast<double>(sphere.gap_before);
      if (overlap > p.reach(i - 1)) {
        refuse("spheres {} and {} are out of order: list them from left to right", i, i + 1);
      }
      refuse("spheres {} and {} overlap by {:.6g}", i, i + 1, overlap);
    }
    if (!std::isfinite(static_cast<double>(sphere.x))) refuse("the chain is too long for a double");
    moving = moving || sphere.v != 0;
    packed = packed && sphere.gap_before == 0;
    equal_masses = equal_masses && sphere.mass == p.mass_of(0);
  });
  const bool confined = p.left && (p.right || p.g > 0);
  const bool jammed = packed && p.right && *p.right == 0;  // Settled at once, one way or the other.
  if (limits.until || limits.max_events || !confined || jammed) return;
  if ((moving || (p.g > 0 && !packed)) && cannot_come_to_rest(p, equal_masses)) {
    refuse("this run never ends, since the spheres bounce for ever: give --until or --max-events");
  }
}

}  // namespace carom::chain
