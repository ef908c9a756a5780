// Ends a run that would never reach its end time or its count.
#pragma once

#include <utility>

#include <fmt/format.h>

#include "models/model.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

/// Its checks throw RunFailure.
class Watchdog {
 public:
  explicit Watchdog(const State& state)
      : state_(state), bodies_(static_cast<double>(state.size())) {}

  /// After so many more `looks` at the calendar, the last of them at t.
  void check_progress(double looks, double t, bool has_end_time) {
    const double collisions = state_.tally.collisions;
    idle_looks_ = std::exchange(collisions_, collisions) != collisions ? 0 : idle_looks_ + looks;
    if (t == std::exchange(time_, t) && idle_looks_ > 32 * bodies_)
      fail(t, "the clock is too late to tell one flight from the next");
    // In open space it takes some hundreds of renewals for a body to leave for good.
    if (!has_end_time && idle_looks_ > 2e6 + 3200 * bodies_) {
      fail(t, fmt::format("the bodies fly on and on without meeting, after {} collisions; only "
                          "--until ends such a run",
                          collisions));
    }
  }

  /// At the start of an epoch, with the one that has `ended`.
  void check_epoch(const Epoch& ended) {
    const double speed = state_.epoch.speed;
    if (is_jammed(ended) || !(speed < 1e100))
      fail(0, "the bodies are jammed: they collide without end, and have no room to move");
    if (speed < 1e-130 && speed > 0)
      fail(0, "the gas has cooled to speeds of under 1e-130, where numbers end");
  }

 private:
  bool is_jammed(const Epoch& ended) {
    const double speed = state_.epoch.speed;
    const double radii_flown = ended.now * speed / state_.bodies[0].radius;
    const bool still = radii_flown < 1e-9 && speed > 0;
    // Bodies that the floor crushes against the ceiling get ever faster in ever smaller gaps.
    const bool squeezed = state_.physics.floor_moves() && radii_flown < state_.physics.pile_gap / 5;
    if (!still && !squeezed) {
      stalled_events_ = 0;
      speed_before_stall_ = speed;
    }
    stalled_events_ += ended.events;
    return stalled_events_ > 5e6 + 1000 * bodies_ && (still || speed > 2 * speed_before_stall_);
  }

  [[noreturn]] void fail(double t, const std::string& cause) const {
    throw RunFailure((state_.epoch.start + t).value(), cause);
  }

  const State& state_;
  double bodies_;
  double time_ = missing;
  double collisions_ = 0;
  double idle_looks_ = 0;  // Since the last collision.
  double stalled_events_ = 0;
  double speed_before_stall_ = 0;
};

}  // namespace carom::spheres
