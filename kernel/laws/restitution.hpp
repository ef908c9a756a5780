// Restitution laws: the ratio of the speed of separation to the speed of approach.
#pragma once

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// What a law may depend on.
template <class Real>
struct Approach {
  Real speed;
  Real since_last;  ///< The time since the last collision of either body.
};

template <class Real>
struct NewtonLaw {
  Real e;

  Real operator()(const Approach<Real>& /*approach*/) const { return e; }
};

/// 1 / (1 + (1/e - 1) (speed / reference_speed)^(1/5)): e at the reference speed, and nearer to 1
/// the slower the approach. At e = 0 it is 0 at every speed.
template <class Real>
struct ViscoelasticLaw {
  Real e;
  Real reference_speed;

  Real operator()(const Approach<Real>& approach) const {
    const Real weight = e + (Real(1.0) - e) * fifth_root(approach.speed / reference_speed);
    return e / select(e == Real(0.0), Real(1.0), weight);
  }
};

/// The TC model: a collision sooner than `duration` after either body's last one is elastic.
template <class Real>
struct ContactTimeLaw {
  Real e;
  Real duration;

  Real operator()(const Approach<Real>& approach) const {
    return select(approach.since_last < duration, Real(1.0), e);
  }
};

}  // namespace carom
