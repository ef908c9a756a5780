// A system with the settings of one study: all that its runs share.
#pragma once

#include <deque>
#include <memory>

#include "models/hybrid/compile/regime.hpp"
#include "models/hybrid/engine/stepper.hpp"
#include "models/hybrid/shapes.hpp"

namespace carom::hybrid {

/// The parameters that every model has after its own, so that a sweep can vary the solver.
enum SolverParameter : std::size_t { solver_method, solver_step, solver_predict };

struct Compiled {
  explicit Compiled(const Definition& definition);

  System system;
  Shapes shapes;
  std::deque<PartCode> code;
};

struct Plan {
  /// Throws InputError.
  Plan(std::shared_ptr<const Compiled> model, Setup study);

  /// Throws InputError.
  [[nodiscard]] Solver solver(std::span<const Cells> inputs, std::size_t run) const;

  /// The constants of one run. Throws InputError.
  template <class Real>
  [[nodiscard]] std::vector<Real> constants(std::span<const Cells> inputs, std::size_t run) const;

  std::shared_ptr<const Compiled> compiled;
  const System& system;
  Setup setup;
  std::optional<double> until;
  Layout layout;
  bool has_stops = false;
  std::vector<std::size_t> first_events;  ///< Of each part, among all.

 private:
  /// What the user gave for a parameter: a column of the inputs, or text.
  struct Given {
    std::optional<std::size_t> column{};
    std::string text{};
  };

  [[nodiscard]] std::optional<std::string> text_of(std::size_t parameter,
                                                   std::span<const Cells> inputs,
                                                   std::size_t run) const;
  void compile_defaults();
  void make_layout();

  std::vector<std::optional<Given>> given_;
  Tape defaults_;
  std::vector<Slot> default_slots_;
};

/// Throws InputError if the run cannot start.
void check_start(const Plan& plan, std::span<const Cells> inputs, std::size_t run);

/// Runs a batch in double precision, or with --digits.
void run_batch(const Plan& plan, Runs& runs);
void run_batch_with_digits(const Plan& plan, Runs& runs);

}  // namespace carom::hybrid
