// All that happens at one instant, by the event rules of docs/events.md.
#pragma once

#include <fmt/ranges.h>

#include "models/hybrid/engine/holds.hpp"
#include "models/hybrid/engine/timer.hpp"
#include "models/hybrid/mechanism/checks.hpp"
#include "models/hybrid/mechanism/contacts.hpp"

namespace carom::hybrid {

template <class Real>
class Instant final : private ContactLog {
 public:
  /// Told of each row, with the variables before it. It may throw to end the run.
  using Listener =
      std::function<void(std::size_t event, Happening, const std::vector<Real>& before)>;

  Instant(State<Real>& state, bool classical, Listener listener)
      : checks(state),
        state_(state),
        classical_(classical),
        listener_(std::move(listener)),
        judge_(state),
        holds_(state, judge_,
               [this](const Hold& hold, bool far_side) { on_release(hold, far_side); }),
        contacts_(state, judge_, holds_, *this, classical) {}

  /// Throws InputError.
  void start() {
    checks.start();
    contacts_.start();
    events_.assign(state_.part.events.size(), {});
    stopped_by_.reset();
    burst_ = crowd_ = 0;
    crowd_time_ = state_.clock;
  }

  [[nodiscard]] const std::optional<std::size_t>& stopped_by() const { return stopped_by_; }

  /// Does what lanes cannot for the event of a plain instant: its goto, its stop and its row.
  void conclude_plain_event() {
    const std::size_t event = index_from(state_.pinned);
    state_.stage = stage::acted;
    if (rule(event).go_to && *rule(event).go_to != state_.key.mode) go_to(*rule(event).go_to);
    if (rule(event).stop) stopped_by_ = event;
    listener_(event, Happening::fires, state_.before);
  }

  /// Takes the state from any stage of an instant to `settled`. `scale` is a time over which the
  /// series are good.
  void resolve(const Real& scale) {
    const Real rounding =
        state_.limit - state_.clock <= state_.slack() ? state_.slack() : state_.rounding();
    state_.touch_steady();
    recall(rounding);
    if (state_.stage == stage::acted) {
      take_over(scale, rounding);
    } else {
      arrive(scale, rounding);
    }
    while (!stopped_by_) {
      holds_.settle(contacts_);
      checks.check_continuous(judge_);
      if (++burst_ > longest_burst) fail_endless();
      if (!contacts_.impact_is_due() && take_up_rest()) continue;
      find_due();
      if (due_.empty() && !contacts_.strike() && !contacts_.report()) break;
      for (const Due& due : due_) act(due);
    }
    if (!stopped_by_) prepare_step();
  }

  MechanismChecks<Real> checks;

 private:
  static constexpr std::size_t longest_burst = 20'000;

  struct Status {
    bool live = false;
    int side = 0;
    int approached_from = 1;
    bool on_surface = false;  // At the last verdict of this instant.
    bool just_fired = false;
    std::size_t firings = 0;  // In this burst.

    Timer<Real> timer{};
    std::vector<Real> before_last{};
  };

  struct Due {
    std::size_t event;
    Motion motion{};
  };

  [[nodiscard]] const std::vector<Guard>& guards() const { return state_.regime().guards; }
  [[nodiscard]] const EventRule& rule(std::size_t event) const { return state_.part.events[event]; }

  [[nodiscard]] bool is_crowded(std::size_t event) const {
    return state_.tallies[event].crowded != 0;
  }
  [[nodiscard]] bool has_piled_up(std::size_t event) const {
    return state_.tallies[event].count == infinity;
  }

