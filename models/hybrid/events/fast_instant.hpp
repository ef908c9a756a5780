// The usual instant, in each lane: one guard crosses zero at a clear speed, at most one event acts,
// and nothing follows from it. A lane whose instant is anything else is left as it was, for
// Instant.
#pragma once

#include "models/hybrid/events/apply.hpp"
#include "models/hybrid/state/workspace.hpp"

namespace carom::hybrid {

template <class Number>
class FastInstant {
 public:
  using Mask = MaskOf<Number>;

  FastInstant(const Part& part, State<Number>& state) : part_(part), state_(state) {}

  /// Takes `lanes` from the stage `arrived` to `fired` or `settled`. The workspace must have the
  /// values of the state. Returns where an event has fired that neither stops nor changes the mode.
  Mask begin(Workspace<Number>& work, const Mask& lanes) {
    if (!work.regime.fast) return {};
    const Number since = state_.clock - state_.last_instant;
    open(work, lanes && since > state_.rounding() * tolerance::clear_flight, true);
    if (work.regime.fast->has_timers) require_lone_timer();
    pin_triggers();
    settle_switches();
    judge_events();
    for (std::size_t i = 0; i < state_.before.size(); ++i)
      assign(simple_, state_.before[i], state_.x[i]);

    Mask fired{};
    Mask routine{};
    const auto note = [&](const Mask& acted, std::size_t event) {
      fired = fired || acted;
      if (!part_.events[event].go_to && !part_.events[event].stop) routine = routine || acted;
    };
    for (const std::size_t k : triggers_) note(act(k), guards()[k].owner);
    for (std::size_t i = 0; i < part_.periodic.size(); ++i) note(tick(i), part_.periodic[i]);

    assign(simple_, state_.last_instant, state_.clock);
    close(lanes, select(fired, Number(stage::fired), Number(stage::settled)));
    return routine;
  }

  /// Takes `lanes` from the stage `acted` to `settled`.
  void finish(Workspace<Number>& work, const Mask& lanes) {
    if (!work.regime.fast) return;
    open(work, work.regime.fast->has_timers ? lanes && state_.steps > 0.0 : lanes, false);
    settle_switches();
    judge_events();
    close(lanes, Number(stage::settled));
  }

 private:
  struct Verdict {
    Number sign;
    Mask at_zero, is_pinned;
  };

  static double identity_of(const Guard& guard) {
    const auto owner = static_cast<double>(guard.owner);
    return guard.kind == Guard::event ? owner : -2 - owner;
  }

  [[nodiscard]] const std::vector<Guard>& guards() const { return work_->regime.guards; }
  [[nodiscard]] Number value_of(const Guard& guard) const {
    const Number& value = work_->series[guard.slot];
    return guard.kind == Guard::event ? value - state_.offset_of(guard) : value;
  }

  void open(Workspace<Number>& work, const Mask& lanes, bool before_acting) {
    work_ = &work;
    work.find_errors(state_);
    simple_ = lanes;
    before_acting_ = before_acting;
    journal_.clear();
    has_speed_.assign(work.regime.guards.size(), 0);
  }

  void change(const Mask& lanes, Number& target, const Number& value) {
    journal_.emplace_back(&target, target);
    assign(lanes, target, value);
  }

  void close(const Mask& lanes, const Number& next_stage) {
    assign(simple_, state_.stage, next_stage);
    const Mask declined = lanes && !simple_;
    if (!any(declined)) return;
    for (std::size_t i = journal_.size(); i-- > 0;)
      assign(declined, *journal_[i].first, journal_[i].second);
  }

  void require(const Mask& lanes, const Mask& condition) {
    simple_ = simple_ && (!lanes || condition);
  }

  // A timed event is simple if it is periodic, and nothing else is near.
  void require_lone_timer() {
    const Number near = state_.slack() * tolerance::near_tie;
    simple_ = simple_ && state_.appointment - state_.clock > near;
    Mask taken = state_.trigger >= 0.0;
    for (const Periodic<Number>& schedule : state_.periodic) {
      const Number wait = schedule.due(state_.start_time) - state_.clock;
      require(wait <= near, wait == 0.0 && !taken && schedule.digits > near * schedule.scale);
      taken = taken || wait <= near;
    }
  }

