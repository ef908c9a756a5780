// All that a run of one part is, as one value. A copy goes on to the same bits.
#pragma once

#include <map>
#include <optional>

#include "kernel/schedule/pace.hpp"
#include "models/hybrid/state/state.hpp"

namespace carom::hybrid {

/// What the rules remember of an event.
template <class Real>
struct EventStatus {
  bool live = false;
  int side = 0;
  int approached_from = 1;
  bool on_surface = false;  ///< At the last verdict of this instant.
  bool just_fired = false;
  bool passes = false;      ///< Whether its last reset let the approach go on.
  bool has_rested = false;  ///< On its own guard, at any time.
  bool stands = false;      ///< Its crossings have piled up, and something else holds its guard.
  bool started_true = false;
  std::size_t firings = 0;           ///< In this cascade.
  std::optional<Real> fired_with{};  ///< The time or the period of its last firing.
  std::vector<Real> before_last{};
};

template <class Real>
struct ContactStatus {
  bool inside = false;  ///< It has passed the surface while the contact did not apply.
  bool resting = false, sticking = false;  ///< As the rows have it.
  std::optional<Real> gap_before{};
  Real slip_at_root = Real(0.0);  ///< What is left of a slip that the judge has found at zero.
  std::size_t turn = 0;           ///< Of its last impact, in the cascade.
  // The last verdict.
  bool touches = false, sunk = false, closed = false, pressed = false;
  std::optional<bool> stuck{};
};

/// These count, and start at zero.
struct Counters {
  std::size_t rounds = 0;   ///< Since the clock last moved by more than its rounding.
  std::size_t impacts = 0;  ///< Of contacts, in those rounds.
  std::size_t low_bounces = 0;
  std::size_t pile_ups = 0;  ///< Since the last review of the pace.
  double nested_work = 0;    ///< Steps and rounds among pile-ups within pile-ups.
  double crawl = 0;          ///< Steps in a row that have hardly moved the clock.
  std::size_t appointments_passed = 0;
  int creeps = 0, stalls = 0;  ///< Steps in a row across a branch point, and of no length.
  bool at_branch_point = false;
  bool follows_noise = false;  ///< While a state is nothing but the rounding of its rate.
};

template <class Real>
struct PartState : State<Real>, Counters {
  /// Whether lanes can go on from the State alone.
  [[nodiscard]] bool fits_a_lane() const {
    return creeps == 0 && stalls == 0 && !at_branch_point && !follows_noise &&
           this->coarseness == 0 && this->stage != stage::in_doubt;
  }

  RegimeKey key;
  std::vector<EventStatus<Real>> events;
  std::vector<std::size_t> cascade;                  ///< The events that have `firings`.
  std::vector<std::pair<Real, std::size_t>> agenda;  ///< The appointments, in order of time.
  std::optional<std::size_t> stopped_by;

  std::vector<ContactStatus<Real>> contacts;
  /// The last choice for each contact and face.
  std::map<std::pair<std::size_t, std::vector<Real>>, Grip> grips;
  std::vector<Real> first_pivots;  ///< Of the mass matrix.

  Pace pace;
  Time<Real> reviewed, coarse_until;
  /// How far past zero a guard may be at the root that ends a step, in multiples of its error.
  double overshoot = 0;
};

}  // namespace carom::hybrid
