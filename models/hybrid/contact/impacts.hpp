// What impacts do to the velocities of a mechanism: one, and infinitely many.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/contact/faces.hpp"

namespace carom::hybrid {

template <class Real>
void kick(Real& velocity, Real& error, const Real& change) {
  const Real after = velocity + change;
  error = error_after_jump(std::exchange(velocity, after), after, error);
}

/// Throws RunFailure unless the contact's coefficients make sense.
template <class Real>
void check_coefficients(const Context<Real>& context, const Face<Real>& face, bool in_impact) {
  const std::string& name = context.part.events[face.contact].name;
  if (in_impact && !(face.restitution >= 0 && face.restitution <= 1)) {
    context.fail(fmt::format("the restitution of {} is {}; it must be from 0 to 1{}", name,
                             static_cast<double>(face.restitution),
                             face.restitution > 1 ? ", or the impact would gain energy" : ""));
  }
  if (!(face.friction.value >= 0) || !is_finite(face.friction.value))
    context.fail(
        fmt::format("the friction of {} is {}", name, static_cast<double>(face.friction.value)));
  if (!(face.mobility.normal > 0) || !is_finite(face.normal.speed.value))
    context.fail(fmt::format("the gap of {} has no direction in which to push here", name));
}

/// Returns the restitution that it has used.
template <class Real>
Real apply_impact(Context<Real>& context, const Face<Real>& face) {
  check_coefficients(context, face, true);
  const AtContact<Real> velocity{face.normal.speed.value, face.tangent.speed.value};
  Real restitution = face.restitution;
  AtContact<Real> impulse =
      rough_impulse(face.mobility, velocity, restitution, face.friction.value);
  if (gains_energy(face.mobility, velocity, impulse)) {
    restitution = harmless_restitution(face.mobility, velocity, restitution, face.friction.value);
    impulse = rough_impulse(face.mobility, velocity, restitution, face.friction.value);
  }
  for (const auto& [variable, response] : face.normal.response)
    kick<Real>(context.x[variable], context.error[variable], impulse.normal * response.value);
  for (const auto& [variable, response] : face.tangent.response)
    kick<Real>(context.x[variable], context.error[variable], impulse.tangent * response.value);
  return restitution;
}

/// Takes the normal speed from all these faces at once, by impulses along their normals.
template <class Real>
void apply_impacts_for_ever(Context<Real>& context, const std::vector<const Face<Real>*>& faces) {
  const auto slope = [](const Face<Real>& face, const std::vector<Real>& direction) {
    Real total(0.0);
    for (const auto& [variable, component] : face.normal.gradient)
      total += component.value * direction[variable];
    return total;
  };
  const auto take = [](std::vector<Real>& from, const Real& multiple,
                       const std::vector<Real>& direction) {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= multiple * direction[i];
  };
  // Gram-Schmidt in the metric of the mass matrix, which passes over a face that others imply.
  std::vector<std::pair<const Face<Real>*, std::vector<Real>>> basis;
  std::vector<Real> change(context.part.moving.size(), Real(0.0));
  for (const Face<Real>* face : faces) {
    std::vector<Real> direction(change.size(), Real(0.0));
    for (const auto& [variable, response] : face->normal.response)
      direction[variable] = response.value;
    for (const auto& [earlier, other] : basis)
      take(direction, slope(*earlier, direction) / slope(*earlier, other), other);
    const Real own = slope(*face, direction);
    if (!(own > 1024 * epsilon<Real>() * face->mobility.normal)) continue;
    take(change, (face->normal.speed.value + slope(*face, change)) / own, direction);
    basis.emplace_back(face, std::move(direction));
  }
  for (const std::size_t variable : context.part.velocities)
    kick(context.x[variable], context.error[variable], change[variable]);
}

}  // namespace carom::hybrid
