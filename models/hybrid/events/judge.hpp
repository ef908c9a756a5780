#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernel/predict/polynomial.hpp"
#include "models/hybrid/state/context.hpp"

namespace carom::hybrid {

/// Where a guard is heading: the sign of its first Taylor coefficient that is more than rounding.
struct Heading {
  int sign = 0;  ///< 0 if it stays at zero, or has no value.
  std::size_t order =
      0;  ///< Of that coefficient. 0 if the guard is clear of zero, or has no value.

  [[nodiscard]] bool undefined() const { return sign == 0 && order == 0; }
};

/// Judges every guard at one instant.
template <class Real>
class Judge {
 public:
  using Jets = typename Context<Real>::Jets;

  explicit Judge(Context<Real>& context) : context_(context) {}

  /// `trigger` is the guard whose root ended the step: it is at zero, whatever its value says.
  /// If its event has acted, that is so only while it keeps `trigger_size`. Guards that reach zero
  /// within `slack` of now are at zero too.
  void begin(std::optional<std::size_t> trigger, const std::optional<Real>& trigger_size,
             const Real& slack) {
    pins_.clear();
    if (trigger) pins_.push_back({identity(context_.regime().guards[*trigger]), trigger_size});
    scale_ = context_.next_unit;
    faded_.clear();
    is_first_ = context_.stage != stage::acted && context_.regime().tape.roots.empty();
    slack_ = slack;
  }

  /// The constraints are numbered anew.
  void forget_constraints() {
    std::erase_if(pins_, [](const Pin& pin) { return pin.guard.first >= Guard::pull; });
  }

  void judge() {
    const std::vector<Guard>& guards = context_.regime().guards;
    jets_ = &context_.noisy_values();
    reached_ = 0;
    headings_.clear();
    for (const Guard& guard : guards)
      headings_.push_back(guard.held || guard.kind == Guard::domain ? Heading{1, 0}
                                                                    : heading_of(guard));
    // A guard that has died away towards zero never reaches it, whatever rounding makes of it.
    for (std::size_t k = 0; context_.regime().is_event(k); ++k) {
      const std::size_t event = guards[k].owner;
      if (headings_[k].sign != 0 || headings_[k].undefined() || !guards[k].moving ||
          event < context_.part.contacts)
        continue;
      if (is_first_ && context_.sides[k] != 0 && context_.trigger != static_cast<double>(k))
        faded_[event] = context_.sides[k] > 0 ? 1 : -1;
      if (faded_.contains(event)) headings_[k] = {faded_.at(event), 0};
    }
    is_first_ = false;
  }

  /// Judges one guard again, given that its coefficients below `first` are zero. Each of the others
  /// may be `leniency` times as far from zero as rounding explains, and still count as zero.
  const Heading& reconsider(std::size_t index, std::size_t first, double leniency) {
    const Guard& guard = context_.regime().guards[index];
    const Terms c{*jets_, guard};
    Heading& heading = headings_[index];
    if (heading.undefined()) return heading;
    const std::size_t known = heading.order > 0 ? 1 : 0;
    for (std::size_t k = std::max(first, known); k < (guard.moving ? c.size() - 1 : 1); ++k) {
      expand_to(k + 1);
      const Real drift = abs(c[k + 1].value) * (slack_ / scale_) * static_cast<double>(k + 1);
      if (!(abs(c[k].value) <= leniency * (tolerance::zero * c[k].error + drift)))
        return heading = {c[k].value > 0 ? 1 : -1, k};
    }
    return heading = {0, c.size()};
  }

  void overrule(std::size_t index, const Heading& heading) { headings_[index] = heading; }

  /// The variables a little later, by that part of the unit of time.
  [[nodiscard]] std::vector<Real> foresee(const Real& part) {
    const std::size_t terms = std::min<std::size_t>(jets_->order(), 6);
    expand_to(terms);
    std::vector<Real> x = context_.x;
    const Regime& regime = context_.regime();
    for (std::size_t i = 0; i < regime.flow_variables.size(); ++i) {
      const auto c = jets_->series(regime.tape.flows[i].state);
      x[regime.flow_variables[i]] +=
          part * power_sum(terms, part, [&](std::size_t k) { return c[k + 1].value; });
    }
    return x;
  }

