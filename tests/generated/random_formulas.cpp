#include "tests/generated/random_formulas.hpp"

#include <fmt/format.h>

namespace carom::test::generated {
namespace {

/// Keeps the order of a zero of `a`, and stays below 2.
Formula bounded(Draw& draw, const Formula& a) {
  return call(draw.among({Op::tanh, Op::atan, Op::sin}), a);
}

Formula positive(Draw& draw, const Formula& a) {
  const double least = draw.among({1.0, 1.0, 0.5, 2.0, 0.1});
  if (draw.one_in(3)) return (1 + least) + call(Op::cos, a);
  return least + power(a, draw.among({2, 2, 4}));
}

Formula smooth_function(Draw& draw, const Formula& a, const Formula& b) {
  const double c = draw.number(0.3, 2.5);
  const Formula small = bounded(draw, a);
  const Formula above_zero = positive(draw, a);
  switch (draw.below(20)) {
    case 0:
      return call(Op::sqrt, above_zero);
    case 1:
      return call(Op::log, above_zero);
    case 2:
      return call(Op::exp, draw.one_in(2) ? small : 0 - power(a, 2));
    case 3:
      return call(Op::sin, c * a);
    case 4:
      return call(Op::cos, c * a);
    case 5:
      return call(Op::tan, 0.8 * small);
    case 6:
      return call(draw.among({Op::asin, Op::acos}), 0.6 * small);
    case 7:
      return call(draw.among({Op::atan, Op::tanh}), c * a);
    case 8:
      return call(draw.among({Op::sinh, Op::cosh}), small);
    case 9:
      return 1 / call(Op::cosh, c * a);
    case 10:
      return {Op::atan2, {b + draw.level(-1, 1), above_zero}};
    case 11:
      return power(above_zero, draw.among({0.5, -0.5, 0.25, 1.0 / 3, -1.5, 0.7}));
    case 12:
      return power(above_zero, -draw.whole(1, 3));
    case 13:
      return power(small, draw.whole(2, 5));
    case 14:
      return power(draw.one_in(2) ? c : 1.5 + call(Op::sin, b), small);
    case 15:
      return b / above_zero;
    case 16:
      return small * b;
    case 17:
      return a + draw.sign() * b;
    case 18:
      return flat_function(draw, a);
    default:
      return sharp_function(draw, small - draw.number(-0.8, 0.8));
  }
}

Formula kinked_function(Draw& draw, const Formula& a, const Formula& b) {
  const Formula shifted = draw.one_in(2) ? a : a - draw.number(-1, 1);
  switch (draw.below(7)) {
    case 0:
      return call(Op::abs, shifted);
    case 1:
      return {Op::min, {shifted, b}};
    case 2:
      return {Op::max, {shifted, b}};
    case 3:
      return shifted * call(Op::abs, bounded(draw, shifted));
    case 4:
      return flat_function(draw, call(Op::abs, shifted));
    case 5:
      return flat_function(draw, {draw.among({Op::min, Op::max}), {0, shifted}});
    default: {
      // A branch point that the motion passes through.
      const Formula distance = call(Op::abs, Formula::time() - draw.number(0, 2));
      return a + call(Op::tanh, power(distance, draw.among({1.5, 2.5, 3.5})));
    }
  }
}

Formula jumping_function(Draw& draw, const Formula& a, const Formula& b) {
  const Formula shifted = a - draw.level(-1, 1);
  switch (draw.below(5)) {
    case 0:
      return 0.5 * call(Op::sign, shifted);
    case 1:
      return 0.5 * call(Op::floor, 2 * shifted);
    case 2:
      return {Op::mod, {shifted, draw.among({1.0, 0.7, 0.25, -0.6})}};
    case 3:
      return {Op::atan2, {shifted, call(Op::cos, b) - 1.5}};
    default:
      return {Op::if_positive, {shifted, b, bounded(draw, a)}};
  }
}

}  // namespace

Formula flat_function(Draw& draw, const Formula& a) {
  const int low = draw.whole(2, 8);
  const int high = draw.among({9, 12, 19, 20, 21, 22, 25, 30, 41, 64, 101});
  const Formula raised = power(a, low);
  switch (draw.below(10)) {
    case 0:
      return call(draw.among({Op::tanh, Op::atan}), raised);
    case 1:
      return call(Op::exp, 0 - power(a, low - low % 2));
    case 2:
      return 1 / (1 + power(raised, 2));
    case 3:
      return power(call(draw.among({Op::sin, Op::tanh}), a), high);
    case 4:
      return call(Op::tanh, power(a / draw.among({1, 2, 3}), high));
    case 5:
      return call(draw.among({Op::cos, Op::sin}), 2 * call(Op::tanh, raised));
    case 6:
      return call(Op::log, 1 + power(raised, 2)) / low;
    case 7:
      return power(1 + power(raised, 2), draw.among({-0.5, 0.1, -2.0}));
    case 8:
      return power(call(Op::sin, a) - call(Op::tanh, a), low - 1);
    default:
      return power(0.5 - 0.5 * call(Op::cos, a), low);
  }
}

Formula sharp_function(Draw& draw, const Formula& a) {
  const double rate = draw.among({5, 10, 30, 60, 100});
  const Formula steep = draw.sign() * rate * a;
  const Formula growth = call(Op::exp, steep);
  switch (draw.below(8)) {
    case 0:
      return call(Op::log, 1 + growth) / rate;
    case 1:
      return call(Op::atan, growth);
    case 2:
      return 1 / (1 + growth);
    case 3:
      return growth / (1 + growth);
    case 4:
      return call(Op::log, call(Op::cosh, steep)) / rate;
    case 5:
      return call(Op::tanh, steep);
    case 6:
      return call(Op::sqrt, 1 + power(steep, 2)) / rate;
    default:
      return call(Op::exp, 0 - power(steep / 2, 2));
  }
}

Formula random_formula(Draw& draw, const std::vector<Formula>& leaves, Texture texture, int depth) {
  Formula result = draw.among(leaves);
  const int layers = draw.whole(1, depth);
  const int rough_layer = texture == Texture::smooth ? -1 : draw.below(layers);
  for (int layer = 0; layer < layers; ++layer) {
    const Formula other = draw.among(leaves);
    if (layer != rough_layer) {
      result = smooth_function(draw, result, other);
    } else if (texture == Texture::kinks) {
      result = kinked_function(draw, result, other);
    } else {
      result = jumping_function(draw, result, other);
    }
  }
  return result;
}

std::string random_wall(Draw& draw, const std::string& gap) {
  const char* pattern = draw.among({"{0} < 0",
                                    "{0} < 0",
                                    "{0} <= 0",
                                    "0 > {0}",
                                    "-{0} >= 0",
                                    "{0}^3 < 0",
                                    "{0}^5 < 0",
                                    "{0}^9 < 0",
                                    "{0}*{0}*{0} < 0",
                                    "{0}*abs({0}) < 0",
                                    "{0} + {0}^3 < 0",
                                    "{0}*(2 + sin(3*tau)) < 0",
                                    "1e-20*{0} < 0",
                                    "1e15*{0} < 0",
                                    "{0}/(1 + {0}^2) < 0",
                                    "{0}^3*(2 + cos({0})) < 0",
                                    "tanh(5*{0}) < 0",
                                    "tanh({0})^3 < 0",
                                    "atan({0}^3) < 0",
                                    "sign({0}) < 0",
                                    "exp({0}) < 1",
                                    "min({0}, 0.1) < 0"});
  return fmt::format(fmt::runtime(pattern), gap);
}

}  // namespace carom::test::generated
