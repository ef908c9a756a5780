// The impact of two bodies along a line, or along their line of centres.
#pragma once

namespace carom {

/// How two bodies divide a change of their relative velocity. The shares sum to 1.
template <class Real>
struct Shares {
  Real first;
  Real second;

  static Shares of_masses(const Real& first_mass, const Real& second_mass) {
    const Real total = first_mass + second_mass;
    return {second_mass / total, first_mass / total};
  }
  static Shares first_fixed() { return {Real(0.0), Real(1.0)}; }
  static Shares second_fixed() { return {Real(1.0), Real(0.0)}; }
};

/// An impact as three factors of the rate w = v_second - v_first just before it:
/// v_first gains `first` w, v_second loses `second` w, and the rate becomes `rebound` w.
template <class Real>
struct Impact {
  Impact(const Shares<Real>& shares, const Real& restitution)
      : first((Real(1.0) + restitution) * shares.first),
        second((Real(1.0) + restitution) * shares.second),
        rebound(-restitution) {}

  Real first;
  Real second;
  Real rebound;
};

}  // namespace carom
