// The contacts of a mechanism at one instant, by the rules of docs/contacts.md.
#pragma once

#include <fmt/ranges.h>

#include "models/hybrid/contact/impacts.hpp"
#include "models/hybrid/contact/support.hpp"

namespace carom::hybrid {

/// What the contacts tell the rest of the instant, and ask of it.
class ContactLog {
 public:
  virtual ~ContactLog() = default;
  virtual void before_impact() = 0;
  virtual void impact(std::size_t contact) = 0;
  virtual void change(std::size_t contact, Happening what) = 0;
  /// Returns false if its impacts had piled up before.
  virtual bool pile_up(std::size_t contact) = 0;
};

template <class Real>
class Contacts {
 public:
  Contacts(Context<Real>& context, Judge<Real>& judge, ActiveSet<Real>& active_set, ContactLog& log)
      : context_(context),
        judge_(judge),
        active_set_(active_set),
        log_(log),
        support_(context, judge, active_set) {}

  /// `fired` is the event or the contact that has acted already, on the fast path.
  void begin_instant(bool same_cascade, std::optional<std::size_t> fired) {
    if (contacts_.empty()) return;
    support_.begin_instant();
    struck_ = false;
    if (!same_cascade) context_.impacts = 0;
    for (Status& status : contacts_) {
      status.gap_before.reset();
      status.touches = status.closed;
      status.slip_at_root = Real(0.0);
      if (!same_cascade) status.turn = 0;
    }
    const Taylor<Real>& gaps = context_.values(context_.x);
    for (std::size_t k = 0; context_.steps > 0 && is_gap(k); ++k)
      contacts_[guards()[k].owner].gap_before = gaps[guards()[k].slot];
    if (fired && *fired < contacts_.size()) {
      struck_ = contacts_[*fired].touches = true;
      context_.impacts = contacts_[*fired].turn = 1;
    }
  }

  /// Finds what touches and, unless an impact is due, what lasts. Returns whether the regime or a
  /// switch has changed.
  bool settle() {
    if (contacts_.empty()) return false;
    const RegimeKey key = context_.key;
    const std::vector<Real> levels = context_.levels;
    find_faces();
    if (impact_is_due()) return false;
    std::vector<const Face<Real>*> lasting;
    std::vector<const Face<Real>*> leaving;
    for (const Face<Real>& face : faces_) {
      check_coefficients(context_, face, false);
      (face.may_last() ? lasting : leaving).push_back(&face);
    }
    if (lasting.empty()) {
      support_.let_go();
      context_.grips.clear();
    } else if (!support_.choose(lasting, leaving)) {
      fail_without_forces(lasting);
    }
    if (key != context_.key || levels != context_.levels) return true;
    complete_verdicts();
    return false;
  }

  [[nodiscard]] bool impact_is_due() const {
    return std::ranges::any_of(faces_, &Face<Real>::closes);
  }
  [[nodiscard]] bool is_in_cascade() const { return struck_ && impact_is_due(); }

  /// The end of a message, for when nothing settles.
  [[nodiscard]] std::string advice() const {
    for (const Face<Real>& face : faces_) {
      const Node friction = context_.form_of(face.contact).contact->friction;
      if (!depends_on(context_.part.graph, {&friction, 1}, context_.part.velocities)) continue;
      return fmt::format(
          "; the friction of {} needs a finite slope in the slip, and must not be lower at no slip "
          "than next to it",
          name_of(face.contact));
    }
    return "";
  }

  /// Applies the next impact, if one is due.
  bool strike() {
    const Face<Real>* next = nullptr;
    for (const Face<Real>& face : faces_) {
      // Strictly in order, each subset would collapse in full between two impacts of the next.
      const bool overdue = next != nullptr && context_.impacts > ordered_impacts &&
                           face.restitution < 1 &&
                           contacts_[face.contact].turn < contacts_[next->contact].turn;
      if (face.closes() && (next == nullptr || overdue)) next = &face;
    }
    if (next == nullptr) return false;
    support_.let_go();
    struck_ = true;
    if (++context_.impacts >= resolved_impacts && context_.impacts % ordered_impacts == 0 &&
        pass_to_limit())
      return true;
    EventHistory<Real>& history = context_.histories[next->contact];
    log_.before_impact();
    apply_impact(context_, *next);
    if (history.restitution != next->restitution) {
      context_.remark(fmt::format(
          "with friction, an impact of {} would gain energy; its restitution is lowered to keep it",
          name_of(next->contact)));
    }

    contacts_[next->contact].turn = context_.impacts;
    if (context_.impacts == 1)
      context_.low_bounces = history.approach < next->lowest_bounce ? context_.low_bounces + 1
                                                                    : context_.low_bounces / 2;
    log_.impact(next->contact);
    return true;
  }