  // Plain instants may have passed since the last of these.
  void recall(const Real& rounding) {
    const bool half_done = state_.stage == stage::acted;
    if (half_done || state_.clock - state_.last_instant > rounding / 16) burst_ = 0;
    state_.last_instant = state_.clock;
    if (state_.clock - crowd_time_ > rounding * 0x1p16) {
      crowd_ = 0;
      crowd_time_ = state_.clock;
    }
    if (++crowd_ > 16 * longest_burst) fail_endless();
    for (std::size_t event = 0; event < events_.size(); ++event) {
      Status& status = events_[event];
      status.on_surface = status.just_fired = false;
      if (burst_ == 0) status.firings = 0;
      const std::size_t k = state_.regime().event_guards[event];
      if (k != Regime::none && guards()[k].held) continue;
      status.side = k != Regime::none ? static_cast<int>(static_cast<double>(state_.sides[k])) : 0;
      status.live = k != Regime::none && (!half_done || status.side != 0);
    }
  }

  void arrive(const Real& scale, const Real& rounding) {
    const auto trigger =
        state_.trigger >= 0 ? std::optional(index_from(state_.trigger)) : std::nullopt;
    if (trigger) land_on_root(guards()[*trigger], scale);
    if (trigger && !classical_) checks.note_continuous(guards()[*trigger]);
    judge_.begin(trigger, std::nullopt, scale, rounding);
    contacts_.begin_instant(burst_ > 0, std::nullopt);
  }

  // At the start of a run, or after a plain event from which more follows.
  void take_over(const Real& scale, const Real& rounding) {
    const auto event = state_.pinned >= 0 ? std::optional(index_from(state_.pinned)) : std::nullopt;
    const std::size_t k = event ? state_.regime().event_guards[*event] : Regime::none;
    judge_.begin(k != Regime::none ? std::optional(k) : std::nullopt, state_.pinned_size, scale,
                 rounding);
    contacts_.begin_instant(false, event);
    if (!event) return;
    Status& status = events_[*event];
    status.on_surface = status.just_fired = true;
    status.firings = burst_ = 1;
    status.approached_from =
        rule(*event).trigger == EventRule::equal && status.side != 0 ? -status.side : 1;
  }

  // One Newton step on the guard itself, which takes away the polynomial's rounding.
  void land_on_root(const Guard& guard, const Real& scale) {
    Taylor<Real>& now = state_.values(state_.x);
    if (classical_ && guard.kind == Guard::event)
      state_.tallies[guard.owner].offset = now[guard.slot];
    if (classical_ || now[guard.slot] == 0) return;
    now.expand(scale, 1, 1);
    const Real part = now[guard.slot] / term_of(now, guard, 1);
    if (!(abs(part) * scale <= 16 * epsilon<Real>() * state_.last_step)) return;
    const std::vector<Tape::Flow>& flows = state_.regime().tape.flows;
    for (std::size_t i = 1; i < flows.size(); ++i) {
      const std::size_t variable = state_.regime().flow_variables[i];
      const Real shift = part * now.series(flows[i].state)[1];
      if (abs(shift) <= 2 * state_.error[variable]) state_.x[variable] -= shift;
    }
  }

  [[nodiscard]] bool turns_true(const EventRule& event, const Status& status,
                                const Motion& motion) const {
    if (event.trigger == EventRule::equal) {
      return status.live && status.side != 0 && motion.sign != status.side &&
             !(status.on_surface && (status.just_fired || motion.order > 0));
    }
    if (!event.holds(motion.sign)) return false;
    if (status.live) return !event.holds(status.side);
    return (motion.order > 0 && motion.sign != 0) || event.go_to.has_value();
  }

  void find_due() {
    due_.clear();
    for (const auto& [variable, slot] : state_.regime().forces) {
      state_.x[variable] = judge_.value(slot).value;
      state_.error[variable] = judge_.value(slot).error;
    }
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      const std::size_t event = guards()[k].owner;
      Status& status = events_[event];
      const Motion& motion = judge_[k];
      if (guards()[k].held || event < state_.part.contacts) continue;
      // Between the impacts of a cascade, the forces that will follow are not known.
      if ((motion.order > 0 || rule(event).reads_forces) && contacts_.is_in_cascade()) continue;
      if (motion.undefined())
        state_.fail(fmt::format("the guard of the event {} is not a number", rule(event).name));
      if (turns_true(rule(event), status, motion)) {
        status.approached_from = rule(event).trigger == EventRule::equal ? status.side : 1;
        due_.push_back({event, motion});
      }
      status.live = true;
      status.side = motion.sign;
      status.on_surface = motion.order > 0;
      status.just_fired = false;
    }
    find_timed();
    std::erase_if(due_, [&](const Due& due) { return !condition_holds(due.event); });
    std::ranges::sort(due_, {}, &Due::event);
  }

