// All that happens at one instant, by the event rules of docs/events.md.
#pragma once

#include "models/hybrid/contact/checks.hpp"
#include "models/hybrid/contact/contacts.hpp"
#include "models/hybrid/events/pile_ups.hpp"
#include "models/hybrid/events/timers.hpp"

namespace carom::hybrid {

template <class Real>
class Instant final : private ContactLog {
 public:
  Instant(Context<Real>& context, RowListener<Real> listener)
      : checks(context),
        context_(context),
        listener_(std::move(listener)),
        judge_(context),
        active_set_(context, judge_,
                    [this](const Constraint& constraint, bool far_side) {
                      pile_ups_.on_release(constraint, far_side);
                    }),
        contacts_(context, judge_, active_set_, *this),
        pile_ups_(context, judge_, active_set_, listener_),
        timers_(context) {}

  /// Throws InputError.
  void start() {
    checks.start();
    timers_.start();
  }

  /// Does what lanes cannot for the event of a simple instant: its goto, its stop and its row.
  void conclude_simple_event() {
    const std::size_t event = index_from(context_.pinned);
    context_.stage = stage::acted;
    follow_up(event);
    listener_(event, Happening::fires, context_.before);
  }

  /// Takes the state from any stage of an instant to `settled`.
  void resolve() {
    const Real rounding = context_.limit - context_.clock <= context_.slack() ? context_.slack()
                                                                              : context_.rounding();
    context_.touch_steady();
    recall(rounding);
    context_.stage == stage::acted ? take_over(rounding) : arrive(rounding);
    while (!context_.stopped_by) {
      active_set_.settle(contacts_);
      checks.check_continuous(judge_);
      if (++context_.rounds > tolerance::longest_cascade) pile_ups_.fail_endless();
      if (context_.rounds % 64 == 0) {
        context_.check_for_interrupt();
        context_.next_review -= 64;  // The rounds of a long cascade are work, as steps are.
      }
      if (!contacts_.impact_is_due() && pile_ups_.take_up_rest()) continue;
      find_due();
      if (due_.empty() && !contacts_.strike() && !contacts_.report() &&
          !pile_ups_.note_standstill())
        return prepare_step();
      for (const DueEvent& due : due_) act(due);
    }
  }

  MechanismChecks<Real> checks;

 private:
  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }
  [[nodiscard]] const EventRule& rule(std::size_t event) const {
    return context_.part.events[event];
  }