  /// Tells how the contacts have changed in this instant. Returns whether impacts have piled up.
  bool report() {
    bool piled_up = false;
    for (std::size_t i = 0; i < contacts_.size(); ++i) {
      Status& status = contacts_[i];
      if (status.sunk) context_.fail(fmt::format("the gap of {} jumps below zero", name_of(i)));
      const bool faded = have_faded(i);
      const bool first_time = faded && log_.pile_up(i);
      if (faded) context_.histories[i].approach = missing;
      piled_up = piled_up || faded;
      if (first_time || (!status.resting && (faded || status.pressed))) {
        status.resting = true;
        log_.change(i, Happening::rest);
      }
      if (status.resting && !status.closed) {
        status.resting = status.sticking = false;
        log_.change(i, Happening::release);
      }
      if (status.resting && status.stuck &&
          std::exchange(status.sticking, *status.stuck) != *status.stuck)
        log_.change(i, *status.stuck ? Happening::stick : Happening::slip);
    }
    return piled_up;
  }

 private:
  static constexpr std::size_t ordered_impacts = 1000;
  static constexpr std::size_t resolved_impacts = 10'000;

  using Status = ContactStatus<Real>;

  [[nodiscard]] const std::vector<Guard>& guards() const { return context_.regime().guards; }
  [[nodiscard]] bool is_gap(std::size_t k) const {
    return context_.regime().is_event(k) && guards()[k].owner < contacts_.size();
  }
  [[nodiscard]] const std::string& name_of(std::size_t contact) const {
    return context_.part.events[contact].name;
  }

  void find_faces() {
    faces_.clear();
    for (Status& status : contacts_) {
      status.sunk = status.closed = status.pressed = false;
      status.stuck.reset();
    }
    for (std::size_t k = 0; is_gap(k); ++k) {
      const std::size_t contact = guards()[k].owner;
      Status& status = contacts_[contact];
      const Heading& heading = judge_[k];
      if (heading.undefined())
        context_.fail(fmt::format("the gap of {} is not a number", name_of(contact)));
      status.inside = status.inside && heading.sign < 0;
      const bool touched = std::exchange(status.touches, false);
      if (status.inside || (heading.sign > 0 && heading.order == 0 && !touched)) continue;
      Face<Real> face(context_, contact, kink_levels(context_, contact));
      const Real blur = face.blur(judge_.slack());
      const Real& offset = context_.histories[contact].offset;
      const Real depth =
          smaller<Real>(status.gap_before.value_or(offset), Real(0.0)) - face.gap.value;
      const Real surface = larger<Real>(offset, Real(0.0));
      if (!face.applies || (heading.order == 0 && depth > blur)) {
        status.sunk = face.applies && status.gap_before;
        status.inside = !status.sunk && heading.sign < 0;
      } else if (heading.order > 0 || heading.sign < 0 || face.gap.value <= surface + blur) {
        status.touches = true;
        context_.histories[contact].offset = face.gap.value;
        std::ranges::move(faces_at(context_, judge_, std::move(face)), std::back_inserter(faces_));
      }
    }
    set_thresholds();
  }

  // A speed is nothing if rounding explains it, or if the forces undo it before the clock can tick.
  void set_thresholds() {
    for (std::size_t k = 0; k < guards().size(); ++k) {
      if (guards()[k].kind != Guard::slip || judge_[k].order == 0) continue;
      Real& slip = contacts_[context_.key.constraints[guards()[k].owner].owner].slip_at_root;
      slip = larger<Real>(slip, 2 * abs(judge_.value(guards()[k].slot).value));
    }
    Real drive(0.0);
    for (const Face<Real>& face : faces_) {
      for (const auto* axis : {&face.normal, &face.tangent}) {
        if (axis->mobility.value > 0)
          drive = larger<Real>(drive, abs(axis->acceleration.value) / sqrt(axis->mobility.value));
      }
    }
    // Between several faces, the rounding of the gaps can feed bounces that are lower than it.
    const auto has_sunk = [](const Face<Real>& face) {
      return face.gap.value < -16 * face.gap.error;
    };
    const bool rattles = (faces_.size() > 1 && context_.low_bounces > ordered_impacts) ||
                         std::ranges::any_of(faces_, has_sunk);
    for (Face<Real>& face : faces_) {
      const Real pull = drive * sqrt(face.mobility.normal);
      const Real noise = tolerance::zero * face.normal.speed.error;
      const Real& restitution = context_.histories[face.contact].restitution;
      // Rounding can make up for the loss of a nearly elastic bounce.
      const Real patience =
          restitution < 1 ? smaller<Real>(1 / (1 - restitution), Real(1e6)) : Real(0.0);
      face.closing_speed = noise + pull * judge_.slack() / 4;
      face.lasting_speed = noise * larger<Real>(Real(16.0), patience) + pull * judge_.slack();
      face.sticking_speed =
          32 * face.tangent.speed.error + drive * sqrt(face.mobility.tangent) * judge_.slack();
      face.lowest_bounce = sqrt(64 * pull * face.gap.error);
      face.sticking_speed = larger(face.sticking_speed, contacts_[face.contact].slip_at_root);
      if (rattles) face.lasting_speed += sqrt(64 * pull * (face.gap.error + abs(face.gap.value)));
      face.lasting_speed += pull * context_.coarseness +
                            sqrt(context_.overshoot * pull *
                                 (face.gap.error + epsilon<Real>() * abs(face.gap.value)));
    }
  }

