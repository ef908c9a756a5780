#pragma once

#include <array>
#include <string>
#include <vector>

#include "experiments/studies/design.hpp"
#include "kernel/symbolic/expression.hpp"

namespace carom {

/// The design of a solve: the points of the scan, for each combination of the listed values.
struct ScanDesign {
  Design design;            ///< The scanned factor varies fastest.
  std::size_t scanned = 0;  ///< Its index.
};

/// Throws InputError.
ScanDesign scan_design(const Request& request, const ModelInfo& model, Files& files);

/// What a solve looks for, with each name bound to a column or a constant: the two sides of an
/// equation, or one condition.
struct Target {
  struct Operand {
    std::size_t column = 0;  ///< In a row of the varied parameters and the wanted outputs.
    std::string constant{};  ///< In place of a column.
  };

  struct Side {
    std::string text;
    Expression expression;
    std::vector<Operand> operands{};
  };

  /// `varied` are the columns of the varied parameters. Throws InputError.
  Target(const Request& request, const std::vector<Column>& varied, const ModelInfo& model,
         const Simulation& simulation);

  [[nodiscard]] bool is_edge() const { return sides.size() == 1; }

  std::vector<Side> sides;
  std::vector<std::size_t> wanted;  ///< The first is the status.
};

}  // namespace carom
