// Passes to the limit of events that pile up: to rest on a surface, or to a slide along it.
#pragma once

#include <fmt/ranges.h>

#include "models/hybrid/events/active_set.hpp"

namespace carom::hybrid {

/// Told of each row, with the variables before it. It may throw to end the run.
template <class Real>
using RowListener =
    std::function<void(std::size_t event, Happening, const std::vector<Real>& before)>;

struct DueEvent {
  std::size_t event;
  Heading heading{};
};

template <class Real>
bool is_due(const EventRule& rule, const EventStatus<Real>& status, const Heading& heading) {
  const double now = heading.sign;
  if (!status.live)
    return fires_on_entry(rule.relation(), rule.go_to.has_value(), now, heading.order > 0);
  // A guard that has not left its surface within the instant has not crossed it again.
  const bool lingers = status.on_surface && (status.just_fired || heading.order > 0);
  return turns_true<double>(rule.relation(), status.side, now) &&
         !(rule.trigger == EventRule::equal && lingers);
}

template <class Real>
class PileUps {
 public:
  PileUps(Context<Real>& context, Judge<Real>& judge, ActiveSet<Real>& active_set,
          const RowListener<Real>& listener)
      : context_(context), judge_(judge), active_set_(active_set), listener_(listener) {}

  /// Returns whether the state has come to rest on the guard of an event, or is clamped on it.
  bool take_up_rest() {
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      const std::size_t event = guards()[k].owner;
      if (guards()[k].held || rule(event).assigned.empty() || rule(event).stop ||
          context_.mode_of(event) != context_.key.mode)
        continue;
      const EventStatus<Real>& status = context_.events[event];
      const bool is_crossing = rule(event).trigger == EventRule::equal;
      Constraint rest{Constraint::rest, event,
                      is_crossing && !status.just_fired ? status.side : status.approached_from};
      Heading heading = judge_[k];
      if (!guards()[k].moving && status.just_fired && !is_crossing &&
          is_met<double>(rule(event).relation(), heading.sign))
        heading = find_kink(rest);
      if (heading.order > 0 && try_rest(std::move(rest), heading)) return true;
    }
    return false;
  }

