// Passes to the limit of events that pile up: to rest on a surface, or to a slide along it.
#pragma once

#include "models/hybrid/events/active_set.hpp"
#include "models/hybrid/events/event_book.hpp"

namespace carom::hybrid {

template <class Real>
class PileUps {
 public:
  PileUps(Context<Real>& context, Judge<Real>& judge, ActiveSet<Real>& holds,
          EventBook<Real>& events, const RowListener<Real>& listener, bool classical)
      : context_(context),
        judge_(judge),
        active_set_(holds),
        events_(events),
        listener_(listener),
        classical_(classical) {}

  bool take_up_rest() {
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      const Guard guard = guards()[k];
      const Heading motion = judge_[k];
      const EventRule& event = rule(guard.owner);
      EventStatus<Real>& status = events_[guard.owner];
      const bool in_this_mode = context_.regime().event_modes[guard.owner] == context_.key.mode;
      if (guard.held || motion.order == 0 || event.assigned.empty() || event.stop || !in_this_mode)
        continue;
      // Bounces through another mode and back rest in this one, just before the next.
      const bool detours = event.go_to && *event.go_to != context_.key.mode;
      if (detours && (!events_.is_crowded(guard.owner) || status.just_fired)) continue;
      const int side = event.trigger == EventRule::equal && !status.just_fired
                           ? status.side
                           : status.approached_from;
      const bool pressed = motion.sign == -side;
      if (status.just_fired && pressed && motion.order == 1) {
        const EventProgram& program = context_.evaluate(guard.owner, context_.x).first;
        // An impact that has been undone, as by another at the same instant, must act again.
        if (program.sets_speed && probe_rebound(context_, guard.owner, side).stops) {
          status.side = side;
          status.just_fired = status.on_surface = false;
        } else if (program.sets_speed && events_.has_piled_up(guard.owner)) {
          fail_passing(guard.owner);
        }
        if (!program.sets_guard || program.sets_speed) continue;
        return rest({Constraint::clamp, guard.owner, side, 1}, events_.is_crowded(guard.owner));
      }
      const bool piled_up = (status.just_fired || (detours && pressed)) &&
                            (motion.sign == 0 ? events_.is_crowded(guard.owner)
                                              : motion.order == 1 && is_last_bounce(guard, side));
      const bool sinks = pressed && motion.order > 1 &&
                         (status.just_fired || events_.turns_true(event, status, motion));
      if (!piled_up && !sinks) continue;
      SlowImpact rebound = probe_rebound(context_, guard.owner, side);
      if (!rebound.stops && rebound.condition && events_.has_piled_up(guard.owner))
        fail_passing(guard.owner);
      if (!rebound.stops || !rebound.condition) continue;
      const bool bounced = status.just_fired || context_.fired_lately(guard.owner);
      return rest({Constraint::rest, guard.owner, side, 2, std::move(rebound.branches)},
                  (rebound.bounces && bounced) || status.firings > 8);
    }
    return false;
  }

  // The event keeps being undone at one surface, and only changes the mode or constant states.
  bool take_up_slide(const DueEvent& due, std::span<const DueEvent> all_due) {
    const std::size_t event = due.event;
    const std::size_t order = due.motion.order;
    if (order == 0 || order > 2 || all_due.size() > 1 + bystanders(all_due) ||
        context_.regime().event_modes[event] != context_.key.mode)
      return false;
    const auto [program, values] = context_.evaluate(event, context_.x);
    if (program.sets_moving_state) return false;
    before_ = context_.x;
    Constraint hold{Constraint::event_slide, event, events_[event].approached_from,
                    static_cast<unsigned>(order)};
    hold.other_mode = rule(event).go_to.value_or(context_.key.mode);
    for (std::size_t i = 1; i <= context_.part.states.size(); ++i) {
      const Real growth = context_.x[i] - events_[event].before_last[i];
      if (!context_.part.moving[i] && abs(growth) > 0x1p20 * context_.error[i])
        context_.x[i] = growth * infinity;
    }
    for (std::size_t i = 0; i < program.values.size(); ++i) {
      const std::size_t variable = rule(event).assigned[i];
      if (!is_finite(context_.x[variable])) continue;
      hold.other_states.push_back(variable);
      context_.x[context_.part.other_side_variable(variable)] = values[program.values[i]].value;
    }
    for (std::size_t other = 0; other < events_.size(); ++other) {
      if (events_[other].firings > 1) context_.histories[other].count = infinity;
    }
    active_set_.take(std::move(hold));
    // The events that undo it must be on the same surface, and so come to a stand with it.
    judge_.judge();
    for (std::size_t k = 0; k < guards().size() && guards()[k].kind == Guard::event; ++k) {
      if (!guards()[k].held && events_[guards()[k].owner].firings > 1 && judge_[k].sign != 0)
        events_.fail_endless();
    }
    listener_(event, Happening::slide, before_);
    return true;
  }

