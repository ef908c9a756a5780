#pragma once

#include "models/hybrid/contact/faces.hpp"
#include "models/hybrid/events/active_set.hpp"

namespace carom::hybrid {

/// Chooses the lasting contacts among the faces that neither close nor open. Where forces and
/// accelerations are zero, as at a release, the judge's series of the regime in question decide.
template <class Real>
class Support {
 public:
  Support(Context<Real>& context, Judge<Real>& judge, ActiveSet<Real>& active_set)
      : context_(context), judge_(judge), active_set_(active_set) {}

  void begin_instant() { leniency_ = 1; }

  /// Enters the regime that holds them, and leaves the judge's verdicts on it. Returns false if
  /// there is none.
  bool choose(const std::vector<const Face<Real>*>& faces,
              const std::vector<const Face<Real>*>& leaving) {
    faces_ = faces;
    leaving_ = leaving;
    for (; leniency_ < tolerance::beyond_doubt; leniency_ *= 64) {
      ContactProblem<Real> problem = pose();
      std::vector<Grip> guess;
      for (std::size_t i = 0; i < faces.size(); ++i)
        guess.push_back(first_guess(*faces[i], problem.contacts[i].closed));
      const auto objection = [&](const std::vector<Grip>& grips) {
        return try_out(grips, problem);
      };
      const auto grips = problem.solve(guess, leniency_, objection);
      if (!grips) continue;
      context_.grips.clear();
      for (std::size_t i = 0; i < faces.size(); ++i)
        context_.grips[{faces[i]->contact, faces[i]->levels}] = (*grips)[i];
      return true;
    }
    return false;
  }

  void let_go() { enter({}); }

 private:
  [[nodiscard]] ContactProblem<Real> pose() const {
    ContactProblem<Real> problem;
    problem.complete = context_.key.has_only_contacts();
    for (const Face<Real>* face : faces_) {
      const Real& slip = face->tangent.speed.value;
      const Grip closed = !face->is_rough()                               ? Grip::smooth
                          : abs(slip) <= leniency_ * face->sticking_speed ? Grip::stuck
                          : slip > 0                                      ? Grip::forward
                                                                          : Grip::backward;
      problem.contacts.push_back({face->friction, closed});
      for (const std::size_t axis : {0, 1}) {
        problem.free.push_back(face->axis(axis).acceleration);
        auto& row = problem.mobility.emplace_back();
        for (std::size_t j = 0; j < 2 * faces_.size(); ++j)
          row.push_back(
              Face<Real>::dot(face->axis(axis).gradient, faces_[j / 2]->axis(j % 2).response));
      }
    }
    return problem;
  }

  // Where several motions are possible, a contact keeps its state, and a new one opens if it would
  // alone. One with no force stays closed, which keeps it from drifting.
  [[nodiscard]] Grip first_guess(const Face<Real>& face, Grip closed) const {
    const auto found = context_.grips.find({face.contact, face.levels});
    if (found == context_.grips.end()) {
      return face.normal.acceleration.value > 64 * face.normal.acceleration.error ? Grip::open
                                                                                  : closed;
    }
    return found->second == Grip::open || closed == Grip::stuck ? found->second : closed;
  }

  void enter(const std::vector<Constraint>& contacts) {
    RegimeKey key = context_.key;
    std::erase_if(key.constraints, [](const Constraint& constraint) {
      return constraint.kind == Constraint::contact;
    });
    key.constraints.insert(key.constraints.end(), contacts.begin(), contacts.end());
    // Stable, since the forces are solved for in the order in which the problem has found them.
    std::ranges::stable_sort(key.constraints, {}, &Constraint::kind);
    if (key == context_.key) return;
    context_.enter(key);
    judge_.forget_constraints();
  }

  // The switches select the first face that is held, and the others are told apart from it.
  Constraint constraint_on(const Face<Real>& face, Grip grip, bool is_first) {
    Constraint constraint{.kind = Constraint::contact, .owner = face.contact, .grip = grip};
    const std::vector<Node>& kinks = context_.form_of(face.contact).contact->kinks;
    for (std::size_t i = 0; i < kinks.size(); ++i) {
      Real& level = context_.levels[context_.latch_of(kinks[i])];
      if (!is_first)
        constraint.branches.push_back(
            static_cast<int>(static_cast<double>(face.levels[i] - level)));
      if (is_first && std::exchange(level, face.levels[i]) != face.levels[i])
        context_.touch_steady();
    }
    return constraint;
  }

  std::optional<std::size_t> try_out(const std::vector<Grip>& grips,
                                     const ContactProblem<Real>& problem) {
    std::vector<Constraint> contacts;
    std::vector<std::size_t> held;
    for (std::size_t i = 0; i < grips.size(); ++i) {
      if (grips[i] == Grip::open) continue;
      contacts.push_back(constraint_on(
          *faces_[i], grips[i], contacts.empty() || contacts.back().owner != faces_[i]->contact));
      held.push_back(i);
    }
    // With two faces held, the switches between them no longer show when a third is reached.
    for (std::size_t i = 0; i < grips.size() + leaving_.size(); ++i) {
      if (i < grips.size() && grips[i] != Grip::open) continue;
      const Face<Real>& face = i < grips.size() ? *faces_[i] : *leaving_[i - grips.size()];
      const auto beside = [&](const Constraint& constraint) {
        return constraint.owner == face.contact && constraint.grip != Grip::open;
      };
      if (std::ranges::count_if(contacts, beside) < 2) continue;
      contacts.push_back(constraint_on(face, Grip::open, false));
      held.push_back(i);
    }
    enter(contacts);
    active_set_.judge_afresh();

    const std::vector<Constraint>& all = context_.key.constraints;
    const auto first = static_cast<std::size_t>(
        std::ranges::find(all, Constraint::contact, &Constraint::kind) - all.begin());
    const std::vector<Guard>& guards = context_.regime().guards;
    for (std::size_t k = 0; k < guards.size(); ++k) {
      const Guard& guard = guards[k];
      if (guard.is_of_contact()) {
        const std::size_t face = held[guard.owner - first];
        const bool starts =
            guard.kind == Guard::slip && problem.contacts[face].closed == Grip::stuck;
        if (face >= grips.size() || (guard.kind == Guard::slip && !starts)) {
          judge_.overrule(k, {1, face >= grips.size() ? 1U : 0U});
          continue;
        }
        const Heading& heading = judge_.reconsider(k,
                                                   guard.kind == Guard::other_face ? 2
                                                   : starts                        ? 1
                                                                                   : 0,
                                                   leniency_);
        if (heading.sign < 0 || heading.undefined()) return face;
      }
      for (std::size_t i = 0; guard.kind == Guard::event && !guard.held && i < grips.size(); ++i) {
        const Face<Real>& face = *faces_[i];
        if (face.contact != guard.owner || face.levels != kink_levels(context_, face.contact))
          continue;
        if (judge_.reconsider(k, 2, leniency_).sign < 0) return i;
      }
    }
    return std::nullopt;
  }

  Context<Real>& context_;
  Judge<Real>& judge_;
  ActiveSet<Real>& active_set_;
  std::vector<const Face<Real>*> faces_, leaving_;

  double leniency_ = 1;
};

}  // namespace carom::hybrid
