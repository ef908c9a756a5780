// The start that a chain's parameters describe.
#pragma once

#include <type_traits>

#include "models/chain/parameters.hpp"
#include "models/chain/rounding.hpp"

namespace carom::chain {

template <class Real>
struct Sphere {
  Real x;
  Real v;
  Real mass;
  Real gap_before;  ///< Negative if it overlaps the sphere before. Zero for the first.
};

/// A gap and its rate, each with the size of the numbers that were rounded to give it.
template <class Real>
struct StartingGap {
  Real gap, rate;
  Real gap_scale, rate_scale;

  /// The errors of gap j, if each number is disturbed by that part of itself.
  template <class Error>
  [[nodiscard]] Error gap_error(std::size_t j, const Error& disturbance) const {
    return Error(gap_scale) * disturbance * Error(disturbance_weight(2 * j));
  }
  template <class Error>
  [[nodiscard]] Error rate_error(std::size_t j, const Error& disturbance) const {
    return Error(rate_scale) * disturbance * Error(disturbance_weight(2 * j + 1));
  }
};

/// The gap between two centres, and the scale of its rounding. Centres written in decimals, or by a
/// run in doubles, touch only to rounding.
template <class Real>
std::pair<Real, Real> gap_between(const Real& left, const Real& right, const Real& reach,
                                  unsigned digits) {
  const Real zero(0.0);
  const auto measure = [](const auto& a, const auto& b, const auto& apart) {
    using Number = std::decay_t<decltype(a)>;
    const Number size = abs(b) + abs(a) + apart;
    const Number gap = (b - a) - apart;
    return std::tuple{gap, size, gap >= size * Number(-0x1p-50) && gap <= size * epsilon<Number>()};
  };
  auto [gap, size, touching] = measure(left, right, reach);
  if constexpr (requires { left.str(0); }) {
    // A rerun must take for touching what the run in doubles did.
    const auto rounded = [](const Real& value) { return static_cast<double>(value); };
    if (digits == 0)
      touching |= std::get<2>(measure(rounded(left), rounded(right), rounded(reach)));
  }
  return {select(touching, zero, gap), select(touching, zero, size)};
}

/// Calls visit(index, Sphere) for the spheres at the start, from left to right, and
/// visit_gap(j, StartingGap) for each gap j. That lies after sphere j, counted from 1.
template <class Real, class Stored, class Visit, class VisitGap>
void for_each_sphere(const Parameters<Real, Stored>& p, const Visit& visit,
                     const VisitGap& visit_gap) {
  const Real zero(0.0);
  const auto offer_gap = [&](std::size_t j, const std::pair<Real, Real>& gap, const Real& before,
                             const Real& after) {
    const Real rate = after - before;
    Real scale = abs(before) + abs(after);
    if (!p.long_velocities) scale = select(rate == zero, zero, scale);
    visit_gap(j, StartingGap<Real>{gap.first, rate, gap.second, scale});
  };
  const bool by_centres = p.position.each || !p.position.elements.empty();
  const bool spread = p.length && !p.gap.all && !p.gap.each && !by_centres;
  std::pair<Real, Real> usual{Real(1.0), Real(1.0)};
  if (spread) {
    Real filled = zero;
    for (std::size_t i = 0; i < p.n; ++i) filled = filled + p.diameter_of(i);
    const auto [room, scale] = gap_between(zero, *p.length, filled, p.digits);
    const Real count(static_cast<double>(p.n));
    usual = {room / count, scale / count};
  }
  const auto given_gap = [&](std::size_t i) {
    const Real gap = p.gap.at(i, usual.first);
    return std::pair{gap, select(gap == usual.first, usual.second, gap)};
  };

  Real spaced = p.first_centre ? *p.first_centre : zero;
  const Sphere<Real> first{p.position.at(0, spaced), p.velocity_of(0), p.mass_of(0), zero};
  Sphere<Real> sphere = first;
  if (p.left) offer_gap(0, {*p.left, *p.left}, zero, first.v);
  visit(std::size_t{0}, first);
  for (std::size_t i = 1; i < p.n; ++i) {
    const Real reach = p.reach(i - 1);
    std::pair<Real, Real> gap = given_gap(i - 1);
    spaced = spaced + (reach + gap.first);
    const Real x = p.position.at(i, spaced);
    if (by_centres) gap = gap_between(sphere.x, x, reach, p.digits);
    const Real v = p.velocity_of(i);
    offer_gap(i, gap, sphere.v, v);
    sphere = {x, v, p.mass_of(i), gap.first};
    visit(i, sphere);
  }
  if (p.right) offer_gap(p.n, {*p.right, *p.right}, sphere.v, zero);
  if (!p.ring) return;
  const bool remainder = p.length && !(spread && p.gap.elements.empty());
  offer_gap(p.n,
            remainder ? gap_between(sphere.x, Real(first.x + *p.length), p.reach(p.n - 1), p.digits)
                      : given_gap(p.n - 1),
            sphere.v, first.v);
}

template <class Real, class Stored, class Visit>
void for_each_sphere(const Parameters<Real, Stored>& p, const Visit& visit) {
  for_each_sphere(p, visit, [](std::size_t, const StartingGap<Real>&) {});
}

/// The circumference of a ring.
template <class Real>
Real length_of(const Parameters<Real>& p) {
  if (p.length) return *p.length;
  Real length(0.0);
  for_each_sphere(
      p, [&](std::size_t i, const Sphere<Real>&) { length += p.diameter_of(i); },
      [&](std::size_t, const StartingGap<Real>& gap) { length += gap.gap; });
  return length;
}

/// The number in `slot`, if there is exactly one.
template <class Real>
std::optional<Real> value_of(Parameters<Real> p, const Slot& slot) {
  if (slot.field == Field::n) return Real(static_cast<double>(p.n));
  if (slot.field == Field::replica) return Real(static_cast<double>(p.replica));
  if (slot.field == Field::e_wall) return p.wall_restitution();
  if (slot.field == Field::length && p.ring) return length_of(p);
  if (const Real* number = p.always_given(slot.field)) return *number;
  if (!is_series(slot.field))
    return p.optional(slot.field) ? *p.optional(slot.field) : std::nullopt;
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

}  // namespace carom::chain
