#pragma once

#include <optional>

#include "models/hybrid/compile/lagrange.hpp"
#include "models/hybrid/compile/lowering.hpp"

namespace carom::hybrid {

/// Gives one mode of a part the rates and the contacts of its mechanism. All throws InputError.
class MechanismCompiler {
 public:
  /// `names` and `rate_of` are those of the mode. They may come back here for the equations.
  MechanismCompiler(const Mechanism& mechanism, Part& part, Lowering& names,
                    Lagrange::Rates rate_of)
      : mechanism_(mechanism), part_(part), names_(names), rate_of_(std::move(rate_of)) {}

  EventForm contact(const Contact& contact);
  const Lagrange& equations();

 private:
  Node lower(const Text& text);
  void check_free_of_forces(std::span<const Node> formulas, const Text& source) const;
  void add_friction(const Contact& contact, ContactForm& form);

  const Mechanism& mechanism_;
  Part& part_;
  Lowering& names_;
  Lagrange::Rates rate_of_;
  std::optional<Lagrange> equations_;
  const Text* deriving_ = nullptr;
};

/// The coordinates and then the velocities, checked. Throws InputError.
std::vector<Text> states_of(const Mechanism& mechanism);

}  // namespace carom::hybrid