  void complete_verdicts() {
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard& guard = guards()[k];
      if (is_gap(k) && contacts_[guard.owner].touches) judge_gap(k);
      if (!guard.is_of_contact() || guard.kind == Guard::other_face) continue;
      const std::size_t contact = context_.key.constraints[guard.owner].owner;
      Status& status = contacts_[contact];
      if (guard.kind == Guard::press) status.pressed = status.pressed || judge_[k].sign > 0;
      const bool still = guard.kind != Guard::slip || judge_[k].sign == 0;
      const bool grips =
          std::ranges::find(faces_, contact, &Face<Real>::contact)->friction.value > 0;
      if (guard.kind != Guard::press)
        status.stuck = status.stuck.value_or(false) || (still && grips);
    }
  }

  void judge_gap(std::size_t k) {
    const std::size_t contact = guards()[k].owner;
    const std::vector<Real> levels = kink_levels(context_, contact);
    std::size_t faces = 0;
    const Face<Real>* present = nullptr;
    for (const Face<Real>& face : faces_) {
      faces += face.contact == contact ? 1 : 0;
      if (face.contact == contact && face.levels == levels) present = &face;
    }
    if (guards()[k].held) {
      keep_kinks(contact, faces > 1);
    } else if (present == nullptr) {
      judge_.reconsider(k, 1, 1);
    } else if (!present->may_last()) {
      judge_.overrule(k, {1, 1});
    }
    contacts_[contact].closed = guards()[k].held || judge_[k].sign == 0;
  }

  // The forces have chosen the face, so its switches do not follow what rounding leaves of the
  // motion.
  void keep_kinks(std::size_t contact, bool in_corner) {
    const std::vector<Node>& kinks = context_.form_of(contact).contact->kinks;
    for (std::size_t k = 0; k < guards().size(); ++k) {
      const Guard& guard = guards()[k];
      if (!active_set_.disagrees(k) || !(in_corner || judge_[k].sign == 0) ||
          std::ranges::count(kinks, context_.regime().tape.latches[guard.owner]) == 0)
        continue;
      const int side = guard.kind == Guard::sign && context_.levels[guard.owner] < 0 ? -1 : 1;
      judge_.overrule(k, {side, judge_.reconsider(k, 2, 1).order});
    }
  }

  // Whether its impacts have ended only because they became too small to resolve.
  [[nodiscard]] bool have_faded(std::size_t contact) const {
    const EventHistory<Real>& last = context_.histories[contact];
    return context_.fired_lately(contact) &&
           std::ranges::any_of(faces_, [&](const Face<Real>& face) {
             if (face.contact != contact || !face.may_last()) return false;
             return (last.crowded != 0 &&
                     last.approach <= tolerance::beyond_doubt * face.lasting_speed) ||
                    (last.restitution > 0 &&
                     last.restitution * last.approach <= 2 * face.lasting_speed);
           });
  }

  bool pass_to_limit() {
    std::vector<const Face<Real>*> repeating;
    bool loses = false;
    for (const Face<Real>& face : faces_) {
      if (contacts_[face.contact].turn + ordered_impacts < context_.impacts) continue;
      repeating.push_back(&face);
      loses = loses || context_.histories[face.contact].restitution < 0.999;
    }
    if (!loses) return false;
    apply_impacts_for_ever(context_, repeating);
    for (const Face<Real>* face : repeating) context_.histories[face->contact].approach = Real(0.0);
    return true;
  }

  [[noreturn]] void fail_without_forces(const std::vector<const Face<Real>*>& lasting) const {
    std::vector<std::string> names;
    for (const Face<Real>* face : lasting) names.push_back(name_of(face->contact));
    const bool rough = std::ranges::any_of(lasting, &Face<Real>::is_rough);
    context_.fail(fmt::format(
        "no contact forces at {} agree with the motion: {}", fmt::join(names, ", "),
        rough ? "friction jams the contact (a Painlevé configuration)" : "the body is crushed"));
  }

  Context<Real>& context_;
  Judge<Real>& judge_;
  ActiveSet<Real>& active_set_;
  ContactLog& log_;

  Support<Real> support_;
  std::vector<Status>& contacts_ = context_.contacts;
  std::vector<Face<Real>> faces_;  // Those that touch.
  bool struck_ = false;            // In this instant.
};

}  // namespace carom::hybrid