  // Simple instants may have passed since the last of these.
  void recall(const Real& rounding) {
    const bool half_done = context_.stage == stage::acted;
    if (half_done || context_.clock - context_.last_instant > rounding / 16) {
      context_.rounds = 0;
      for (const std::size_t event : context_.cascade) context_.events[event].firings = 0;
      context_.cascade.clear();
    }
    context_.last_instant = context_.clock;
    jumps_.clear();
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      EventStatus<Real>& status = context_.events[guards()[k].owner];
      status.on_surface = status.just_fired = false;
      if (guards()[k].held) continue;
      status.side = static_cast<int>(static_cast<double>(context_.sides[k]));
      status.live = !half_done || status.side != 0;
    }
  }

  void arrive(const Real& rounding) {
    const auto trigger =
        context_.trigger >= 0 ? std::optional(index_from(context_.trigger)) : std::nullopt;
    if (trigger) land_on_root(guards()[*trigger]);
    if (trigger && context_.overshoot == 0) checks.note_continuous(guards()[*trigger]);
    if (!context_.regime().jumping_guards.empty()) {
      const Taylor<Real>& values = context_.values(context_.x);
      for (const std::size_t k : context_.regime().jumping_guards)
        jumps_[guards()[k].owner] = values[guards()[k].slot];
      levels_ = context_.levels;
    }
    judge_.begin(trigger, std::nullopt, rounding);
    contacts_.begin_instant(context_.rounds > 0, std::nullopt);
  }

  // At the start of a run, or after a simple event from which more follows.
  void take_over(const Real& rounding) {
    const auto event =
        context_.pinned >= 0 ? std::optional(index_from(context_.pinned)) : std::nullopt;
    const std::size_t k = event ? context_.regime().guard_of(*event) : Regime::none;
    if (!event) look_at_start(rounding);
    judge_.begin(k != Regime::none ? std::optional(k) : std::nullopt, context_.pinned_size,
                 rounding);
    contacts_.begin_instant(false, event);
    if (!event) return;
    EventStatus<Real>& status = context_.events[*event];
    status.on_surface = status.just_fired = status.passes = true;
    count(*event);
    context_.rounds = 1;
    status.approached_from =
        rule(*event).trigger == EventRule::equal && status.side != 0 ? -status.side : 1;
  }

  void look_at_start(const Real& rounding) {
    judge_.begin(std::nullopt, std::nullopt, rounding);
    active_set_.judge_afresh();
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      const std::size_t event = guards()[k].owner;
      if (event < context_.part.contacts || rule(event).trigger == EventRule::equal ||
          rule(event).reads_forces || judge_[k].sign >= 0 || judge_[k].order > 0)
        continue;
      context_.events[event].started_true = !guards()[k].moving || !forgive_start(context_, event);
    }
  }

  // One Newton step on the guard itself takes away the polynomial's rounding. Where steps overshoot
  // a root, the guard's value stands for zero instead.
  void land_on_root(const Guard& guard) {
    Taylor<Real>& now = context_.values(context_.x);
    if (context_.overshoot > 0 && guard.kind == Guard::event)
      context_.histories[guard.owner].offset = now[guard.slot];
    if (context_.overshoot > 0 || now[guard.slot] == 0) return;
    now.expand(context_.next_unit, 1, 1);
    const Real part = now[guard.slot] / term_of(now, guard, 1);
    if (!(abs(part) * context_.next_unit <= 16 * epsilon<Real>() * context_.last_step)) return;
    const std::vector<Tape::Flow>& flows = context_.regime().tape.flows;
    for (std::size_t i = 1; i < flows.size(); ++i) {
      const std::size_t variable = context_.regime().flow_variables[i];
      const Real shift = part * now.series(flows[i].state)[1];
      if (abs(shift) <= tolerance::zero * context_.error[variable]) context_.x[variable] -= shift;
    }
  }

  void find_due() {
    due_.clear();
    for (const auto& [variable, slot] : context_.regime().forces) {
      context_.x[variable] = judge_.value(slot).value;
      context_.error[variable] = judge_.value(slot).error;
    }
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      const std::size_t event = guards()[k].owner;
      EventStatus<Real>& status = context_.events[event];
      const Heading& heading = judge_[k];
      if (guards()[k].held || event < context_.part.contacts) continue;
      // Between the impacts of a cascade, the forces that will follow are not known.
      if ((heading.order > 0 || rule(event).reads_forces) && contacts_.is_in_cascade()) continue;
      if (heading.undefined())
        context_.fail(fmt::format("the guard of the event {} is not a number", rule(event).name));
      if (is_due(rule(event), status, heading) || is_met_at_jump(guards()[k])) {
        status.approached_from = rule(event).trigger == EventRule::equal ? status.side : 1;
        due_.push_back({event, heading});
      }
      status.live = true;
      status.side = heading.sign;
      status.on_surface = heading.order > 0;
      status.just_fired = false;
      status.started_true = status.started_true && heading.sign < 0;
    }
    jumps_.clear();
    timers_.find_due(judge_, [&](std::size_t event) { due_.push_back({event}); });
    std::erase_if(due_, [&](const DueEvent& due) { return !condition_holds(due.event); });
    std::ranges::sort(due_, {}, &DueEvent::event);
  }

  // Whether a guard that jumps at this instant is met at the jump itself, as mod(t, c) == 0 is.
  bool is_met_at_jump(const Guard& guard) {
    const std::size_t event = guard.owner;
    const auto before = jumps_.find(event);
    const Relation relation = rule(event).relation();
    if (before == jumps_.end() || levels_ == context_.levels ||
        is_met<double>(relation, context_.events[event].side) ||
        context_.elapsed() - context_.histories[event].last <= tolerance::near_tie * judge_.slack())
      return false;
    const auto [program, values] = context_.evaluate(event, context_.x, {.at_jump = true});
    const Noisy<Real>& point = values[program.transition.guard];
    const Real noise = tolerance::at_jump * point.error;
    const auto differs = [&](const Real& other) { return abs(point.value - other) > 2 * noise; };
    return (differs(before->second) || differs(judge_.value(guard.slot).value)) &&
           is_met(relation, abs(point.value) <= noise ? Real(0.0) : point.value);
  }

  bool condition_holds(std::size_t event) {
    if (context_.form_of(event).condition == Graph::one) return true;
    const auto [program, values] = context_.evaluate(event, context_.x);
    return values[program.transition.condition].value != 0;
  }

  std::size_t count(std::size_t event) {
    if (context_.events[event].firings == 0) context_.cascade.push_back(event);
    return ++context_.events[event].firings;
  }

  void act(const DueEvent& due) {
    const std::size_t event = due.event;
    EventStatus<Real>& status = context_.events[event];
    before_impact();
    if (count(event) > 1) {
      if (status.firings > 2 && pile_ups_.take_up_slide(due, due_)) return;
      if (status.firings > 3 && status.before_last == context_.x) pile_ups_.fail_endless();
      status.before_last = context_.x;
    }
    // An event that was judged due acts even if one before it has left its mode.
    if (context_.mode_of(event) != Regime::none) {
      apply_reset(context_, event, due.heading.order > 0, due_.size() == 1);
    } else {
      const RegimeKey key = context_.key;
      context_.enter(left_);
      apply_reset(context_, event, due.heading.order > 0, due_.size() == 1);
      context_.enter(key);
    }
    follow_up(event);
    note_firing(event);
  }

  void follow_up(std::size_t event) {
    const std::optional<std::size_t>& mode = rule(event).go_to;
    if (mode && *mode != context_.key.mode) go_to(*mode);
    if (rule(event).stop && !context_.stopped_by) context_.stopped_by = event;
  }

  void note_firing(std::size_t event) {
    context_.count_firing(true, event);
    context_.events[event].just_fired = context_.mode_of(event) != Regime::none;
    listener_(event, Happening::fires, before_);
  }

  void before_impact() override {
    before_.assign(context_.x.begin(), context_.x.begin() + std::ssize(context_.before));
  }
  void impact(std::size_t contact) override {
    count(contact);
    note_firing(contact);
  }
  bool pile_up(std::size_t contact) override { return pile_ups_.pile_up(contact); }
  void change(std::size_t contact, Happening what) override {
    listener_(contact, what, context_.x);
  }

  // A rest goes on in the new mode if its event is live there. Other constraints are found anew.
  void go_to(std::size_t mode) {
    left_ = context_.key;
    RegimeKey key{mode};
    for (const Constraint& constraint : left_.constraints) {
      if (constraint.kind < Constraint::contact &&
          context_.part.modes[mode].events[constraint.owner]) {
        key.constraints.push_back(constraint);
      } else if (constraint.kind != Constraint::switch_slide) {
        context_.events[constraint.owner].live = false;
      }
    }
    context_.enter(key);
    judge_.forget_constraints();
  }

  void prepare_step() {
    if (context_.coarseness > 0 && !context_.key.constraints.empty())
      context_.remark(
          "bounces or swings were too many to follow, and the shortest were taken as rest");
    for (std::size_t i = 0; i < context_.dead_zones.size(); ++i) {
      context_.dead_zones[i] =
          Context<Real>::dead_zone_of(judge_.value(context_.regime().tape.flows[i].rate));
    }
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard& guard = guards()[k];
      context_.sides[k] = judge_[k].sign;
      context_.known_roots[k] = judge_[k].order;
      if (judge_[k].order == 0) context_.expire_offset(guard, judge_.value(guard.slot).value);
    }
    context_.project();
    context_.stage = stage::settled;
  }

  Context<Real>& context_;
  RowListener<Real> listener_;
  Judge<Real> judge_;
  ActiveSet<Real> active_set_;
  Contacts<Real> contacts_;
  PileUps<Real> pile_ups_;
  Timers<Real> timers_;

  // These last for one instant.
  std::vector<DueEvent> due_;
  std::vector<Real> before_, levels_;
  std::map<std::size_t, Real> jumps_;  // The guard of each event that may jump, before it has.
  RegimeKey left_;
};

}  // namespace carom::hybrid
