// Whether a mechanism's equations hold where it is, and why they have ceased to.
#pragma once

#include "models/hybrid/events/judge.hpp"
#include "models/hybrid/events/start.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {

template <class Real>
class MechanismChecks {
 public:
  explicit MechanismChecks(Context<Real>& context) : context_(context), part_(context.part) {}

  /// Throws InputError.
  void start() {
    if (part_.coordinates.empty()) return;
    context_.first_pivots.clear();
    const Taylor<Real>& masses = read_masses();
    for (const auto& [diagonal, pivot] : inertia().rows) {
      const Real rounding = tolerance::clear * epsilon<Real>() * abs(masses[diagonal]);
      if (!(masses[pivot] > rounding) || !is_finite(masses[pivot])) {
        refuse("{}: at the start the mass matrix is {} along {}", inertia().place,
               masses[pivot] < -rounding ? "negative" : "singular",
               coordinate(context_.first_pivots.size()));
      }
      context_.first_pivots.push_back(masses[pivot]);
    }
    for (std::size_t contact = 0; contact < part_.contacts; ++contact) check_contact(contact);
  }

  /// A better cause for a failure, if there is one.
  std::optional<std::string> diagnosis() {
    if (part_.coordinates.empty()) return std::nullopt;
    const Taylor<Real>& masses = read_masses();
    for (std::size_t i = 0; i < context_.first_pivots.size(); ++i) {
      const auto& [diagonal, pivot] = inertia().rows[i];
      if (masses[pivot] <= tolerance::singular_pivot * context_.first_pivots[i])
        return fmt::format("the mass matrix becomes singular along {}", coordinate(i));
    }
    const Taylor<Real>& values = context_.values(context_.x);
    for (std::size_t k = 0; k < context_.key.constraints.size(); ++k) {
      if (abs(values[context_.regime().held[k].give]) < tolerance::jammed) {
        return fmt::format(
            "friction jams the contact {}, whose force grows without bound (a Painlevé "
            "configuration)",
            part_.events[context_.key.constraints[k].owner].name);
      }
    }
    return std::nullopt;
  }

  /// Call before the switches of an instant are set, if `trigger` is one.
  void note_continuous(const Guard& trigger) {
    before_.clear();
    if (context_.regime().continuous.empty() || !trigger.is_switch()) return;
    const Node node = context_.regime().tape.latches[trigger.owner];
    const auto& values = context_.noisy_values();
    for (const Slot slot : context_.regime().continuous) before_.push_back(values[slot]);
    // A potential may be switched on at a time, but a step in space would refract the motion.
    if (node >= part_.graph.size() || !depends_on(part_.graph, {&node, 1}, part_.coordinates))
      before_.pop_back();
  }

  /// Call after it. Throws RunFailure.
  void check_continuous(const Judge<Real>& judge) {
    for (std::size_t i = 0; i < before_.size(); ++i) {
      const Noisy<Real> jump = judge.value(context_.regime().continuous[i]) - before_[i];
      if (abs(jump.value) > tolerance::beyond_doubt * jump.error) {
        context_.fail(
            "the Lagrangian or a momentum jumps here; state what that does to the velocities in an "
            "event that changes the mode");
      }
    }
    before_.clear();
  }

 private:
  [[nodiscard]] const Inertia& inertia() const { return part_.modes[context_.key.mode].inertia; }
  [[nodiscard]] std::string coordinate(std::size_t index) const {
    return context_.name_of(part_.coordinates[index]);
  }

  const Taylor<Real>& read_masses() {
    Taylor<Real>& masses = context_.interpreters.masses(context_.key.mode);
    const auto input = [&](std::size_t i) -> const Real& { return context_.x[i]; };
    masses.set_steady(input, input);
    masses.set_moving(input);
    return masses;
  }

  void check_contact(std::size_t contact) {
    if (context_.mode_of(contact) == Regime::none) return;
    const std::string& name = part_.events[contact].name;
    const auto [program, values] = context_.evaluate(contact, context_.x);
    const Noisy<Real> gap = values[program.transition.guard];
    if (values[program.transition.condition].value != 0 &&
        !(gap.value >= -tolerance::clear * gap.error) && !forgive_start(context_, contact))
      refuse("the start penetrates the contact {}: its gap is {}", name,
             static_cast<double>(gap.value));
    const ContactForm& form = *context_.form_of(contact).contact;
    const auto constant = [&, &values = values](Node node, Slot slot) {
      return part_.graph[node].moving ? 0.0 : static_cast<double>(values[slot].value);
    };
    const double restitution = constant(form.restitution, program.transition.impact->restitution);
    if (!(restitution >= 0 && restitution <= 1))
      refuse("the restitution of {} is {}; it must be from 0 to 1", name, restitution);
    if (const double friction = constant(form.friction, program.transition.impact->friction);
        !(friction >= 0))
      refuse("the friction of {} is {}; it must not be negative", name, friction);
  }

  Context<Real>& context_;
  const Part& part_;

  std::vector<Noisy<Real>> before_;
};

}  // namespace carom::hybrid
