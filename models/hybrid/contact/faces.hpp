// A contact that touches, as numbers: one face of its gap, or several in a concave corner.
#pragma once

#include "kernel/laws/rough_impact.hpp"
#include "models/hybrid/events/judge.hpp"

namespace carom::hybrid {

template <class Real>
struct Face {
  using Number = Noisy<Real>;
  using Vector = std::vector<std::pair<std::size_t, Number>>;  ///< By variable, in their order.

  /// As in ContactForm.
  struct Axis {
    Number speed, acceleration, mobility;
    Vector gradient, response;
  };

  /// The present state's face of `event`, with these `first_levels` for the first of its kinks.
  Face(Context<Real>& context, std::size_t event, std::span<const Real> first_levels)
      : contact(event) {
    const auto [program, values] = context.evaluate(event, context.x, {.face = first_levels});
    const Transition::Impact& impact = *program.transition.impact;
    const auto read = [&values = values](const Components& components) {
      Vector vector;
      for (const auto& [variable, slot] : components) vector.emplace_back(variable, values[slot]);
      return vector;
    };
    normal = {values[impact.speed.normal], values[program.normal.acceleration],
              values[impact.mobility.normal], read(program.normal.gradient),
              read(impact.response.normal)};
    tangent = {values[impact.speed.tangent], values[program.tangent.acceleration],
               values[impact.mobility.tangent], read(program.tangent.gradient),
               read(impact.response.tangent)};
    gap = values[program.transition.guard];
    friction = values[impact.friction];
    restitution = values[impact.restitution].value;
    mobility = {normal.mobility.value, values[impact.mobility.cross].value, tangent.mobility.value};
    applies = values[program.transition.condition].value != 0;
    for (const EventProgram::Kink& kink : program.kinks) {
      levels.push_back(values[program.tape.slot(kink.node)].value);
      kink_gradients.push_back(read(kink.gradient));
    }
    for (const auto& [variable, slope] : normal.gradient)
      pace += abs(slope.value * context.x[variable]);
  }

  static Number dot(const Vector& a, const Vector& b) {
    Number total;
    auto other = b.begin();
    for (const auto& [variable, component] : a) {
      while (other != b.end() && other->first < variable) ++other;
      if (other != b.end() && other->first == variable) total = total + component * other->second;
    }
    return total;
  }

  [[nodiscard]] bool is_rough() const { return !tangent.gradient.empty(); }
  [[nodiscard]] const Axis& axis(std::size_t which) const { return which == 0 ? normal : tangent; }
  /// A change of the gap within one instant is real if it is more than this.
  [[nodiscard]] Real blur(const Real& slack) const {
    return tolerance::gap_drift * (gap.error + slack * (pace + abs(normal.speed.value)));
  }

  std::size_t contact;
  Number gap, friction;
  Real restitution;
  Axis normal, tangent;
  Mobility<Real> mobility;
  bool applies = true;       ///< Whether the contact's `if` holds.
  std::vector<Real> levels;  ///< Of the gap's kinks.
  std::vector<Vector> kink_gradients;
  Real pace = Real(0.0);  ///< The size of the terms of the normal speed.

  // Speeds that rounding explains.
  Real closing_speed = Real(0.0), lasting_speed = Real(0.0), sticking_speed = Real(0.0);
  Real lowest_bounce = Real(0.0);  ///< The speed of one that the gap can show.

  [[nodiscard]] bool closes() const { return normal.speed.value < -closing_speed; }
  [[nodiscard]] bool may_last() const { return !closes() && normal.speed.value <= lasting_speed; }
};

/// The present levels of a contact's kinks.
template <class Real>
std::vector<Real> kink_levels(const Context<Real>& context, std::size_t event) {
  std::vector<Real> levels;
  for (const Node node : context.form_of(event).contact->kinks)
    levels.push_back(context.levels[context.latch_of(node)]);
  return levels;
}

/// The faces that meet at the state. At a convex kink there is one: that of the side which the
/// motion takes.
template <class Real>
std::vector<Face<Real>> faces_at(Context<Real>& context, const Judge<Real>& judge,
                                 Face<Real> present) {
  constexpr std::size_t most_faces = 16;
  const std::size_t event = present.contact;
  const std::vector<Node>& kinks = context.form_of(event).contact->kinks;
  const std::vector<Guard>& guards = context.regime().guards;
  std::vector<Face<Real>> faces;
  faces.push_back(std::move(present));
  for (std::size_t k = 0; k < guards.size() && !kinks.empty(); ++k) {
    const Guard& guard = guards[k];
    if (!guard.is_switch() || (judge[k].order == 0 && !guard.held)) continue;
    const auto kink = static_cast<std::size_t>(
        std::ranges::find(kinks, context.regime().tape.latches[guard.owner]) - kinks.begin());
    for (std::size_t i = faces.size();
         kink < kinks.size() && i-- > 0 && faces.size() < most_faces;) {
      std::vector<Real> levels(faces[i].levels.begin(), faces[i].levels.begin() + kink + 1);
      const Real& level = context.levels[guard.owner];
      levels.back() = guard.kind == Guard::sign
                          ? Real(1.0)
                          : Real(level + (guard.kind == Guard::floor_above ? 1 : 0));
      Face<Real> above(context, event, levels);
      levels.back() -= guard.kind == Guard::sign ? 2 : 1;
      Face<Real> below(context, event, levels);
      const Real blur = above.blur(judge.slack()) + below.blur(judge.slack());
      const auto& across = above.kink_gradients[kink];
      const Noisy<Real> bend = Face<Real>::dot(across, above.normal.response) -
                               Face<Real>::dot(across, below.normal.response);
      const bool meet = abs(above.gap.value - faces[i].gap.value) <= blur &&
                        abs(below.gap.value - faces[i].gap.value) <= blur;
      if (!meet || !(bend.value < -tolerance::clear * bend.error)) continue;
      faces[i] = std::move(below);
      faces.push_back(std::move(above));
    }
  }
  return faces;
}

}  // namespace carom::hybrid
