#pragma once

#include <functional>

#include "kernel/symbolic/elimination.hpp"
#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

inline constexpr std::size_t most_coordinates = 1000;

/// The Euler-Lagrange equations of one mode, and how its mass matrix answers an impulse.
class Lagrange {
 public:
  using Rates = std::function<Node(std::size_t variable)>;

  /// `forces` has one entry for each coordinate. `rate_of` is never asked for a velocity's rate.
  /// `source` is for messages. Throws InputError.
  Lagrange(Part& part, Node lagrangian, const std::vector<Node>& forces, const Rates& rate_of,
           const Text& source);

  /// The direction in which `speed`, a function of the velocities, is changed by its own force.
  [[nodiscard]] ContactForm::Axis axis(Node speed) const;
  [[nodiscard]] bool reads_velocity(std::span<const Node> formulas) const;
  /// Whether the momenta are linear in the velocities.
  [[nodiscard]] bool is_quadratic() const { return quadratic_; }

  std::vector<Node> accelerations;
  Node energy = Graph::zero;  ///< The Hamiltonian.
  Inertia inertia;

 private:
  [[nodiscard]] std::unordered_set<Node> sums_of_position(std::span<const Node> roots) const;
  void check_size(const Text& source) const;

  Part& part_;
  Graph& graph_;
  std::map<std::size_t, std::size_t> row_of_;  // By the variable of a velocity.
  std::optional<Elimination> mass_;
  bool quadratic_ = true;
};

}  // namespace carom::hybrid