  // Events that came with each of the bounces pile up with them.
  bool pile_up(std::size_t event) {
    const bool first_time = !events_.has_piled_up(event);
    context_.histories[event].count = infinity;
    for (std::size_t other = context_.part.contacts; other < events_.size(); ++other) {
      if (other != event &&
          (rule(other).is_timed() || !events_.is_crowded(other) || !context_.fired_lately(other)))
        continue;
      context_.histories[other].count = infinity;
      if (context_.regime().event_modes[other] != Regime::none)
        apply_reset_for_ever(context_, other);
    }
    return first_time;
  }

  void on_release(const Constraint& hold, bool far_side) {
    if (hold.kind == Constraint::switch_slide) return;
    EventStatus<Real>& status = events_[hold.owner];
    status.side = far_side ? -hold.side : hold.side;
    status.live = true;
    status.just_fired = status.on_surface = false;
    context_.histories[hold.owner].last = -infinity;
    listener_(hold.owner, Happening::release, context_.x);
  }

 private:
  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }
  [[nodiscard]] const EventRule& rule(std::size_t event) const {
    return context_.part.events[event];
  }

  // Whether the bounce that has just begun is too short for the clock, or too low for a step.
  bool is_last_bounce(const Guard& guard, int side) {
    const Real speed = abs(judge_.coefficient(guard, 1));
    const Real pull = -side * judge_.coefficient(guard, 2);
    if (!(pull > 0)) return false;
    // A root's branch point at the top of each bounce takes some roundings of time to cross.
    const double roundings = context_.regime().tape.roots.empty() ? 1 : 1024;
    return speed / pull <= roundings * epsilon<Real>() * context_.elapsed() ||
           (classical_ &&
            speed * speed / pull <=
                4096 * (judge_.value(guard.slot).error +
                        epsilon<Real>() * abs(context_.histories[guard.owner].offset)));
  }

  bool rest(Constraint hold, bool endless) {
    const std::size_t event = hold.owner;
    before_ = context_.x;
    active_set_.take(std::move(hold));
    context_.histories[event].offset = Real(0.0);
    if (endless) pile_up(event);
    listener_(event, Happening::rest, before_);
    return true;
  }

  // DueEvent events that only record.
  [[nodiscard]] std::size_t bystanders(std::span<const DueEvent> all_due) const {
    return static_cast<std::size_t>(std::ranges::count_if(all_due, [&](const DueEvent& due) {
      return rule(due.event).assigned.empty() && !rule(due.event).go_to;
    }));
  }

  [[noreturn]] void fail_passing(std::size_t event) const {
    context_.fail(
        fmt::format("impacts of {} have piled up where its reset no longer stops the motion; at a "
                    "corner, give each side an event of its own",
                    rule(event).name));
  }

  Context<Real>& context_;
  Judge<Real>& judge_;
  ActiveSet<Real>& active_set_;
  EventBook<Real>& events_;
  const RowListener<Real>& listener_;
  bool classical_;
  std::vector<Real> before_;
};

}  // namespace carom::hybrid
