// The parameters of one chain as numbers, and the start that they describe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernel/numeric/scalar.hpp"

namespace carom::chain {

/// In the order of the model's parameter list.
// clang-format off
enum class Field {
  n, e, v0, mass, diameter, gap, velocity, position, spheres, left, right, e_wall, g, law, v_ref, tc,
};
// clang-format on

enum class Law { newton, cluster, viscoelastic, tc };

/// One number of the parameters.
struct Slot {
  Field field;
  std::optional<std::size_t> element{};
};

/// A value for each sphere. A long vector is shared by all runs, and so has the type Stored.
template <class Real, class Stored = Real>
struct Series {
  std::optional<Real> all{};
  std::shared_ptr<const std::vector<Stored>> each{};
  std::vector<std::pair<std::size_t, Real>> elements{};

  [[nodiscard]] Real at(std::size_t index, const Real& otherwise) const {
    for (const auto& [element, value] : elements) {
      if (element == index) return value;
    }
    if (each) return Real((*each)[index]);
    return all ? *all : otherwise;
  }

  void set(std::optional<std::size_t> element, const Real& value) {
    if (!element) {
      all = value;
      return;
    }
    for (auto& [other, old] : elements) {
      if (other == *element) {
        old = value;
        return;
      }
    }
    elements.emplace_back(*element, value);
  }
};

template <class Real, class Stored = Real>
struct Parameters {
  std::size_t n = 4;
  Law law = Law::newton;
  Real e = Real(0.5);
  Real v0 = Real(1.0);
  Real g = Real(0.0);
  Real v_ref = Real(1.0);
  std::optional<Real> e_wall, left, right, tc, first_centre;
  Series<Real, Stored> mass, diameter, gap, velocity, position;

  [[nodiscard]] const Real& wall_restitution() const { return e_wall ? *e_wall : e; }
  [[nodiscard]] Real mass_of(std::size_t sphere) const { return mass.at(sphere, Real(1.0)); }
  [[nodiscard]] Real diameter_of(std::size_t sphere) const {
    return diameter.at(sphere, Real(1.0));
  }
  /// The distance between the centres of `sphere` and the next when they touch.
  [[nodiscard]] Real reach(std::size_t sphere) const {
    return (diameter_of(sphere) + diameter_of(sphere + 1)) * Real(0.5);
  }

  void set(const Slot& slot, const Real& value) {
    // clang-format off
    switch (slot.field) {
      case Field::e: e = value; break;
      case Field::v0: v0 = value; break;
      case Field::g: g = value; break;
      case Field::v_ref: v_ref = value; break;
      case Field::e_wall: e_wall = value; break;
      case Field::left: left = value; break;
      case Field::right: right = value; break;
      case Field::tc: tc = value; break;
      case Field::n: case Field::spheres: case Field::law: break;
      default:
        if (slot.field == Field::position && !slot.element) first_centre = value;
        else series(slot.field).set(slot.element, value);
    }
    // clang-format on
  }

  Series<Real, Stored>& series(Field field) {
    if (field == Field::mass) return mass;
    if (field == Field::diameter) return diameter;
    if (field == Field::gap) return gap;
    return field == Field::velocity ? velocity : position;
  }
};

/// The same parameters in every lane of a batch.
template <class Lanes>
Parameters<Lanes, double> broadcast(Parameters<double> from) {
  Parameters<Lanes, double> to;
  const auto copy = [&](Field field, const std::optional<double>& value) {
    if (value) to.set({field}, Lanes(*value));
  };
  to.n = from.n;
  to.law = from.law;
  copy(Field::e, from.e);
  copy(Field::v0, from.v0);
  copy(Field::g, from.g);
  copy(Field::e_wall, from.e_wall);
  copy(Field::left, from.left);
  copy(Field::right, from.right);
  copy(Field::position, from.first_centre);
  for (const Field field :
       {Field::mass, Field::diameter, Field::gap, Field::velocity, Field::position}) {
    const Series<double>& series = from.series(field);
    copy(field, series.all);
    to.series(field).each = series.each;
    for (const auto& [element, value] : series.elements) to.set({field, element}, Lanes(value));
  }
  return to;
}

template <class Real>
struct Sphere {
  Real x;
  Real v;
  Real mass;
  Real gap_before;  ///< Negative if it overlaps the sphere before. Zero for the first.
};

/// Calls visit(index, Sphere) for the spheres at the start, from left to right.
template <class Real, class Stored, class Visit>
void for_each_sphere(const Parameters<Real, Stored>& p, const Visit& visit) {
  const Real zero(0.0);
  const bool by_centres = p.position.each || !p.position.elements.empty();
  Real spaced = p.first_centre ? *p.first_centre : zero;
  Real x = p.position.at(0, spaced);
  visit(std::size_t{0}, Sphere<Real>{x, p.velocity.at(0, p.v0), p.mass_of(0), zero});
  for (std::size_t i = 1; i < p.n; ++i) {
    const Real reach = p.reach(i - 1);
    const Real previous = x;
    Real gap = p.gap.at(i - 1, Real(1.0));
    spaced = spaced + (reach + gap);
    x = p.position.at(i, spaced);
    if (by_centres) {
      // Centres written in decimals, or by a run in doubles, touch only to rounding.
      const Real size = abs(x) + abs(previous) + reach;
      gap = (x - previous) - reach;
      const auto touching = gap >= size * Real(-0x1p-50) && gap <= size * epsilon<Real>();
      gap = select(touching, zero, gap);
    }
    visit(i, Sphere<Real>{x, p.velocity.at(i, zero), p.mass_of(i), gap});
  }
}

/// The number in `slot`, if there is exactly one.
template <class Real>
std::optional<Real> value_of(Parameters<Real> p, const Slot& slot) {
  // clang-format off
  switch (slot.field) {
    case Field::n: return Real(static_cast<double>(p.n));
    case Field::e: return p.e;
    case Field::v0: return p.v0;
    case Field::g: return p.g;
    case Field::v_ref: return p.v_ref;
    case Field::e_wall: return p.wall_restitution();
    case Field::left: return p.left;
    case Field::right: return p.right;
    case Field::tc: return p.tc;
    case Field::spheres: case Field::law: return std::nullopt;
    default: break;
  }
  // clang-format on
  const Series<Real>& series = p.series(slot.field);
  const std::size_t wanted = slot.element.value_or(0);
  const bool uniform = !series.each && series.elements.empty() && slot.field != Field::velocity;
  if (!slot.element && !uniform) return std::nullopt;
  std::optional<Real> value;
  for_each_sphere(p, [&](std::size_t i, const Sphere<Real>& sphere) {
    if (i != wanted + (slot.field == Field::gap ? 1 : 0)) return;
    value = slot.field == Field::gap        ? sphere.gap_before
            : slot.field == Field::position ? sphere.x
            : slot.field == Field::velocity ? sphere.v
                                            : series.at(i, Real(1.0));
  });
  return value;
}

/// When a run stops.
template <class Real>
struct Limits {
  std::optional<Real> until{};
  std::optional<std::uint64_t> max_events{};
};

}  // namespace carom::chain
