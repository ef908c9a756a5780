// What a regime needs for a simple instant: one at which a single guard crosses zero at a clear
// speed.
#pragma once

#include <optional>

#include "models/hybrid/regime/event_program.hpp"

namespace carom::hybrid {

struct Regime;
class PartCode;

/// Instructions for some values that a step does not need, and those on which their errors depend
/// and the guards do not.
struct Routine {
  Tape::Code values, errors;
};

/// What has to be computed again after some inputs or the latches have changed.
struct Refresh {
  std::vector<Tape::Input> inputs;
  Tape::Code steady, moving;
  Tape::Code errors;  ///< Of those that the guards depend on.
};

struct FastCode {
  struct Speed {
    Slot slot = 0;
    Routine routine{};
    bool has_switches = false;
  };

  struct Action {
    Transition transition;
    Routine routine{};
    Tape::Code switches{};  ///< Its own, which must be clear of their kinks.
  };

  std::vector<Speed> speeds;                    ///< By guard.
  std::vector<std::optional<Action>> actions;   ///< By guard, for an event that can be simple.
  std::vector<std::optional<Action>> periodic;  ///< As in Part.
  Refresh after_switch, after_reset;
  bool has_timers = false;
};

/// Adds the formulas to the request, and gives the code with nodes in place of slots. There is none
/// if the regime has no simple instants. `regime.guards` must have nodes too. `rates` are those of
/// the named states.
std::optional<FastCode> draft_fast_code(const PartCode& source, std::size_t mode,
                                        const Regime& regime, const std::vector<Node>& rates,
                                        Graph& graph, Tape::Request& request);

/// Once the regime has its tape.
void complete_fast_code(FastCode& code, const Regime& regime);

}  // namespace carom::hybrid
