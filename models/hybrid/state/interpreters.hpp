#pragma once

#include <map>

#include "models/hybrid/state/workspace.hpp"

namespace carom::hybrid {

/// The interpreters of one part's tapes, each made when it is first needed. The runs of a thread
/// share them, so they hold nothing that lasts while another run has its turn.
template <class Real>
class Interpreters {
 public:
  using Jets = Taylor<Real, Noisy<Real>>;

  struct OfRegime {
    OfRegime(const Regime& regime, std::size_t order)
        : work(regime, order), shown(regime.shown_tape, 0) {}
    Workspace<Real> work;
    std::optional<Jets> jets;
    Taylor<Real> shown;
  };

  struct OfEvent {
    explicit OfEvent(const EventProgram& compiled)
        : program(compiled),
          values(compiled.tape, 0),
          levels(compiled.switches.size(), Real(0.0)) {}
    const EventProgram& program;
    Jets values;
    std::vector<Real> levels;
  };

  Interpreters(const PartCode& compiled, std::size_t series_order)
      : code(compiled), order(series_order) {}

  OfRegime& of(const RegimeKey& key) {
    const auto found = regimes_.find(key);
    return found != regimes_.end()
               ? found->second
               : regimes_.try_emplace(key, code.regime(key), order).first->second;
  }

  OfEvent& of(std::size_t mode, std::size_t event) {
    const auto found = events_.find({mode, event});
    return found != events_.end()
               ? found->second
               : events_.try_emplace({mode, event}, code.program(mode, event)).first->second;
  }

  Taylor<Real>& masses(std::size_t mode) {
    return masses_.try_emplace(mode, code.part.modes[mode].inertia.tape, 0).first->second;
  }

  const PartCode& code;
  const std::size_t order;

 private:
  std::map<RegimeKey, OfRegime> regimes_;
  std::map<std::pair<std::size_t, std::size_t>, OfEvent> events_;
  std::map<std::size_t, Taylor<Real>> masses_;
};

}  // namespace carom::hybrid
