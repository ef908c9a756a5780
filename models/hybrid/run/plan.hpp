// A system with the settings of one study: all that its runs share.
#pragma once

#include <deque>
#include <memory>

#include "models/hybrid/compile/shapes.hpp"
#include "models/hybrid/integrate/stepper.hpp"
#include "models/hybrid/regime/part_code.hpp"

namespace carom::hybrid {

/// The parameters that every model has after its own, so that a sweep can vary the solver.
enum SolverParameter : std::size_t { solver_method, solver_step, solver_predict };

struct ModelCode {
  ModelCode(const Definition& definition, FastPath fast_path);

  CompiledModel system;
  Shapes shapes;
  std::deque<PartCode> code;
};

struct Plan {
  /// Throws InputError.
  Plan(std::shared_ptr<const ModelCode> model, Setup study);

  /// Throws InputError.
  [[nodiscard]] Solver solver(std::span<const Cells> inputs, std::size_t run) const;

  /// What the user gave for a parameter in one run.
  [[nodiscard]] std::optional<std::string> text_of(std::size_t parameter,
                                                   std::span<const Cells> inputs,
                                                   std::size_t run) const;

  /// A column of the inputs, or text.
  struct Given {
    std::optional<std::size_t> column{};
    std::string text{};
  };

  std::shared_ptr<const ModelCode> compiled;
  const CompiledModel& system;
  Setup setup;
  std::optional<double> until;
  Layout layout;
  bool has_stops = false;
  std::vector<std::optional<Given>> given;  ///< By parameter.
  bool varies_solver = false;
  Tape defaults;  ///< Gives the constants from those that are given.
  std::vector<Slot> default_slots;

 private:
  void compile_defaults();
  void make_layout();
};

/// How many runs go on at once.
std::size_t lanes_of(const Plan& plan);

/// Throws InputError if the run cannot start.
void check_start(const Plan& plan, std::span<const Cells> inputs, std::size_t run);

/// Runs a batch in double precision, or with --digits.
void run_batch(const Plan& plan, Runs& runs);
void run_batch_with_digits(const Plan& plan, Runs& runs);

}  // namespace carom::hybrid
