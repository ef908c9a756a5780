// Expressions and statements that know where they stand in the file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/symbolic/expression.hpp"
#include "models/hybrid/definition.hpp"

namespace carom::hybrid {

struct Formula {
  /// A name is looked up behind each of `scopes` in turn, such as "earth." and "". Throws
  /// InputError.
  Formula(Text text, std::vector<std::string> scopes);
  /// A part of the expression, with the same place and scopes.
  Formula(const Formula& whole, Expression part)
      : source(whole.source), scopes(whole.scopes), expression(std::move(part)) {}

  std::shared_ptr<const Text> source;  ///< Shared, since a long one may have many parts.
  std::vector<std::string> scopes;
  Expression expression;
};

/// NAME = FORMULA, or NAME' = FORMULA
struct Statement {
  Text name;
  bool is_rate = false;
  Formula formula;
};

/// Splits at semicolons and line ends, apart from those inside a formula. Throws InputError.
std::vector<Statement> parse_statements(const Text& text, const std::vector<std::string>& scopes);

/// Throws InputError unless a model may give this name to a quantity.
void check_name(const Text& name);

/// The same for an event, a mode or a part, whose names may also hold '-'.
void check_label(const Text& name);

}  // namespace carom::hybrid