  [[nodiscard]] const Real& slack() const { return slack_; }
  [[nodiscard]] const Heading& operator[](std::size_t guard) const { return headings_[guard]; }
  [[nodiscard]] const Noisy<Real>& value(Slot slot) const { return (*jets_)[slot]; }
  [[nodiscard]] bool is_clear(Slot slot) const {
    return abs(value(slot).value) > tolerance::clear * value(slot).error;
  }

 private:
  using Identity = std::pair<Guard::Kind, std::size_t>;

  struct Terms {
    Noisy<Real> operator[](std::size_t k) const { return term_of(jets, guard, k); }
    [[nodiscard]] std::size_t size() const { return jets.order() + 1; }
    const Jets& jets;
    const Guard& guard;
  };

  // A guard that counts as zero for the rest of the instant, unless its value changes.
  struct Pin {
    Identity guard;
    std::optional<Real> size;
  };

  [[nodiscard]] Identity identity(const Guard& guard) const {
    if (guard.is_switch()) return {Guard::sign, context_.regime().tape.latches[guard.owner]};
    return {guard.kind, guard.owner};
  }

  void expand_to(std::size_t order) {
    if (order > reached_) jets_->expand(Noisy<Real>(scale_), reached_ + 1, order);
    reached_ = std::max(reached_, order);
  }

  // Whether the guard's speed is too small to count: it would be undone before the clock could
  // tick, or on a flight that is too low for a step. Contacts have their own measure of that.
  bool is_spent(const Guard& guard) {
    if (!guard.is_switch() && (guard.kind != Guard::event || guard.owner < context_.part.contacts))
      return false;
    expand_to(2);
    const Terms c{*jets_, guard};
    const Real speed = abs(c[1].value);
    const Real pull = abs(c[2].value);
    // A switch may turn early where another is within an instant of its threshold.
    const double roundings = guard.is_switch() ? tolerance::clear_flight / 2 * tolerance::instant
                             : context_.regime().tape.roots.empty() ? 1
                                                                    : tolerance::branch_point;
    const Real flight =
        larger<Real>(context_.shortest_flight(), roundings * epsilon<Real>() * context_.elapsed());
    const Real height =
        context_.overshoot * (c[0].error + epsilon<Real>() * abs(context_.offset_of(guard)));
    return is_finite(pull) && carom::is_spent<Real>(speed, pull, flight / scale_, height);
  }

  Heading heading_of(const Guard& guard) {
    const Terms c{*jets_, guard};
    const Real value = c[0].value - context_.offset_of(guard);
    if (!is_finite(value)) return {value > 0 ? 1 : value < 0 ? -1 : 0, 0};
    Real noise = tolerance::zero * c[0].error;
    if (guard.moving) {
      expand_to(1);
      if (is_finite(c[1].value)) noise += abs(c[1].value) * (slack_ / scale_);
    }
    bool at_zero = abs(value) <= noise;
    const auto pin = std::ranges::find(pins_, identity(guard), &Pin::guard);
    if (pin != pins_.end()) {
      // Of a floor's two guards, the nearer is the one at its root.
      if (!pin->size && (guard.kind != Guard::floor_below || value < 0.5)) pin->size = abs(value);
      at_zero = at_zero || (pin->size && abs(abs(value) - *pin->size) <= noise);
    } else if (at_zero && guard.is_switch()) {
      pins_.push_back({identity(guard), Real(abs(value))});
    }
    if (!at_zero) return {value > 0 ? 1 : -1, 0};
    for (std::size_t k = 1; guard.moving && k < c.size(); ++k) {
      expand_to(k);
      if (abs(c[k].value) > tolerance::zero * c[k].error && !(k == 1 && is_spent(guard)))
        return {c[k].value > 0 ? 1 : -1, k};
    }
    return {0, c.size()};
  }

  Context<Real>& context_;
  Jets* jets_ = nullptr;
  std::size_t reached_ = 0;
  Real scale_, slack_;
  std::vector<Pin> pins_;
  bool is_first_ = false;  // Whether nothing has changed since the step.
  std::map<std::size_t, int> faded_;
  std::vector<Heading> headings_;
};

}  // namespace carom::hybrid
