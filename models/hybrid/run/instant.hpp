// All that happens at one instant, by the event rules of docs/events.md.
#pragma once

#include "models/hybrid/contact/checks.hpp"
#include "models/hybrid/contact/contacts.hpp"
#include "models/hybrid/events/pile_ups.hpp"

namespace carom::hybrid {

template <class Real>
class Instant final : private ContactLog {
 public:
  Instant(Context<Real>& context, bool classical, RowListener<Real> listener)
      : checks(context),
        context_(context),
        classical_(classical),
        listener_(std::move(listener)),
        judge_(context),
        active_set_(context, judge_,
                    [this](const Constraint& hold, bool far_side) {
                      pile_ups_.on_release(hold, far_side);
                    }),
        contacts_(context, judge_, active_set_, *this, classical),
        events_(context),
        pile_ups_(context, judge_, active_set_, events_, listener_, classical) {}

  /// Throws InputError.
  void start() {
    checks.start();
    contacts_.start();
    events_.start();
    stopped_by_.reset();
    crowd_ = 0;
    crowd_time_ = context_.clock;
  }

  [[nodiscard]] const std::optional<std::size_t>& stopped_by() const { return stopped_by_; }

  /// Does what lanes cannot for the event of a plain instant: its goto, its stop and its row.
  void conclude_plain_event() {
    const std::size_t event = index_from(context_.pinned);
    context_.stage = stage::acted;
    if (rule(event).go_to && *rule(event).go_to != context_.key.mode) go_to(*rule(event).go_to);
    if (rule(event).stop) stopped_by_ = event;
    listener_(event, Happening::fires, context_.before);
  }

  /// Takes the state from any stage of an instant to `settled`. `scale` is a time over which the
  /// series are good.
  void resolve(const Real& scale) {
    const Real rounding = context_.limit - context_.clock <= context_.slack() ? context_.slack()
                                                                              : context_.rounding();
    context_.touch_steady();
    recall(rounding);
    if (context_.stage == stage::acted) {
      take_over(scale, rounding);
    } else {
      arrive(scale, rounding);
    }
    while (!stopped_by_) {
      active_set_.settle(contacts_);
      checks.check_continuous(judge_);
      if (++events_.burst > longest_burst) events_.fail_endless();
      if (!contacts_.impact_is_due() && pile_ups_.take_up_rest()) continue;
      find_due();
      if (due_.empty() && !contacts_.strike() && !contacts_.report()) break;
      for (const DueEvent& due : due_) act(due);
    }
    if (!stopped_by_) prepare_step();
  }

  MechanismChecks<Real> checks;

 private:
  static constexpr std::size_t longest_burst = 20'000;

  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }
  [[nodiscard]] const EventRule& rule(std::size_t event) const {
    return context_.part.events[event];
  }

  // Plain instants may have passed since the last of these.
  void recall(const Real& rounding) {
    const bool half_done = context_.stage == stage::acted;
    if (half_done || context_.clock - context_.last_instant > rounding / 16) events_.burst = 0;
    context_.last_instant = context_.clock;
    if (context_.clock - crowd_time_ > rounding * 0x1p16) {
      crowd_ = 0;
      crowd_time_ = context_.clock;
    }
    if (++crowd_ > 16 * longest_burst) events_.fail_endless();
    for (std::size_t event = 0; event < events_.size(); ++event) {
      EventStatus<Real>& status = events_[event];
      status.on_surface = status.just_fired = false;
      if (events_.burst == 0) status.firings = 0;
      const std::size_t k = context_.regime().event_guards[event];
      if (k != Regime::none && guards()[k].held) continue;
      status.side =
          k != Regime::none ? static_cast<int>(static_cast<double>(context_.sides[k])) : 0;
      status.live = k != Regime::none && (!half_done || status.side != 0);
    }
  }

  void arrive(const Real& scale, const Real& rounding) {
    const auto trigger =
        context_.trigger >= 0 ? std::optional(index_from(context_.trigger)) : std::nullopt;
    if (trigger) land_on_root(guards()[*trigger], scale);
    if (trigger && !classical_) checks.note_continuous(guards()[*trigger]);
    judge_.begin(trigger, std::nullopt, scale, rounding);
    contacts_.begin_instant(events_.burst > 0, std::nullopt);
  }

  // At the start of a run, or after a plain event from which more follows.
  void take_over(const Real& scale, const Real& rounding) {
    const auto event =
        context_.pinned >= 0 ? std::optional(index_from(context_.pinned)) : std::nullopt;
    const std::size_t k = event ? context_.regime().event_guards[*event] : Regime::none;
    judge_.begin(k != Regime::none ? std::optional(k) : std::nullopt, context_.pinned_size, scale,
                 rounding);
    contacts_.begin_instant(false, event);
    if (!event) return;
    EventStatus<Real>& status = events_[*event];
    status.on_surface = status.just_fired = true;
    status.firings = events_.burst = 1;
    status.approached_from =
        rule(*event).trigger == EventRule::equal && status.side != 0 ? -status.side : 1;
  }

  // One Newton step on the guard itself, which takes away the polynomial's rounding.
  void land_on_root(const Guard& guard, const Real& scale) {
    Taylor<Real>& now = context_.values(context_.x);
    if (classical_ && guard.kind == Guard::event)
      context_.histories[guard.owner].offset = now[guard.slot];
    if (classical_ || now[guard.slot] == 0) return;
    now.expand(scale, 1, 1);
    const Real part = now[guard.slot] / term_of(now, guard, 1);
    if (!(abs(part) * scale <= 16 * epsilon<Real>() * context_.last_step)) return;
    const std::vector<Tape::Flow>& flows = context_.regime().tape.flows;
    for (std::size_t i = 1; i < flows.size(); ++i) {
      const std::size_t variable = context_.regime().flow_variables[i];
      const Real shift = part * now.series(flows[i].state)[1];
      if (abs(shift) <= 2 * context_.error[variable]) context_.x[variable] -= shift;
    }
  }

