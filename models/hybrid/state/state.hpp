// What steps and simple instants read and change. A run has one of numbers, and a set of lanes has
// one of batches, so that a run can move between the two at any stage.
#pragma once

#include <tuple>
#include <vector>

#include "kernel/numeric/lanes.hpp"
#include "kernel/numeric/tolerances.hpp"
#include "kernel/schedule/time.hpp"
#include "models/hybrid/regime/regime.hpp"

namespace carom::hybrid {

/// Where a part stands. These are numbers, since each lane has its own.
namespace stage {
inline constexpr double stepping = 0;  ///< Between two steps, with no instant.
inline constexpr double settled = 1;   ///< An instant is over.
inline constexpr double arrived = 2;   ///< At an instant, which may be simple.
inline constexpr double in_doubt = 3;  ///< At an instant that is not.
inline constexpr double fired = 4;     ///< A simple event has reset the state.
inline constexpr double acted = 5;     ///< And has had its row and its goto. A run starts here too.
}  // namespace stage

inline constexpr double no_guard = -1;

template <class Number>
struct Step {
  Number length = Number(0.0);
  MaskOf<Number> reaches_limit{};
  Number trigger = Number(no_guard);  ///< The guard whose root ends it.
  MaskOf<Number> in_doubt{};          ///< Whether every guard must be judged with care at its end.
};

/// Sets `target` to `value` in the chosen lanes.
template <class Mask, class Number>
void assign(const Mask& lanes, Number& target, const Number& value) {
  target = select(lanes, value, target);
}

template <class Mask, class Number>
void assign(const Mask& lanes, Time<Number>& target, const Time<Number>& value) {
  target = {select(lanes, value.value(), target.value()),
            select(lanes, value.remainder(), target.remainder())};
}

/// Of an event or a contact.
template <class Number>
struct EventHistory {
  Number count = Number(0.0);
  Number last = Number(-infinity);  ///< The elapsed time of its last firing.
  Number crowded = Number(0.0);     ///< 1 if the one before was just then.
  /// The guard's value at the last impact, which stands for zero while the body stays that near. So
  /// no bounce is too low to get back above the floor.
  Number offset = Number(0.0);
  // Of a contact's last impact.
  Number approach = Number(missing);
  Number restitution = Number(1.0);

  static auto fields(auto& self) {
    return std::tie(self.count, self.last, self.crowded, self.offset, self.approach,
                    self.restitution);
  }
};

/// The schedule of an `every` event. Its period is `digits` / `scale`, as a decimal if it is one,
/// so that 3 * 0.1 is 0.3.
template <class Number>
struct Periodic {
  [[nodiscard]] Time<Number> due(const Number& start) const {
    const Number product = digits * count;
    return Time<Number>(start) +
           select(product < 0x1p53, Number(product / scale), Number(count * (digits / scale)));
  }

  Number count = Number(1.0);  ///< Of the periods until it next fires.
  Number digits = Number(missing);
  Number scale = Number(1.0);

  static auto fields(auto& self) { return std::tie(self.count, self.digits, self.scale); }
};

template <class Number>
struct State {
  using Mask = MaskOf<Number>;

  [[nodiscard]] Number elapsed() const { return clock - Time<Number>(start_time); }
  /// How far apart two times may be and still be one instant.
  [[nodiscard]] Number rounding() const {
    return epsilon<Number>() * tolerance::instant * elapsed();
  }
  /// The same for a time that is given as a number, such as the end.
  [[nodiscard]] Number slack() const {
    return epsilon<Number>() * tolerance::instant * larger(Number(abs(x[0])), elapsed());
  }
  /// A flight that is shorter counts as none.
  [[nodiscard]] Number shortest_flight() const {
    return larger(Number(epsilon<Number>() * elapsed()), coarseness);
  }
  [[nodiscard]] Mask at_end() const { return end - clock <= 0.0; }

  void set_clock(const Time<Number>& time) {
    clock = time;
    x[0] = time.value();
    error[0] = error_of(time);
  }

  static Number error_of(const Time<Number>& time) {
    return abs(time.remainder()) + abs(time.value()) * epsilon<Number>() * 0.5;
  }

  /// How far forces that cancel may move a variable in that time. Needs dead zones.
  [[nodiscard]] Number noise_of_flow(const Regime& regime, std::size_t flow,
                                     const Number& time) const {
    const std::size_t source = regime.rate_flows[flow];
    const Number own = dead_zones[flow] * time;
    return source == Regime::none ? own : larger(own, Number(dead_zones[source] * time * time));
  }

