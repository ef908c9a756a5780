#include "models/hybrid/compile/lagrange.hpp"

#include <algorithm>

#include "kernel/symbolic/collect.hpp"
#include "models/hybrid/compile/lowering.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {

// The sums that the user wrote with no velocity in them, such as the stretch of a spring.
std::unordered_set<Node> Lagrange::sums_of_position(std::span<const Node> roots) const {
  std::unordered_set<Node> with_velocity;
  std::unordered_set<Node> without;
  for (const Node node : graph_.closure(roots)) {
    const Graph::Term& term = graph_[node];
    bool found = term.op == Op::input && row_of_.contains(term.a);
    for (std::size_t i = 0; i < term.arity(); ++i)
      found = found || with_velocity.contains(term.operand(i));
    (found ? with_velocity : without).insert(node);
  }
  return without;
}

bool Lagrange::reads_velocity(std::span<const Node> formulas) const {
  return std::ranges::any_of(graph_.closure(formulas), [&](Node node) {
    return graph_[node].op == Op::input && row_of_.contains(graph_[node].a);
  });
}

void Inertia::compile(Graph& graph) {
  tape = Tape(graph, {formulas});
  for (std::size_t i = 0; i < formulas.size(); i += 2)
    rows.push_back({tape.slot(formulas[i]), tape.slot(formulas[i + 1])});
}

Lagrange::Lagrange(Part& part, Node lagrangian, const std::vector<Node>& forces,
                   const Rates& rate_of, const Text& source)
    : part_(part), graph_(part.graph) {
  const std::size_t size = part.coordinates.size();
  SparseDerivatives of_lagrangian(graph_, {&lagrangian, 1});
  const auto slope = [&](std::size_t variable) {
    return of_lagrangian.along({{variable, Graph::one}})[0];
  };
  std::vector<Node> momenta;
  for (const std::size_t velocity : part.velocities) {
    row_of_[velocity] = momenta.size();
    momenta.push_back(slope(velocity));
    energy = graph_.add(energy, graph_.mul(momenta.back(), graph_.input(velocity, true)));
  }
  energy = graph_.sub(energy, lagrangian);

  // The right-hand sides, then the lower triangle of the mass matrix.
  std::vector<Node> terms = graph_.derivatives(momenta, [&](std::size_t variable) {
    return row_of_.contains(variable) ? Graph::zero : rate_of(variable);
  });
  std::vector<std::pair<std::size_t, std::size_t>> places;
  SparseDerivatives of_momenta(graph_, momenta);
  for (std::size_t j = 0; j < size; ++j) {
    terms[j] = graph_.sub(slope(part.coordinates[j]), terms[j]);
    for (const auto& [i, entry] : of_momenta.along({{part.velocities[j], Graph::one}}, j)) {
      terms.push_back(entry);
      places.emplace_back(i, j);
    }
    check_size(source);
  }
  terms = collected(graph_, terms, sums_of_position({&lagrangian, 1}));
  quadratic_ = !reads_velocity(std::span(terms).subspan(size));

  std::vector<Elimination::Row> rows(size);
  for (std::size_t k = 0; k < places.size(); ++k) {
    const auto [i, j] = places[k];
    rows[i][j] = rows[j][i] = terms[size + k];
  }
  for (std::size_t i = 0; i < size; ++i)
    inertia.formulas.insert(inertia.formulas.end(), 2, rows[i][i]);
  mass_.emplace(graph_, std::move(rows), Elimination::Kind::positive);
  check_size(source);
  terms.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (mass_->pivot(i) == Graph::zero) {
      refuse(
          "{}: the mass matrix is singular: the Lagrangian gives {} no inertia of its own; it "
          "needs a term in {}^2",
          source.place(), part.states[part.coordinates[i] - 1],
          part.states[part.velocities[i] - 1]);
    }
    inertia.formulas[2 * i + 1] = mass_->pivot(i);
    terms[i] = graph_.add(terms[i], forces[i]);
  }
  std::vector<Node> stated = forces;
  stated.push_back(lagrangian);
  accelerations = collected(graph_, mass_->solve(terms), sums_of_position(stated));

  inertia.place = source.place();
  inertia.compile(graph_);
  if (!switches_in(graph_, {&lagrangian, 1}).empty()) {
    inertia.continuous = std::move(momenta);
    inertia.continuous.push_back(lagrangian);
  }
}

ContactForm::Axis Lagrange::axis(Node speed) const {
  ContactForm::Axis result{speed};
  Elimination::Row impulse;
  for (const auto& [variable, slope] : gradient(graph_, speed)) {
    if (row_of_.contains(variable))
      impulse[row_of_.at(variable)] = result.gradient[variable] = slope;
  }
  for (const auto& [row, change] : mass_->solve_sparse(impulse))
    result.response[part_.velocities[row]] = change;
  return result;
}

void Lagrange::check_size(const Text& source) const {
  if (graph_.size() > most_nodes)
    refuse("{}: the equations of motion have more than {} operations", source.place(), most_nodes);
}

}  // namespace carom::hybrid
