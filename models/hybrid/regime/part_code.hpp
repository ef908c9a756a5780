#pragma once

#include <mutex>

#include "models/hybrid/regime/regime.hpp"
#include "models/hybrid/regime/regime_cache.hpp"

namespace carom::hybrid {

/// Compiles each regime and event program when a run first needs it. Safe on any thread.
class PartCode {
 public:
  /// The mode, the event, and the surface that stands for its guard.
  using ProgramKey = std::tuple<std::size_t, std::size_t, Surface>;

  PartCode(const Part& source, FastPath fast_path);

  std::shared_ptr<const Regime> regime(const RegimeKey& key) const;
  const EventProgram& program(const ProgramKey& key) const;

  const Part& part;
  /// The `at` events whose times are known at the start. They wait in one sorted list, and no
  /// regime has them.
  std::vector<std::pair<std::size_t, Slot>> appointments;
  Tape appointment_times;
  std::vector<bool> is_appointment;  ///< By event.
  bool has_fast_path, has_timers = false, reads_forces = false;

 private:
  mutable std::mutex mutex_;
  mutable RegimeCache<std::shared_ptr<const Regime>> regimes_;
  mutable std::map<ProgramKey, EventProgram> programs_;
};

}  // namespace carom::hybrid