  [[nodiscard]] Time<Number> end_of(const Step<Number>& step) const {
    Time<Number> time = clock + step.length;
    assign(step.reaches_limit, time, limit);
    return time;
  }

  /// After the variables have been moved.
  void arrive(const Mask& lanes, const Step<Number>& step, Time<Number> time) {
    assign(!lanes, time, clock);
    set_clock(time);
    const Number next = select(step.trigger >= 0.0 || step.reaches_limit, Number(stage::arrived),
                               Number(stage::stepping));
    assign(lanes, stage, select(step.in_doubt, Number(stage::in_doubt), next));
    assign(lanes, trigger, step.trigger);
    assign(lanes, last_step, step.length);

    assign(lanes, steps, Number(steps + 1.0));
  }

  [[nodiscard]] Mask fired_lately(std::size_t event) const {
    const Number now = elapsed();
    return now - histories[event].last <=
           multiply_add(now, Number(tolerance::crowded), Number(coarseness * tolerance::near_tie));
  }

  void count_firing(const Mask& lanes, std::size_t event) {
    EventHistory<Number>& history = histories[event];
    assign(lanes, history.count, Number(history.count + 1.0));
    assign(lanes, history.crowded, select(fired_lately(event), Number(1.0), Number(0.0)));
    assign(lanes, history.last, elapsed());
  }

  void count_row(const Mask& lanes) {
    assign(lanes, rows, Number(rows + 1.0));
    assign(lanes, steps_at_row, steps);
  }

  [[nodiscard]] Number offset_of(const Guard& guard) const {
    return guard.kind == Guard::event ? histories[guard.owner].offset : Number(0.0);
  }
  /// The same, unless the guard's `value` is well clear of it.
  [[nodiscard]] Number offset_near(const Guard& guard, const Number& value) const {
    const Number offset = offset_of(guard);
    return select(abs(value) > abs(offset) * 4.0, Number(0.0), offset);
  }

  std::vector<Number> x;        ///< The variables.
  std::vector<Number> error;    ///< Of each, from the last step or reset.
  std::vector<Number> largest;  ///< The size that each moving one has had.
  std::vector<Number> before;   ///< The first of x before a simple event, if events are recorded.
  std::vector<Number> peaks;
  std::vector<EventHistory<Number>> histories;
  std::vector<Periodic<Number>> periodic;

  // These belong to the regime.
  std::vector<Number> levels;  ///< Of the latches.
  /// By guard: the side that it is on, and how many of its first coefficients are known to be zero.
  /// In the stage `acted`, side 0 is that of an event which has just become live.
  std::vector<Number> sides, known_roots;
  /// By flow, while anything is held: a rate up to this is what rounding leaves of forces that
  /// cancel. Taken as it is, it would move a body at rest over a long step.
  std::vector<Number> dead_zones;

  Time<Number> clock, last_instant;
  /// The next `at` event or the end, and the same or the next `every` event. All may be infinite.
  Time<Number> end, appointment, limit;
  Number start_time{0.0}, span{0.0};
  Number next_unit{0.0}, last_step{0.0};
  Number longest_step{0.0};  ///< Leaving out those in which a body has only waited at rest.
  /// While events pile up too slowly to follow them: flights shorter than this count as none.
  Number coarseness{0.0};
  Number stage{0.0}, trigger{0.0};
  /// The guard that counts as zero in a simple instant while its size is unchanged: its event, or
  /// -2 less its latch.
  Number pinned{0.0}, pinned_size{0.0};
  Number next_review{0.0};  ///< The step at which the run next looks at its progress.
  Number steps{0.0}, evaluations{0.0}, rows{0.0}, steps_at_row{0.0};

  /// The one list of them, by which a run moves into a lane and out of it. Of `x` and `error`,
  /// lanes take only what their regime uses.
  static auto fields(auto& s) {
    return std::tie(s.largest, s.before, s.peaks, s.histories, s.periodic, s.levels, s.sides,
                    s.known_roots, s.dead_zones, s.clock, s.last_instant, s.end, s.appointment,
                    s.limit, s.start_time, s.span, s.next_unit, s.last_step, s.longest_step,
                    s.coarseness, s.stage, s.trigger, s.pinned, s.pinned_size, s.next_review,
                    s.steps, s.evaluations, s.rows, s.steps_at_row);
  }
};

}  // namespace carom::hybrid