  Mask tick(std::size_t index) {
    Periodic<Number>& schedule = state_.periodic[index];
    const Mask due = simple_ && schedule.due(state_.start_time) - state_.clock == 0.0;
    const auto& action = work_->regime.fast->periodic[index];
    if (!action) require(due, Mask{});
    if (!any(due && simple_)) return {};
    const Mask fires = fire(*action, due);
    assign(fires, state_.pinned, Number(static_cast<double>(part_.periodic[index])));
    assign(due && simple_, schedule.count, Number(schedule.count + 1.0));
    assign(due && simple_, state_.limit, state_.appointment);
    for (const Periodic<Number>& each : state_.periodic) {
      const Time<Number> next = each.due(state_.start_time);
      assign(due && simple_ && next - state_.limit < 0.0, state_.limit, next);
    }
    return fires;
  }

  void pin_triggers() {
    triggers_.clear();
    Mask open = simple_ && state_.trigger >= 0.0;
    assign(simple_, state_.pinned, Number(no_guard));
    for_each_lane(open, [&](std::size_t lane) {
      const auto k = static_cast<std::size_t>(static_cast<double>(lane_of(state_.trigger, lane)));
      if (std::ranges::count(triggers_, k) == 0) triggers_.push_back(k);
    });
    for (const std::size_t k : triggers_) {
      const Mask here = open && state_.trigger == static_cast<double>(k);
      assign(here, state_.pinned, Number(identity_of(guards()[k])));
      assign(here, state_.pinned_size, Number(abs(value_of(guards()[k]))));
      if (guards()[k].kind == Guard::domain) require(here, Mask{});
    }
    std::erase_if(triggers_, [&](std::size_t k) { return guards()[k].kind != Guard::event; });
  }

  // Where the guard is clear of zero, on the side on which it was.
  [[nodiscard]] Mask is_calm(std::size_t k) const {
    const Guard& guard = guards()[k];
    const Number noise = work_->error(guard.slot) * tolerance::zero;
    const Number clearance = select(state_.pinned == identity_of(guard),
                                    Number(noise + state_.pinned_size * 2.0), noise);
    return value_of(guard) * state_.sides[k] > clearance && state_.known_roots[k] == 0.0;
  }

  Verdict judge(std::size_t k, const Mask& lanes) {
    const Guard& guard = guards()[k];
    const Number value = value_of(guard);
    const Number noise = work_->error(guard.slot) * tolerance::zero;
    const Mask is_pinned = state_.pinned == identity_of(guard);
    Verdict verdict{select(value > 0.0, Number(1.0), Number(-1.0)),
                    lanes && (abs(value) <= noise ||
                              (is_pinned && abs(abs(value) - state_.pinned_size) <= noise)),
                    is_pinned};
    require(lanes, verdict.at_zero || abs(value) > noise);
    if (before_acting_) require(lanes, state_.sides[k] != 0.0);
    if (any(verdict.at_zero)) {
      // Two guards at zero may be a tie, or a corner.
      if (before_acting_ || part_.contacts > 0) require(verdict.at_zero, is_pinned);
      const FastCode::Speed& speed = work_->regime.fast->speeds[k];
      if (std::exchange(has_speed_[k], 1) == 0 || speed.has_switches) work_->run(speed.routine);
      require(verdict.at_zero,
              abs(work_->series[speed.slot]) > work_->error(speed.slot) * tolerance::beyond_doubt);
      assign(verdict.at_zero, verdict.sign,
             select(work_->series[speed.slot] > 0.0, Number(1.0), Number(-1.0)));
    }
    change(lanes, state_.sides[k], verdict.sign);
    change(lanes, state_.known_roots[k], select(verdict.at_zero, Number(1.0), Number(0.0)));
    return verdict;
  }

