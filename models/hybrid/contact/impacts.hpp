// What impacts do to the velocities of a mechanism: one, and infinitely many.
#pragma once

#include <fmt/format.h>

#include "models/hybrid/contact/faces.hpp"
#include "models/hybrid/events/apply.hpp"

namespace carom::hybrid {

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

template <class Real>
void apply_impact(Context<Real>& context, const Face<Real>& face) {
  check_coefficients(context, face, true);
  const auto [program, values] = context.evaluate(face.contact, context.x, {.face = face.levels});
  const auto value = [&values = values](Slot slot) { return values[slot]; };
  if (apply<Real>(program.transition, value, true, context)) return;
  const Real restitution =
      harmless_restitution<Real>(face.mobility, {face.normal.speed.value, face.tangent.speed.value},
                                 face.restitution, face.friction.value);
  if (!apply<Real>(program.transition, value, true, context, &restitution))
    context.fail(
        fmt::format("no impulse at {} stops the impact", context.part.events[face.contact].name));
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
    kick<Real>(true, context, variable, change[variable]);
}

}  // namespace carom::hybrid
