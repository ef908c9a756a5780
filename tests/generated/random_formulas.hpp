// Random formulas that have a value everywhere, and seldom grow fast.
#pragma once

#include <string>
#include <vector>

#include "tests/generated/draw.hpp"
#include "tests/generated/formula.hpp"

namespace carom::test::generated {

enum class Texture { smooth, kinks, jumps };

/// Nests one to `depth` functions around some of the leaves.
Formula random_formula(Draw& draw, const std::vector<Formula>& leaves, Texture texture, int depth);

/// A function of `a` whose series has long gaps where `a` is 0.
Formula flat_function(Draw& draw, const Formula& a);

/// A sharp bend, step or pulse where `a` is 0. Far from there, the terms of its series cancel.
Formula sharp_function(Draw& draw, const Formula& a);

/// One of many ways to write `gap < 0` as a guard.
std::string random_wall(Draw& draw, const std::string& gap);

}  // namespace carom::test::generated
