// The forces that keep a state on the surfaces of its constraints, as formulas.
#pragma once

#include <set>

#include "models/hybrid/regime/regime.hpp"

namespace carom::hybrid {

struct ConstraintForm {
  Node gap = 0;
  Node level = 0;  ///< The gap or its rate: what the direction acts on.
  Direction direction{};
  Direction shift{};  ///< What changes the gap, if the level is its rate.
  Direction drag{};   ///< Of sliding friction, which comes with the direction.
  std::unordered_map<Node, Node> other_side{};
  ContactForm::Axis tangent{};
  Node friction = 0, multiple = 0, pivot = 0;
  Node drag_ratio = 0;  ///< Of sliding friction to the normal force, with its sign.
};

class ConstrainedMotion {
 public:
  ConstrainedMotion(const Part& part, const RegimeKey& key, Graph& graph);

  /// As Regime::corrections.
  std::vector<Direction> corrections();
  /// A mechanism's formula, with the accelerations and the forces that hold in this regime.
  Node with_forces(Node formula);
  [[nodiscard]] const Mode& other_mode(const Constraint& constraint) const;

  std::vector<ConstraintForm>
      all;                  ///< One for each constraint, then the tangents of stuck contacts.
  std::vector<Node> rates;  ///< Of the named states.
  std::set<Node> frozen;    ///< The switches between faces that are held.
  std::unordered_map<Node, Node> stand_ins;  ///< For each input that stands for a rate or a force.
  Direction of_contacts;                     ///< Those of them that an event can read, by variable.

 private:
  ConstraintForm contact_of(const Constraint& constraint);
  ConstraintForm constraint_of(const Constraint& constraint);
  Direction jump_of_reset(const Constraint& constraint, Node gap);
  std::vector<Node> multiples(const std::vector<Node>& functions,
                              const std::vector<Direction>& directions,
                              const std::vector<Node>& lacks, std::vector<Node>* pivots = nullptr);
  std::vector<ConstraintForm*> acting_constraints();
  std::vector<Direction> find_multiples(const std::vector<ConstraintForm*>& acting);
  void add_rests_to_slides();
  void add_forces();
  void name_forces();

  const Part& part_;
  const RegimeKey& key_;
  const Mode& mode_;
  Graph& graph_;
};

}  // namespace carom::hybrid
