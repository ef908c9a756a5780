// Draws a model with its units and options, runs it, and judges the result.
#pragma once

#include <cstdint>
#include <string>

#include "tests/generated/families.hpp"

namespace carom::test::generated {

struct Verdict {
  enum class Kind { right, unjudged, wrong };

  Kind kind;
  std::string text;  ///< Why there is no verdict, or all that is needed to repeat a finding.
};

const Family& family_of(std::uint64_t number);

/// The model depends on `number` alone. A run that takes `patience` seconds of CPU time is wrong.
Verdict try_model(std::uint64_t number, double patience);

}  // namespace carom::test::generated