  // A switch may depend on others, so each pass settles one more depth of them.
  void settle_switches() {
    using std::floor;
    for (int pass = 0; !state_.levels.empty(); ++pass) {
      Mask changed{};
      for (std::size_t k = 0; k < guards().size(); ++k) {
        const Guard& guard = guards()[k];
        if (!guard.is_switch()) continue;
        const Mask lanes = simple_ && !is_calm(k);
        if (!any(lanes)) continue;
        const Verdict verdict = judge(k, lanes);
        Number& level = state_.levels[guard.owner];
        const Mask wrong =
            lanes && (guard.kind == Guard::sign ? level != verdict.sign : verdict.sign < 0.0);
        if (guard.makes_jump && before_acting_) require(wrong, Mask{});
        const Number floors = select(verdict.at_zero, Number(1.0), Number(-floor(value_of(guard))));
        change(wrong, level,
               guard.kind == Guard::sign          ? verdict.sign
               : guard.kind == Guard::floor_below ? level - floors
                                                  : level + floors);
        changed = changed || wrong;
      }
      if (pass == 3) require(changed, Mask{});
      if (!any(changed && simple_)) return;
      work_->reload(state_, work_->regime.fast->after_switch);
    }
  }

  void judge_events() {
    for (std::size_t k = 0; work_->regime.is_event(k); ++k) {
      const Mask lanes = simple_ && !is_calm(k);
      if (!any(lanes)) continue;
      const EventRule& rule = part_.events[guards()[k].owner];
      const Number side = state_.sides[k];
      const auto [sign, at_zero, is_pinned] = judge(k, lanes);
      const Mask is_new = side == 0.0;
      // Contacts have rules of their own, and so has a condition that is true from the start.
      const Mask is_odd = rule.trigger == EventRule::contact
                              ? sign != side && !(is_new && sign > 0.0 && !at_zero)
                          : rule.trigger == EventRule::equal ? Mask{}
                                                             : sign < 0.0 && state_.steps == 0.0;
      const Mask is_due =
          (is_new && fires_on_entry(rule.relation(), rule.go_to.has_value(), sign, at_zero)) ||
          (!is_new && turns_true(rule.relation(), side, sign));
      require(lanes && !is_pinned, !is_due && !is_odd);

      // The pinned guard crosses. After its event it leaves, unless the event has not touched it.
      const auto& action = work_->regime.fast->actions[k];
      if (before_acting_) {
        require(lanes && is_pinned, at_zero && sign == -side);
      } else if (!action || action->transition.sets_speed || action->transition.sets_guard) {
        require(lanes && is_pinned, !at_zero || sign == -side);
      }
    }
  }

  // Returns those of `lanes` in which its condition holds.
  Mask fire(const FastCode::Action& action, const Mask& lanes) {
    using std::floor;
    work_->run(action.routine);
    for (const Tape::Instruction& kink : action.switches) {
      const Number& operand = work_->series[kink.a];
      const Number distance = kink.op == Op::side ? operand : operand - floor(operand + 0.5);
      require(lanes, abs(distance) > work_->error(kink.a) * tolerance::on_kink);
    }
    const Transition& transition = action.transition;
    const Mask due = lanes && simple_ && work_->series[transition.condition] != 0.0;
    const auto values = [&](Slot slot) {
      return Noisy<Number>(work_->series[slot], work_->error(slot));
    };
    Mask fires = apply<Number>(transition, values, due, state_);
    require(transition.impact ? lanes : due, fires);
    state_.count_firing(fires, transition.event);
    return fires;
  }

  Mask act(std::size_t k) {
    const Mask here = simple_ && state_.trigger == static_cast<double>(k);
    const auto& action = work_->regime.fast->actions[k];
    const EventRule& rule = part_.events[guards()[k].owner];
    Mask fires = here && turns_true(rule.relation(), Number(-state_.sides[k]), state_.sides[k]);
    if (!action) require(fires, Mask{});
    if (rule.trigger == EventRule::contact) require(here, fires);
    if (!any(fires && simple_)) return {};
    fires = fire(*action, fires);
    // The new offset is the guard's value, which leaves nothing of it.
    if (action->transition.sets_speed && !action->transition.sets_guard)
      assign(fires, state_.pinned_size, Number(0.0));
    return fires;
  }

  const Part& part_;
  State<Number>& state_;
  Workspace<Number>* work_ = nullptr;
  Mask simple_{};  // The lanes that are still so.
  bool before_acting_ = false;
  std::vector<std::size_t> triggers_;
  std::vector<std::uint8_t> has_speed_;              // By guard.
  std::vector<std::pair<Number*, Number>> journal_;  // What to put back in the others.
};

}  // namespace carom::hybrid
