// An impact at one point of a mechanism, with Newton's restitution and Coulomb's friction.
#pragma once

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// A velocity or an impulse at a contact. A gap that opens has a positive normal velocity.
template <class Real>
struct AtContact {
  Real normal;
  Real tangent;
};

/// The velocity that a unit impulse gives: the inverse mass matrix, as the contact sees it.
template <class Real>
struct Mobility {
  Real normal;
  Real cross;
  Real tangent;
};

/// The normal velocity becomes -e times what it was. The impact ends with no slip if the impulse
/// for that is within the friction, and else slides at that bound. There is always one such
/// impulse.
template <class Real>
AtContact<Real> rough_impulse(const Mobility<Real>& mobility, const AtContact<Real>& velocity,
                              const Real& restitution, const Real& friction) {
  const Real change = -(Real(1.0) + restitution) * velocity.normal;
  const Real diagonal = mobility.normal * mobility.tangent;
  const Real determinant = diagonal - mobility.cross * mobility.cross;
  // Where the two directions are one, the restitution alone sets the velocity.
  const auto distinct = determinant > diagonal * (epsilon<Real>() * Real(64.0));
  const Real normal = change * mobility.tangent + velocity.tangent * mobility.cross;
  const Real tangent = -(velocity.tangent * mobility.normal + change * mobility.cross);
  const auto sticks = distinct && abs(tangent) <= friction * normal;
  const Real ratio =
      select(distinct, select(tangent < Real(0.0), Real(-friction), friction), Real(0.0));
  const Real sliding = change / (mobility.normal + ratio * mobility.cross);
  return {select(sticks, Real(normal / determinant), sliding),
          select(sticks, Real(tangent / determinant), Real(ratio * sliding))};
}

/// Whether the impulse adds kinetic energy, relative to the surface, beyond rounding. With friction
/// Newton's law can, where the slip stops or turns during the impact.
template <class Real>
auto gains_energy(const Mobility<Real>& mobility, const AtContact<Real>& velocity,
                  const AtContact<Real>& impulse) {
  const auto& [normal, tangent] = impulse;
  const Real put_in = normal * normal * mobility.normal + tangent * tangent * mobility.tangent;
  const Real work =
      normal * velocity.normal + tangent * (velocity.tangent + normal * mobility.cross);
  return put_in + (work + work) > put_in * (epsilon<Real>() * Real(256.0));
}

/// The restitution below `restitution` at which the impact just keeps its energy. At 0 none gains.
template <class Real>
Real harmless_restitution(const Mobility<Real>& mobility, const AtContact<Real>& velocity,
                          Real restitution, const Real& friction) {
  Real low(0.0);
  while (restitution - low > 2 * epsilon<Real>()) {
    const Real middle = (low + restitution) / 2;
    const AtContact<Real> impulse = rough_impulse(mobility, velocity, middle, friction);
    (gains_energy(mobility, velocity, impulse) ? restitution : low) = middle;
  }
  return low;
}

}  // namespace carom