  void find_due() {
    due_.clear();
    for (const auto& [variable, slot] : context_.regime().forces) {
      context_.x[variable] = judge_.value(slot).value;
      context_.error[variable] = judge_.value(slot).error;
    }
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      const std::size_t event = guards()[k].owner;
      EventStatus<Real>& status = events_[event];
      const Heading& motion = judge_[k];
      if (guards()[k].held || event < context_.part.contacts) continue;
      // Between the impacts of a cascade, the forces that will follow are not known.
      if ((motion.order > 0 || rule(event).reads_forces) && contacts_.is_in_cascade()) continue;
      if (motion.undefined())
        context_.fail(fmt::format("the guard of the event {} is not a number", rule(event).name));
      if (events_.turns_true(rule(event), status, motion)) {
        status.approached_from = rule(event).trigger == EventRule::equal ? status.side : 1;
        due_.push_back({event, motion});
      }
      status.live = true;
      status.side = motion.sign;
      status.on_surface = motion.order > 0;
      status.just_fired = false;
    }
    find_timed();
    std::erase_if(due_, [&](const DueEvent& due) { return !condition_holds(due.event); });
    std::ranges::sort(due_, {}, &DueEvent::event);
  }

  bool condition_holds(std::size_t event) {
    if (context_.form_of(event).condition == Graph::one) return true;
    const auto [program, values] = context_.evaluate(event, context_.x);
    return values[program.condition].value != 0;
  }

  void find_timed() {
    context_.limit = context_.appointment = context_.end;
    for (std::size_t event = 0; event < events_.size(); ++event) {
      EventStatus<Real>& status = events_[event];
      if (context_.regime().event_modes[event] == Regime::none) {
        status.live = false;
        context_.histories[event].offset = Real(0.0);
      } else if (rule(event).is_timed()) {
        const Real value = judge_.value(context_.regime().event_slots[event]).value;
        if (status.timer.take_if_due(context_, event, value)) due_.push_back({event});
        const auto later = status.timer.next(context_, event, value);
        if (later && rule(event).trigger == EventRule::at && *later < context_.appointment)
          context_.appointment = *later;
        if (later && *later < context_.limit) context_.limit = *later;
      }
    }
  }

  void act(const DueEvent& due) {
    const std::size_t event = due.event;
    EventStatus<Real>& status = events_[event];
    if (++status.firings > 1) {
      if (status.firings > 2 && pile_ups_.take_up_slide(due, due_)) return;
      if (status.firings > 3 && status.before_last == context_.x) events_.fail_endless();
      status.before_last = context_.x;
    }
    before_ = context_.x;
    apply_due_reset(event);
    if (rule(event).go_to && *rule(event).go_to != context_.key.mode) go_to(*rule(event).go_to);
    if (rule(event).stop && !stopped_by_) stopped_by_ = event;
    note_firing(event);
  }

  void note_firing(std::size_t event) {
    context_.count_firing(true, event);
    events_[event].just_fired = true;
    listener_(event, Happening::fires, before_);
  }

  void before_impact() override { before_ = context_.x; }
  void impact(std::size_t contact) override {
    ++events_[contact].firings;
    note_firing(contact);
  }
  bool pile_up(std::size_t contact) override { return pile_ups_.pile_up(contact); }
  void change(std::size_t contact, Happening what) override {
    listener_(contact, what, context_.x);
  }

  // An event that was judged due acts even if one before it has left its mode.
  void apply_due_reset(std::size_t event) {
    if (context_.regime().event_modes[event] != Regime::none) return apply_reset(context_, event);
    const RegimeKey key = context_.key;
    context_.enter(left_);
    apply_reset(context_, event);
    context_.enter(key);
  }

  // A rest goes on in the new mode if its event is live there. Other holds are found anew.
  void go_to(std::size_t mode) {
    left_ = context_.key;
    RegimeKey key{mode};
    for (const Constraint& hold : left_.constraints) {
      const bool stays =
          hold.kind < Constraint::contact && context_.part.modes[mode].events[hold.owner];
      if (stays) key.constraints.push_back(hold);
      if (!stays && hold.kind != Constraint::switch_slide) events_[hold.owner].live = false;
    }
    context_.enter(key);
    judge_.forget_constraints();
    for (std::size_t event = 0; event < events_.size(); ++event) {
      if (context_.regime().event_modes[event] != Regime::none) continue;
      events_[event].live = false;
      context_.histories[event].offset = Real(0.0);
    }
  }

  void prepare_step() {
    for (std::size_t i = 0; i < context_.dead_zones.size(); ++i) {
      const Noisy<Real>& rate = judge_.value(context_.regime().tape.flows[i].rate);
      context_.dead_zones[i] = abs(rate.value) <= 2 * rate.error ? Real(2 * rate.error) : Real(0.0);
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
  bool classical_;
  RowListener<Real> listener_;
  Judge<Real> judge_;
  ActiveSet<Real> active_set_;
  Contacts<Real> contacts_;
  EventBook<Real> events_;
  PileUps<Real> pile_ups_;

  std::vector<DueEvent> due_;
  std::vector<Real> before_;
  RegimeKey left_;
  std::optional<std::size_t> stopped_by_;

  std::size_t crowd_ = 0;  // Instants in a span too short to matter.
  Time<Real> crowd_time_;
};

}  // namespace carom::hybrid
