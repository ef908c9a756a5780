#pragma once

#include <map>

#include <boost/smart_ptr/make_local_shared.hpp>

#include "models/hybrid/regime/part_code.hpp"
#include "models/hybrid/state/workspace.hpp"

namespace carom::hybrid {

/// The interpreters of one part's tapes, each made when it is first needed. The runs of a thread
/// share them, so they hold nothing that lasts while another run has its turn.
template <class Real>
class Interpreters {
 public:
  using Jets = Taylor<Real, Noisy<Real>>;

  struct OfRegime {
    OfRegime(std::shared_ptr<const Regime> compiled, std::size_t order)
        : regime(std::move(compiled)), work(*regime, order), shown(regime->shown_tape, 0) {}
    [[nodiscard]] std::size_t size() const { return regime->size(); }

    std::shared_ptr<const Regime> regime;
    Workspace<Real> work;
    std::optional<Jets> jets;
    Taylor<Real> shown;
  };

  using Shared = boost::local_shared_ptr<OfRegime>;  // Its count needs no atomics.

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
      : code(compiled), order(series_order), appointment_times(code.appointment_times, 0) {}

  const Shared& of(const RegimeKey& key) {
    return regimes_.find_or_make(
        key, [&] { return boost::make_local_shared<OfRegime>(code.regime(key), order); });
  }

  OfEvent& of(const PartCode::ProgramKey& key) {
    const auto found = events_.find(key);
    return found != events_.end() ? found->second
                                  : events_.try_emplace(key, code.program(key)).first->second;
  }

  Taylor<Real>& masses(std::size_t mode) {
    return masses_.try_emplace(mode, code.part.modes[mode].inertia.tape, 0).first->second;
  }

  const PartCode& code;
  const std::size_t order;
  Taylor<Real> appointment_times;

 private:
  RegimeCache<Shared> regimes_;
  std::map<PartCode::ProgramKey, OfEvent> events_;
  std::map<std::size_t, Taylor<Real>> masses_;
};

}  // namespace carom::hybrid
