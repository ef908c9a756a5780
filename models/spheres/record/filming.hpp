#pragma once

#include "models/spheres/engine/gas.hpp"
#include "models/spheres/measure/snapshot.hpp"

namespace carom::spheres {

/// Shows a run of disks to a camera. It only reads the state.
class Filming {
 public:
  static constexpr std::size_t most_disks = 20'000;

  Filming(const State& state, Camera& camera, double start);

  /// The frames up to the next event or the end, which is at t and at `epoch_time`.
  void approach(double t, double epoch_time, bool is_end);
  void add_event(double t, const Gas::Next& event);

 private:
  void take(double epoch_time);

  const State& state_;
  Camera& camera_;
  std::vector<double> frame_;
};

}  // namespace carom::spheres