  bool condition_holds(std::size_t event) {
    if (state_.form_of(event).condition == Graph::one) return true;
    const auto [program, values] = state_.evaluate(event, state_.x);
    return values[program.condition].value != 0;
  }

  void find_timed() {
    state_.limit = state_.appointment = state_.end;
    for (std::size_t event = 0; event < events_.size(); ++event) {
      Status& status = events_[event];
      if (state_.regime().event_modes[event] == Regime::none) {
        status.live = false;
        state_.tallies[event].offset = Real(0.0);
      } else if (rule(event).is_timed()) {
        const Real value = judge_.value(state_.regime().event_slots[event]).value;
        if (status.timer.take_if_due(state_, event, value)) due_.push_back({event});
        const auto later = status.timer.next(state_, event, value);
        if (later && rule(event).trigger == EventRule::at && *later < state_.appointment)
          state_.appointment = *later;
        if (later && *later < state_.limit) state_.limit = *later;
      }
    }
  }

  void act(const Due& due) {
    const std::size_t event = due.event;
    Status& status = events_[event];
    if (++status.firings > 1) {
      if (status.firings > 2 && take_up_slide(due)) return;
      if (status.firings > 3 && status.before_last == state_.x) fail_endless();
      status.before_last = state_.x;
    }
    before_ = state_.x;
    apply_due_reset(event);
    if (rule(event).go_to && *rule(event).go_to != state_.key.mode) go_to(*rule(event).go_to);
    if (rule(event).stop && !stopped_by_) stopped_by_ = event;
    note_firing(event);
  }

  void note_firing(std::size_t event) {
    state_.count_firing(true, event);
    events_[event].just_fired = true;
    listener_(event, Happening::fires, before_);
  }

  void before_impact() override { before_ = state_.x; }
  void impact(std::size_t contact) override {
    ++events_[contact].firings;
    note_firing(contact);
  }
  void change(std::size_t contact, Happening what) override { listener_(contact, what, state_.x); }

  // An event that was judged due acts even if one before it has left its mode.
  void apply_due_reset(std::size_t event) {
    if (state_.regime().event_modes[event] != Regime::none) return apply_reset(state_, event);
    const RegimeKey key = state_.key;
    state_.enter(left_);
    apply_reset(state_, event);
    state_.enter(key);
  }

  // A rest goes on in the new mode if its event is live there. Other holds are found anew.
  void go_to(std::size_t mode) {
    left_ = state_.key;
    RegimeKey key{mode};
    for (const Hold& hold : left_.holds) {
      const bool stays = hold.kind < Hold::contact && state_.part.modes[mode].events[hold.owner];
      if (stays) key.holds.push_back(hold);
      if (!stays && hold.kind != Hold::switch_slide) events_[hold.owner].live = false;
    }
    state_.enter(key);
    judge_.forget_hold();
    for (std::size_t event = 0; event < events_.size(); ++event) {
      if (state_.regime().event_modes[event] != Regime::none) continue;
      events_[event].live = false;
      state_.tallies[event].offset = Real(0.0);
    }
  }

  // Whether the bounce that has just begun is too short for the clock, or too low for a step.
  bool is_last_bounce(const Guard& guard, int side) {
    const Real speed = abs(judge_.coefficient(guard, 1));
    const Real pull = -side * judge_.coefficient(guard, 2);
    if (!(pull > 0)) return false;
    // A root's branch point at the top of each bounce takes some roundings of time to cross.
    const double roundings = state_.regime().tape.roots.empty() ? 1 : 1024;
    return speed / pull <= roundings * epsilon<Real>() * state_.elapsed() ||
           (classical_ && speed * speed / pull <=
                              4096 * (judge_.value(guard.slot).error +
                                      epsilon<Real>() * abs(state_.tallies[guard.owner].offset)));
  }

