// each(EXPRESSION): a vector with a value for each body.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "models/random.hpp"

namespace carom {

/// The expression, if the text is each(EXPRESSION).
std::optional<std::string_view> formula_of_each(std::string_view text);

/// Whether the text is a valid each() with a draw in it.
bool has_draws(std::string_view text);

/// Its values for i = 1 to n. It may use i, n and draws. Real is double or Precise. Throws
/// InputError.
template <class Real>
std::vector<Real> values_of_each(std::string_view formula, std::size_t n, Random random);

}  // namespace carom
