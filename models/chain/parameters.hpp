// The parameters of one chain as numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernel/laws/restitution.hpp"
#include "kernel/numeric/scalar.hpp"

namespace carom::chain {

/// In the order of the model's parameter list.
// clang-format off
enum class Field {
  n, e, v0, mass, diameter, gap, velocity, position, spheres, left, right, e_wall, g, law, v_ref, tc,
  boundary, length, floor_amplitude, floor_frequency, left_temperature, right_temperature, replica,
  budget,
};
// clang-format on

inline bool is_series(Field field) { return field >= Field::mass && field <= Field::position; }

enum class Law { newton, cluster, viscoelastic, tc };

/// `scale` is v_ref or tc, for the law that has it.
template <class Number>
Number restitution_by(Law law, const Number& e, const Number& scale,
                      const Approach<Number>& approach) {
  if (law == Law::viscoelastic) return ViscoelasticLaw<Number>{e, scale}(approach);
  return law == Law::tc ? ContactTimeLaw<Number>{e, scale}(approach) : e;
}

/// The power of the speed in the law.
inline double softening_of(Law law) { return law == Law::viscoelastic ? 0.2 : 0; }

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
  Real budget = Real(220'000.0);
  std::optional<Real> e_wall, left, right, tc, first_centre, length;
  std::optional<Real> floor_amplitude, floor_frequency, left_temperature, right_temperature;
  Series<Real, Stored> mass, diameter, gap, velocity, position;
  bool ring = false;
  bool long_velocities = false;  ///< Typed so that two may differ, yet round to one number.
  unsigned digits = 0;           ///< Of --digits.
  std::uint64_t seed = 0;
  std::uint64_t replica = 0;

  [[nodiscard]] bool is_closed() const { return ring || (left && right); }
  [[nodiscard]] bool is_heated() const { return left_temperature || right_temperature; }
  [[nodiscard]] bool is_shaken() const {
    return floor_amplitude && *floor_amplitude > 0 && *floor_frequency > 0;
  }
  [[nodiscard]] Real velocity_of(std::size_t sphere) const {
    return velocity.at(sphere, sphere == 0 ? v0 : Real(0.0));
  }
  [[nodiscard]] const Real& wall_restitution() const { return e_wall ? *e_wall : e; }
  [[nodiscard]] Real mass_of(std::size_t sphere) const { return mass.at(sphere, Real(1.0)); }
  [[nodiscard]] Real diameter_of(std::size_t sphere) const {
    return diameter.at(sphere, Real(1.0));
  }
  /// The distance between the centres of `sphere` and the next when they touch.
  [[nodiscard]] Real reach(std::size_t sphere) const {
    return (diameter_of(sphere) + diameter_of(sphere + 1 < n ? sphere + 1 : 0)) * Real(0.5);
  }

  void set(const Slot& slot, const Real& value) {
    if (Real* number = always_given(slot.field)) {
      *number = value;
    } else if (std::optional<Real>* other = optional(slot.field); other && !slot.element) {
      *other = value;
    } else if (is_series(slot.field)) {
      series(slot.field).set(slot.element, value);
    }
  }

  Real* always_given(Field field) {
    // clang-format off
    switch (field) {
      case Field::e: return &e;
      case Field::v0: return &v0;
      case Field::g: return &g;
      case Field::v_ref: return &v_ref;
      case Field::budget: return &budget;
      default: return nullptr;
    }
    // clang-format on
  }

  std::optional<Real>* optional(Field field) {
    // clang-format off
    switch (field) {
      case Field::e_wall: return &e_wall;
      case Field::left: return &left;
      case Field::right: return &right;
      case Field::tc: return &tc;
      case Field::position: return &first_centre;
      case Field::length: return &length;
      case Field::floor_amplitude: return &floor_amplitude;
      case Field::floor_frequency: return &floor_frequency;
      case Field::left_temperature: return &left_temperature;
      case Field::right_temperature: return &right_temperature;
      default: return nullptr;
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
  to.n = from.n;
  to.law = from.law;
  to.ring = from.ring;
  to.long_velocities = from.long_velocities;
  for (int i = 0; i <= static_cast<int>(Field::budget); ++i) {
    const auto field = static_cast<Field>(i);
    if (const double* number = from.always_given(field)) to.set({field}, Lanes(*number));
    if (const std::optional<double>* number = from.optional(field); number && *number)
      to.set({field}, Lanes(**number));
    if (!is_series(field)) continue;
    const Series<double>& series = from.series(field);
    if (series.all) to.set({field}, Lanes(*series.all));
    to.series(field).each = series.each;
    for (const auto& [element, value] : series.elements) to.set({field, element}, Lanes(value));
  }
  return to;
}

/// When a run stops.
template <class Real>
struct Limits {
  std::optional<Real> until{};
  std::optional<std::uint64_t> max_events{};
  /// If `until` is itself a rounded number, such as 1/3, the part of it by which an event may be
  /// late.
  double lateness = 0;

  [[nodiscard]] double most_events() const {
    return max_events ? static_cast<double>(*max_events) : std::numeric_limits<double>::infinity();
  }
};

}  // namespace carom::chain
