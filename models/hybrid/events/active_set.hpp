#pragma once

#include <functional>
#include <map>
#include <set>

#include "models/hybrid/events/judge.hpp"
#include "models/hybrid/events/reset.hpp"

namespace carom::hybrid {

/// Sets the switches by the motion, and takes up and lets go of the surfaces that hold the state.
template <class Real>
class ActiveSet {
 public:
  /// Told of each constraint that has ended, and whether the state left a slide on its far side.
  using OnRelease = std::function<void(const Constraint&, bool far_side)>;

  ActiveSet(Context<Real>& context, Judge<Real>& judge, OnRelease on_release)
      : context_(context), judge_(judge), on_release_(std::move(on_release)) {}

  /// Ends with the judge's verdicts standing for a state in which switches and constraints agree.
  /// `contacts` does the same for a mechanism. An impact that is due cuts this short, since the
  /// motion is about to change.
  template <class Contacts>
  void settle(Contacts& contacts) {
    flips_.clear();
    failed_slides_.clear();
    const std::size_t most_passes = 100 + 8 * guards().size();
    for (std::size_t pass = 0; pass < most_passes; ++pass) {
      judge_.judge();
      if (set_clear_switches() || release_knocked() || contacts.settle()) continue;
      if (contacts.impact_is_due() || (!flip_switch() && !release_pulled())) return;
    }
    context_.fail(
        "the switches and contacts of the equations have no state that agrees with the motion" +
        contacts.advice());
  }

  /// Judges the guards, with each switch that is clear of its threshold at its level.
  void judge_afresh() {
    judge_.judge();
    for (std::size_t pass = 0; pass < guards().size() && set_clear_switches(); ++pass)
      judge_.judge();
  }

  [[nodiscard]] bool disagrees(std::size_t k) const {
    const Guard& guard = guards()[k];
    if (!guard.is_switch() || guard.held) return false;
    if (guard.kind == Guard::sign) return context_.levels[guard.owner] != judge_[k].sign;
    return !judge_[k].undefined() && judge_[k].sign < (guard.kind == Guard::floor_below ? 0 : 1);
  }

  void take(Constraint constraint) {
    RegimeKey key = context_.key;
    key.constraints.insert(std::ranges::upper_bound(key.constraints, constraint),
                           std::move(constraint));
    context_.enter(key);
    judge_.forget_constraints();
    context_.project();
  }

  void release(std::size_t index, bool far_side) {
    RegimeKey key = context_.key;
    const Constraint constraint = key.constraints[index];
    key.constraints.erase(key.constraints.begin() + static_cast<std::ptrdiff_t>(index));
    if (constraint.kind == Constraint::switch_slide) failed_slides_.insert(constraint.owner);
    if (far_side && constraint.kind == Constraint::switch_slide) {
      const auto node = static_cast<Node>(constraint.owner);
      context_.levels[context_.latch_of(node)] -= context_.part.graph[node].op == Op::side ? 2 : 1;
    } else if (far_side) {
      key.mode = constraint.other_mode;
      for (const std::size_t i : constraint.other_states)
        context_.x[i] = context_.x[context_.part.other_side_variable(i)];
    }
    context_.enter(key);
    judge_.forget_constraints();
    flips_.clear();
    on_release_(constraint, far_side);
  }

 private:
  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }

  bool set_clear_switches() {
    using std::floor;
    bool changed = false;
    for (std::size_t k = 0; k < guards().size(); ++k) {
      if (judge_[k].order > 0 || !disagrees(k)) continue;
      const Guard& guard = guards()[k];
      const Real& value = judge_.value(guard.slot).value;
      Real& level = context_.levels[guard.owner];
      if (guard.kind != Guard::sign && !is_finite(value)) continue;
      level = guard.kind == Guard::sign
                  ? Real(judge_[k].sign)
                  : Real(level + floor(guard.kind == Guard::floor_below ? value : 1 - value));
      changed = true;
    }
    if (changed) context_.touch_steady();
    return changed;
  }

  // A switch that keeps being sent back is one that the state slides along.
  bool flip_switch() {
    std::size_t k = 0;
    while (k < guards().size() && (judge_[k].order == 0 || !disagrees(k))) ++k;
    if (k == guards().size()) return false;
    const Guard guard = guards()[k];
    const Node node = context_.regime().tape.latches[guard.owner];
    auto& [flips, order] = flips_[node];
    order = ++flips == 1 ? judge_[k].order : std::min(order, judge_[k].order);
    Real& level = context_.levels[guard.owner];
    context_.touch_steady();
    // A switch that does not turn the motion may share its surface with one that does.
    if (failed_slides_.count(node) > 1) flips = 1;
    if (flips <= 3) {
      level = guard.kind != Guard::sign ? Real(level + (guard.kind == Guard::floor_below ? -1 : 1))
                                        : Real(flips == 3 ? 0 : judge_[k].sign);
      return true;
    }
    const auto slides = [&](const Constraint& constraint) {
      return constraint.kind == Constraint::switch_slide && constraint.owner == node;
    };
    if (order > 2 || node >= context_.part.graph.size() ||
        std::ranges::any_of(context_.key.constraints, slides))
      context_.fail("a switch in the equations chatters, and no sliding motion continues it");
    level = guard.kind == Guard::sign ? Real(1.0)
                                      : Real(level + (guard.kind == Guard::floor_above ? 1 : 0));
    take({.kind = Constraint::switch_slide, .owner = node, .order = static_cast<unsigned>(order)});
    return true;
  }

  // A reset has thrown the state off a surface, or the condition of a resting event has ended.
  bool release_knocked() {
    for (std::size_t i = 0; i < context_.key.constraints.size(); ++i) {
      const Regime::Held& held = context_.regime().held[i];
      const Constraint& constraint = context_.key.constraints[i];
      if (constraint.kind == Constraint::contact) continue;
      if (!judge_.is_clear(held.gap) && !judge_.is_clear(held.level) && condition_holds(i))
        continue;
      release(i, false);
      return true;
    }
    return false;
  }

  // A comparison that is balanced at rest, such as v < 0, counts as it would on approach.
  bool condition_holds(std::size_t index) {
    if (context_.key.constraints[index].is_slide()) return true;
    const Slot condition = context_.regime().held[index].condition;
    if (judge_.value(condition).value != 0) return true;
    const std::vector<Real> levels = context_.levels;
    for (const auto& [node, level] :
         probe(context_, context_.key.constraints[index]).condition_levels) {
      Real& latched = context_.levels[context_.latch_of(node)];
      if (latched == 0) latched = level;
    }
    context_.touch_steady();
    const bool holds = context_.values(context_.x)[condition] != 0;
    context_.levels = levels;
    context_.touch_steady();
    return holds;
  }

  bool release_pulled() {
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard guard = guards()[k];
      if (guard.kind != Guard::pull && guard.kind != Guard::push) continue;
      // A constraint that others make needless has no multiple of its own.
      const bool needless = !is_finite(judge_.value(guard.slot).value);
      if (judge_[k].sign >= 0 && !needless) continue;
      release(guard.owner, guard.kind == Guard::push);
      return true;
    }
    return false;
  }

  Context<Real>& context_;
  Judge<Real>& judge_;
  OnRelease on_release_;
  std::multiset<std::size_t> failed_slides_;           // Their switches.
  std::map<Node, std::pair<int, std::size_t>> flips_;  // With the lowest order at which it turned.
};

}  // namespace carom::hybrid