  bool take_up_rest() {
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      const Guard guard = guards()[k];
      const Motion motion = judge_[k];
      const EventRule& event = rule(guard.owner);
      Status& status = events_[guard.owner];
      const bool in_this_mode = state_.regime().event_modes[guard.owner] == state_.key.mode;
      if (guard.held || motion.order == 0 || event.assigned.empty() || event.stop || !in_this_mode)
        continue;
      // Bounces through another mode and back rest in this one, just before the next.
      const bool detours = event.go_to && *event.go_to != state_.key.mode;
      if (detours && (!is_crowded(guard.owner) || status.just_fired)) continue;
      const int side = event.trigger == EventRule::equal && !status.just_fired
                           ? status.side
                           : status.approached_from;
      const bool pressed = motion.sign == -side;
      if (status.just_fired && pressed && motion.order == 1) {
        const EventProgram& program = state_.evaluate(guard.owner, state_.x).first;
        // An impact that has been undone, as by another at the same instant, must act again.
        if (program.sets_speed && probe_rebound(state_, guard.owner, side).stops) {
          status.side = side;
          status.just_fired = status.on_surface = false;
        } else if (program.sets_speed && has_piled_up(guard.owner)) {
          fail_passing(guard.owner);
        }
        if (!program.sets_guard || program.sets_speed) continue;
        return rest({Hold::clamp, guard.owner, side, 1}, is_crowded(guard.owner));
      }
      const bool piled_up = (status.just_fired || (detours && pressed)) &&
                            (motion.sign == 0 ? is_crowded(guard.owner)
                                              : motion.order == 1 && is_last_bounce(guard, side));
      const bool sinks =
          pressed && motion.order > 1 && (status.just_fired || turns_true(event, status, motion));
      if (!piled_up && !sinks) continue;
      Rebound rebound = probe_rebound(state_, guard.owner, side);
      if (!rebound.stops && rebound.condition && has_piled_up(guard.owner))
        fail_passing(guard.owner);
      if (!rebound.stops || !rebound.condition) continue;
      const bool bounced = status.just_fired || state_.fired_lately(guard.owner);
      return rest({Hold::rest, guard.owner, side, 2, std::move(rebound.branches)},
                  (rebound.bounces && bounced) || status.firings > 8);
    }
    return false;
  }

  bool rest(Hold hold, bool endless) {
    const std::size_t event = hold.owner;
    before_ = state_.x;
    holds_.take(std::move(hold));
    state_.tallies[event].offset = Real(0.0);
    if (endless) pile_up(event);
    listener_(event, Happening::rest, before_);
    return true;
  }

  // Events that came with each of the bounces pile up with them.
  bool pile_up(std::size_t event) override {
    const bool first_time = !has_piled_up(event);
    state_.tallies[event].count = infinity;
    for (std::size_t other = state_.part.contacts; other < events_.size(); ++other) {
      if (other != event &&
          (rule(other).is_timed() || !is_crowded(other) || !state_.fired_lately(other)))
        continue;
      state_.tallies[other].count = infinity;
      if (state_.regime().event_modes[other] != Regime::none) apply_reset_for_ever(state_, other);
    }
    return first_time;
  }

  // The event keeps being undone at one surface, and only changes the mode or constant states.
  bool take_up_slide(const Due& due) {
    const std::size_t event = due.event;
    const std::size_t order = due.motion.order;
    if (order == 0 || order > 2 || due_.size() > 1 + bystanders() ||
        state_.regime().event_modes[event] != state_.key.mode)
      return false;
    const auto [program, values] = state_.evaluate(event, state_.x);
    if (program.sets_moving_state) return false;
    before_ = state_.x;
    Hold hold{Hold::event_slide, event, events_[event].approached_from,
              static_cast<unsigned>(order)};
    hold.other_mode = rule(event).go_to.value_or(state_.key.mode);
    for (std::size_t i = 1; i <= state_.part.states.size(); ++i) {
      const Real growth = state_.x[i] - events_[event].before_last[i];
      if (!state_.part.moving[i] && abs(growth) > 0x1p20 * state_.error[i])
        state_.x[i] = growth * infinity;
    }
    for (std::size_t i = 0; i < program.values.size(); ++i) {
      const std::size_t variable = rule(event).assigned[i];
      if (!is_finite(state_.x[variable])) continue;
      hold.other_states.push_back(variable);
      state_.x[state_.part.other_side_variable(variable)] = values[program.values[i]].value;
    }
    for (std::size_t other = 0; other < events_.size(); ++other) {
      if (events_[other].firings > 1) state_.tallies[other].count = infinity;
    }
    holds_.take(std::move(hold));
    // The events that undo it must be on the same surface, and so come to a stand with it.
    judge_.judge();
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      if (!guards()[k].held && events_[guards()[k].owner].firings > 1 && judge_[k].sign != 0)
        fail_endless();
    }
    listener_(event, Happening::slide, before_);
    return true;
  }

  // Due events that only record.
  [[nodiscard]] std::size_t bystanders() const {
    return static_cast<std::size_t>(std::ranges::count_if(due_, [&](const Due& due) {
      return rule(due.event).assigned.empty() && !rule(due.event).go_to;
    }));
  }

  void on_release(const Hold& hold, bool far_side) {
    if (hold.kind == Hold::switch_slide) return;
    Status& status = events_[hold.owner];
    status.side = far_side ? -hold.side : hold.side;
    status.live = true;
    status.just_fired = status.on_surface = false;
    state_.tallies[hold.owner].last = -infinity;
    listener_(hold.owner, Happening::release, state_.x);
  }

  [[noreturn]] void fail_passing(std::size_t event) const {
    state_.fail(
        fmt::format("impacts of {} have piled up where its reset no longer stops the motion; at a "
                    "corner, give each side an event of its own",
                    rule(event).name));
  }

  [[noreturn]] void fail_endless() const {
    std::vector<std::string> names;
    for (std::size_t event = 0; event < events_.size(); ++event) {
      if (events_[event].firings > 1 || (burst_ <= 1 && is_crowded(event)))
        names.push_back(rule(event).name);
    }
    if (names.empty()) state_.fail("switches or contacts pile up, and no motion continues them");
    state_.fail(fmt::format("events repeat without end, and no motion continues them: {}",
                            fmt::join(names, ", ")));
  }

  void prepare_step() {
    for (std::size_t i = 0; i < state_.dead_zones.size(); ++i) {
      const Noisy<Real>& rate = judge_.value(state_.regime().tape.flows[i].rate);
      state_.dead_zones[i] = abs(rate.value) <= 2 * rate.error ? Real(2 * rate.error) : Real(0.0);
    }
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard& guard = guards()[k];
      state_.sides[k] = judge_[k].sign;
      state_.known_roots[k] = judge_[k].order;
      if (judge_[k].order == 0) state_.expire_offset(guard, judge_.value(guard.slot).value);
    }
    state_.project();
    state_.stage = stage::settled;
  }

  State<Real>& state_;
  bool classical_;
  Listener listener_;
  Judge<Real> judge_;
  Holds<Real> holds_;
  Contacts<Real> contacts_;

  std::vector<Status> events_;
  std::vector<Due> due_;
  std::vector<Real> before_;
  RegimeKey left_;
  std::optional<std::size_t> stopped_by_;

  std::size_t burst_ = 0;  // Rounds since the clock last moved by more than its rounding.

  std::size_t crowd_ = 0;  // Instants in a span too short to matter.
  Time<Real> crowd_time_;
};

}  // namespace carom::hybrid
