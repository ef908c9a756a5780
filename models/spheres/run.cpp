#include "models/spheres/run.hpp"

#include "kernel/schedule/simulator.hpp"
#include "models/spheres/engine/epoch.hpp"
#include "models/spheres/measure/tally.hpp"
#include "models/spheres/record/recording.hpp"

namespace carom::spheres {
namespace {

class Run {
 public:
  Run(State& state, const RunContext& context) : state_(state), context_(context) {}

  std::vector<double> outputs() {
    const RunOptions& options = context_.options;
    const bool goes_on = !state_.origins.empty();
    if (!goes_on) warm_up();
    std::unique_ptr<Gas> gas = make_gas(state_, options.simd, context_.control);
    std::optional<Recording> recording;
    if (context_.records != nullptr)
      recording.emplace(state_, context_.settings, options, context_.record_dim, *context_.records,
                        state_.resumed_at);

    const double most = options.max_events ? static_cast<double>(*options.max_events) : infinity;
    const bool limited =
        go(*gas, options.until.value_or(infinity), most, recording ? &*recording : nullptr);
    gas.reset();
    Moment end{(state_.epoch.start + state_.epoch.now).value(), state_.epoch.now};
    if (!limited && options.until)
      end = {*options.until,
             std::max(state_.epoch.now, Time<>(*options.until) - state_.epoch.start)};
    if (recording) recording->finish(end);
    remark_on_thermostat();

    const Snapshot::Measures last = Snapshot(state_, end.in_epoch).measures();
    const Tally tally = tally_at(state_, end.in_epoch);
    const Averages mean = averages(state_, tally.past + tally.recent,
                                   tally.collisions - tally.wall_collisions, end.t);
    return {static_cast<double>(limited ? Status::limit : Status::done),
            end.t,
            tally.collisions,
            last.temperature,
            last.energy,
            mean.pressure,
            mean.z,
            mean.z_error,
            mean.collision_rate,
            last.msd,
            last.height,
            tally.wall_collisions,
            tally.pile_ups};
  }

 private:
  // A floor that moves must be where it is at t = 0, so the warm-up ends with a whole period.
  void warm_up() {
    const double collisions =
        std::ceil(context_.settings.number("warmup", 0) * static_cast<double>(state_.size()) / 2);
    start_clock(state_);
    if (collisions == 0) return;
    const std::unique_ptr<Gas> gas = make_gas(state_, context_.options.simd, context_.control);
    try {
      go(*gas, infinity, collisions, nullptr);
      if (state_.physics.floor_moves()) {
        const double wait =
            (1 - state_.floor().phase_at(state_.epoch.now)) / state_.physics.floor_frequency;
        const Time<> end = state_.epoch.start + state_.epoch.now + wait;
        while (gas->run(end - state_.epoch.start, infinity)) {
        }
        state_.epoch.now = end - state_.epoch.start;
      }
    } catch (const RunFailure& failure) {
      throw RunFailure(missing, std::string("in the warm-up, ") + failure.what());
    }
    for (BodyDetails& detail : state_.details) detail.image = {};
    start_clock(state_);
  }

  // Its rate has a unit, and the default may not suit those of the user.
  void remark_on_thermostat() const {
    const auto n = static_cast<double>(state_.size());
    if (state_.physics.has_thermostat() && state_.thermostat.kicks < 2 &&
        state_.tally.collisions > n)
      context_.control.say(
          "the thermostat never acted: thermostat_rate is the kicks for each body and unit of "
          "time");
  }

  /// Returns whether the count of collisions ended it.
  bool go(Gas& gas, double until, double most, Recording* recording) {
    constexpr double between_reports = 1 << 16;
    const Tally& tally = state_.tally;
    const auto limit = [&] {
      return until == infinity ? until : within_rounding_of(until) - state_.epoch.start;
    };
    while (tally.collisions < most) {
      const double pause = std::min(most, tally.collisions + between_reports);
      if (recording == nullptr && !gas.run(limit(), pause)) return false;
      while (recording != nullptr && tally.collisions < pause) {
        const std::optional<Gas::Next> next = gas.peek(limit());
        if (!next) return false;
        recording->before(*next);
        gas.fire(*next);
        recording->after(*next);
      }
      context_.control.events = static_cast<std::uint64_t>(tally.collisions);
      context_.control.fraction = std::max(tally.collisions / most,
                                           (state_.epoch.start + state_.epoch.now).value() / until);
    }
    return true;
  }

  State& state_;
  const RunContext& context_;
};

}  // namespace

std::vector<double> run_spheres(State& state, const RunContext& context) {
  return Run(state, context).outputs();
}

}  // namespace carom::spheres
