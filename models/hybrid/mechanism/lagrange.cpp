#include "models/hybrid/mechanism/lagrange.hpp"

#include <algorithm>

#include "kernel/symbolic/collect.hpp"
#include "models/hybrid/compile/lowering.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

// The sums that the user wrote with no velocity in them, such as the stretch of a spring.
std::unordered_set<Node> sums_of_position(const Part& part, std::span<const Node> roots) {
  std::unordered_set<Node> with_velocity;
  std::unordered_set<Node> without;
  for (const Node node : part.graph.closure(roots)) {
    const Graph::Term& term = part.graph[node];
    bool found = term.op == Op::input && std::ranges::count(part.velocities, term.a) > 0;
    for (std::size_t i = 0; i < term.arity(); ++i)
      found = found || with_velocity.contains(term.operand(i));
    (found ? with_velocity : without).insert(node);
  }
  return without;
}

}  // namespace

Lagrange::Lagrange(Part& part, Node lagrangian, const std::vector<Node>& forces,
                   const Rates& rate_of, const Text& source)
    : part_(part), graph_(part.graph) {
  const std::size_t size = part.coordinates.size();
  std::vector<Node> momenta;
  for (const std::size_t velocity : part.velocities) {
    momenta.push_back(along(graph_, lagrangian, {{velocity, Graph::one}}));
    energy = graph_.add(energy, graph_.mul(momenta.back(), graph_.input(velocity, true)));
  }
  energy = graph_.sub(energy, lagrangian);

  // The right-hand sides, then the lower triangle of the mass matrix.
  std::vector<Node> terms = graph_.derivatives(momenta, [&](std::size_t variable) {
    return std::ranges::count(part.velocities, variable) > 0 ? Graph::zero : rate_of(variable);
  });
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t j = 0; j < size; ++j) {
    terms[j] = graph_.sub(along(graph_, lagrangian, {{part.coordinates[j], Graph::one}}), terms[j]);
    const std::vector<Node> column =
        along(graph_, std::span(momenta).subspan(j), {{part.velocities[j], Graph::one}});
    for (std::size_t i = j; i < size; ++i) {
      if (column[i - j] == Graph::zero) continue;
      terms.push_back(column[i - j]);
      places.emplace_back(i, j);
    }
    check_size(source);
  }
  terms = collected(graph_, terms, sums_of_position(part, {&lagrangian, 1}));
  quadratic_ = !depends_on(graph_, std::span(terms).subspan(size), part.velocities);

  std::vector<Elimination::Row> rows(size);
  for (std::size_t k = 0; k < places.size(); ++k) {
    const auto [i, j] = places[k];
    rows[i][j] = rows[j][i] = terms[size + k];
  }
  Tape::Request request;
  for (std::size_t i = 0; i < size; ++i) request.values.push_back(rows[i][i]);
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
    request.values.push_back(mass_->pivot(i));
    terms[i] = graph_.add(terms[i], forces[i]);
  }
  std::vector<Node> stated = forces;
  stated.push_back(lagrangian);
  accelerations = collected(graph_, mass_->solve(terms), sums_of_position(part, stated));

  inertia = {Tape(graph_, request), source.place()};
  for (std::size_t i = 0; i < size; ++i)
    inertia.rows.push_back(
        {inertia.tape.slot(request.values[i]), inertia.tape.slot(request.values[size + i])});
  if (!switches_in(graph_, {&lagrangian, 1}).empty()) {
    inertia.continuous = std::move(momenta);
    inertia.continuous.push_back(lagrangian);
  }
}

ContactForm::Axis Lagrange::axis(Node speed) const {
  ContactForm::Axis result{speed};
  const Direction slopes = gradient(graph_, speed);
  std::vector<Node> impulse;
  for (const std::size_t velocity : part_.velocities) {
    impulse.push_back(slopes.contains(velocity) ? slopes.at(velocity) : Graph::zero);
    if (impulse.back() != Graph::zero) result.gradient[velocity] = impulse.back();
  }
  const std::vector<Node> change = mass_->solve(impulse);
  for (std::size_t i = 0; i < change.size(); ++i) {
    if (change[i] != Graph::zero) result.response[part_.velocities[i]] = change[i];
  }
  return result;
}

void Lagrange::check_size(const Text& source) const {
  if (graph_.size() > most_nodes)
    refuse("{}: the equations of motion have more than {} operations", source.place(), most_nodes);
}

}  // namespace carom::hybrid
