#pragma once

#include <array>
#include <string>
#include <vector>

#include "experiments/studies/design.hpp"
#include "kernel/symbolic/expression.hpp"

namespace carom {

/// The design of a solve: one factor, over the points of the scan. Throws InputError.
Design scan_design(const Request& request, const ModelInfo& model);

/// The equation of a solve, with each name bound to a column or a constant.
struct Target {
  struct Operand {
    std::size_t column = 0;  ///< In a row of the varied parameter and the wanted outputs.
    std::string constant{};  ///< In place of a column.
  };

  struct Side {
    std::string text;
    Expression expression;
    std::vector<Operand> operands{};
  };

  /// `varied` is the name of the varied parameter's column. Throws InputError.
  Target(const std::string& text, const std::string& varied, const ModelInfo& model,
         const Simulation& simulation);

  std::vector<Side> sides;
  std::vector<std::size_t> wanted;
};

}  // namespace carom
