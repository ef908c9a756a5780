#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

/// A part whose text is parsed, before its names are resolved.
struct PartDraft {
  std::string prefix;
  const Definition* definition = nullptr;
  std::vector<Statement> equations{};  ///< Those of every mode.
  std::vector<Text> states{};
  std::vector<std::size_t> initial{};
  std::optional<std::size_t> initial_mode{};
  std::vector<Formula> finals{}, peaks{}, troughs{}, integrands{};  ///< What the outputs ask of it.
};

/// Puts each of `newer` in the place of the statement for the same name, or after all.
void overrule(std::vector<Statement>& statements, const std::vector<Statement>& newer);

/// Adds the names of its definitions to the system's. Throws InputError.
Part compile_part(const PartDraft& draft, CompiledModel& system);

}  // namespace carom::hybrid