  /// The event keeps being undone at one surface. It may change the mode and constant states, and
  /// take a share of a speed that has died away.
  bool take_up_slide(const DueEvent& due, std::span<const DueEvent> all_due) {
    const auto [event, heading] = due;
    const auto only_records = [&](const DueEvent& other) {
      return rule(other.event).assigned.empty() && !rule(other.event).go_to;
    };
    if (heading.order == 0 || heading.order > 2 || context_.mode_of(event) != context_.key.mode ||
        std::ssize(all_due) > 1 + std::ranges::count_if(all_due, only_records))
      return false;
    const int side = context_.events[event].approached_from;
    const double restitution =
        heading.order == 2 ? probe(context_, {Constraint::rest, event, side}).restitution : missing;
    const bool lets_pass =
        restitution < tolerance::no_restitution && restitution > -tolerance::kick;
    const auto [program, values] = context_.evaluate(event, context_.x);
    for (const auto& [variable, slot, is_speed] : program.transition.assignments) {
      if (is_speed ? !lets_pass
                   : context_.part.moving[variable] &&
                         !is_unchanged<Real>(context_, variable,
                                             values[slot].value - context_.x[variable]))
        return false;
    }
    const std::vector<Real> before = context_.x;
    Constraint slide{Constraint::event_slide, event, side, static_cast<unsigned>(heading.order)};
    slide.other_mode = rule(event).go_to.value_or(context_.key.mode);
    for (std::size_t i = 1; i <= context_.part.states.size(); ++i) {
      const Real growth = context_.x[i] - context_.events[event].before_last[i];
      if (!context_.part.moving[i] && !is_unchanged(context_, i, growth))
        context_.x[i] = growth * infinity;
    }
    for (const auto& [variable, slot, is_speed] : program.transition.assignments) {
      if (context_.part.moving[variable] || !is_finite(context_.x[variable])) continue;
      slide.other_states.push_back(variable);
      context_.x[context_.part.other_side_variable(variable)] = values[slot].value;
    }
    for (const std::size_t other : context_.cascade) {
      if (context_.events[other].firings > 1) context_.histories[other].count = infinity;
    }
    active_set_.take(std::move(slide));
    // The events that undo it must be on the same surface, and so come to a stand with it.
    judge_.judge();
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      if (!guards()[k].held && context_.events[guards()[k].owner].firings > 1 &&
          judge_[k].sign != 0)
        fail_endless();
    }
    listener_(event, Happening::slide, before);
    return true;
  }

  /// Crossings from both sides pile up where something else, such as a switch, comes to hold their
  /// guard at zero. Returns whether those of an event just have.
  bool note_standstill() {
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      const std::size_t event = guards()[k].owner;
      const bool stands = judge_[k].sign == 0 && judge_[k].order > 0 && guards()[k].moving;
      if (!stands && std::exchange(context_.events[event].stands, false))
        listener_(event, Happening::release, context_.x);
      if (!stands || event < context_.part.contacts || has_piled_up(event) || !is_crowded(event) ||
          !context_.fired_lately(event))
        continue;
      const std::vector<Real> before = context_.x;
      pile_up(event);
      context_.events[event].stands = true;
      listener_(event, Happening::rest, before);
      return true;
    }
    return false;
  }

  /// Events that came with each of the bounces pile up with them. Returns false if the event's
  /// firings had piled up before.
  bool pile_up(std::size_t event) {
    const bool first_time = !has_piled_up(event);
    ++context_.pile_ups;
    context_.histories[event].count = infinity;
    for (std::size_t other = context_.part.contacts; other < context_.events.size(); ++other) {
      if (other != event &&
          (rule(other).is_timed() || !is_crowded(other) || !context_.fired_lately(other)))
        continue;
      context_.histories[other].count = infinity;
      if (context_.mode_of(other) != Regime::none) apply_reset_for_ever(context_, other);
    }
    return first_time;
  }

  void on_release(const Constraint& constraint, bool far_side) {
    if (constraint.kind == Constraint::switch_slide) return;
    EventStatus<Real>& status = context_.events[constraint.owner];
    status.side = far_side ? -constraint.side : constraint.side;
    status.live = context_.mode_of(constraint.owner) != Regime::none;
    status.just_fired = status.on_surface = false;
    context_.histories[constraint.owner].last = -infinity;
    listener_(constraint.owner, Happening::release, context_.x);
  }

  [[noreturn]] void fail_endless() const {
    std::vector<std::string> names;
    for (std::size_t event = 0; event < context_.events.size(); ++event) {
      if (context_.events[event].firings > 1) names.push_back(rule(event).name);
    }
    if (names.empty()) context_.fail("switches or contacts pile up, and no motion continues them");
    context_.fail(fmt::format("events repeat without end, and no motion continues them: {}",
                              fmt::join(names, ", ")));
  }

 private:
  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }
  [[nodiscard]] const EventRule& rule(std::size_t event) const {
    return context_.part.events[event];
  }
  [[nodiscard]] bool is_crowded(std::size_t event) const {
    return context_.histories[event].crowded != 0;
  }
  [[nodiscard]] bool has_piled_up(std::size_t event) const {
    return context_.histories[event].count == infinity;
  }

  // A guard that has jumped to true lies on the threshold of one of its switches.
  Heading find_kink(Constraint& rest) {
    const Node formula = context_.form_of(rest.owner).guard;
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard& guard = guards()[k];
      if (!guard.is_switch() || judge_[k].order == 0 || judge_[k].sign == 0) continue;
      const Node kink = context_.regime().tape.latches[guard.owner];
      if (!std::ranges::binary_search(context_.part.graph.closure({&formula, 1}), kink)) continue;
      const int above = guard.kind == Guard::floor_above ? 1 : 0;
      const auto level = static_cast<int>(static_cast<double>(context_.levels[guard.owner]));
      rest.surface = {kink, guard.kind == Guard::sign ? 0 : level + above,
                      above == 1 ? judge_[k].sign : -judge_[k].sign};
      return {-1, judge_[k].order};
    }
    return {};
  }

  // Gives the surface a slope, if its root is multiple. A guard shows a speed there only at a high
  // order, so this returns the order at which that surface is left.
  std::size_t deflate(Constraint& rest, std::size_t order) {
    constexpr unsigned most_laplacians = 4;
    for (Surface& surface = rest.surface; surface.laplacians < most_laplacians;) {
      const auto [program, values] = context_.evaluate(rest.owner, context_.x, {surface});
      Noisy<Real> slope;
      for (const auto& [variable, slot] : program.gradient)
        slope = slope + Noisy<Real>(abs(values[slot].value), values[slot].error);
      if (program.gradient.empty() || slope.value * sqrt(epsilon<Real>()) > 64 * slope.error) break;
      const Noisy<Real> guard = values[program.transition.guard];
      Surface deflated = surface;
      ++deflated.laplacians;
      const auto [next, bends] = context_.evaluate(rest.owner, context_.x, {deflated});
      const Noisy<Real>& bend = bends[next.transition.guard];
      const Real blur = tolerance::multiple_root * (guard.error + abs(guard.value));
      if (slope.value * slope.value > blur * (abs(bend.value) + bend.error)) break;
      surface = deflated;
      const Noisy<Real>& speed = bends[next.speed];
      const bool is_slow =
          speed.is_zero() ||
          is_spent<Real>(abs(speed.value), abs(bends[next.normal.acceleration].value),
                         context_.shortest_flight(),
                         tolerance::multiple_root * (bend.error + abs(bend.value)));
      order = is_slow ? 2 : 1;
    }
    return order;
  }

  bool try_rest(Constraint rest, const Heading& heading) {
    const std::size_t event = rest.owner;
    EventStatus<Real>& status = context_.events[event];
    // Bounces through another mode and back rest in this one, just before the next.
    const bool detours = rule(event).go_to && *rule(event).go_to != context_.key.mode;
    if (detours && (!is_crowded(event) || status.just_fired)) return false;
    const bool pressed = heading.sign == -rest.side;
    const bool has_faded = status.just_fired && heading.sign == 0 && is_crowded(event);
    const bool sinks = pressed && (status.just_fired ||
                                   (heading.order > 1 && is_due(rule(event), status, heading)));
    if (!has_faded && !sinks) return false;

    const std::size_t order = deflate(rest, heading.order);
    if (order == 1 && !status.just_fired) return false;
    Response response = probe(context_, rest);
    if (response.stops() && order == 1 && !status.passes) {
      // An impact that has been undone, as by another at the same instant, must act again.
      status.side = rest.side;
      status.just_fired = status.on_surface = false;
      return false;
    }
    if (response.stops() && order > 1 &&
        !(pressed && probe_ahead(rest).restitution < -tolerance::passing)) {
      const bool bounced = response.restitution > tolerance::no_restitution &&
                           (status.just_fired || context_.fired_lately(event));
      rest.branches = std::move(response.branches);
      return response.condition && take(std::move(rest), bounced || status.firings > 8);
    }
    if (status.just_fired && pressed && try_clamp(rest)) return true;
    if (response.condition && status.has_rested && has_piled_up(event)) {
      context_.fail(fmt::format(
          "impacts of {} have piled up where its reset no longer stops the motion; at a corner, "
          "give each side an event of its own",
          rule(event).name));
    }
    return false;
  }

  // A reset must undo what the motion itself does next, or it has left the state here by chance.
  Response probe_ahead(const Constraint& constraint) {
    const auto [program, values] =
        context_.evaluate(constraint.owner, context_.x, {constraint.surface});
    const Slot measured =
        constraint.kind == Constraint::clamp ? program.transition.guard : program.speed;
    const Real approach = slight(values[measured]);
    std::vector<Real> later;
    for (Real part = epsilon<Real>(); part < 1; part *= 16) {
      context_.evaluate(constraint.owner, later = judge_.foresee(part), {constraint.surface});
      if (-constraint.side * values[measured].value >= approach) break;
    }
    return probe(context_, constraint, later);
  }

  // A reset that also slows the state is a crossing, unless a second one would do no more.
  bool try_clamp(Constraint clamp) {
    const auto [program, values] = context_.evaluate(clamp.owner, context_.x, {clamp.surface});
    for (const auto& [variable, slot, is_speed] : program.transition.assignments) {
      if (is_speed &&
          (rule(clamp.owner).trigger == EventRule::equal ||
           !is_unchanged<Real>(context_, variable, values[slot].value - context_.x[variable])))
        return false;
    }
    if (!program.transition.sets_guard) return false;
    clamp.kind = Constraint::clamp;
    clamp.order = 1;
    Response response = probe_ahead(clamp);
    clamp.branches = std::move(response.branches);
    const bool endless = is_crowded(clamp.owner);
    return response.stops() && response.condition && take(std::move(clamp), endless);
  }

  bool take(Constraint constraint, bool endless) {
    const std::size_t event = constraint.owner;
    const std::vector<Real> before = context_.x;
    context_.events[event].has_rested = constraint.kind == Constraint::rest;
    active_set_.take(std::move(constraint));
    context_.histories[event].offset = Real(0.0);
    if (endless) pile_up(event);
    listener_(event, Happening::rest, before);
    return true;
  }

  Context<Real>& context_;
  Judge<Real>& judge_;
  ActiveSet<Real>& active_set_;
  const RowListener<Real>& listener_;
};

}  // namespace carom::hybrid
