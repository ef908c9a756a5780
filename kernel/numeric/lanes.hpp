// What shared code needs to treat a plain number as a batch of one lane.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "kernel/numeric/scalar.hpp"

namespace carom {

/// What a comparison gives: a bool, or one for each lane.
template <class Number>
using MaskOf = decltype(std::declval<Number>() < std::declval<Number>());

template <class Number>
inline constexpr std::size_t lanes_in = 1;

template <class Number>
requires requires { Number::lanes; }
inline constexpr std::size_t lanes_in<Number> = Number::lanes;

/// The type of one lane.
template <class Number>
using ScalarOf = std::conditional_t<lanes_in<Number> == 1, Number, double>;

template <class Number>
requires(lanes_in<std::remove_const_t<Number>> == 1) Number& lane_of(Number& number,
                                                                     std::size_t /*lane*/) {
  return number;
}

template <class Action>
void for_each_lane(bool chosen, const Action& action) {
  if (chosen) action(std::size_t{0});
}

#ifdef __x86_64__
template <class Action>
[[gnu::target("fma"), gnu::flatten]] auto call_with_fma(const Action& action) {
  return action();
}
#endif

/// Calls `action`, compiled so that multiply_add on doubles is one instruction if the processor has
/// it. The result is the same without.
template <class Real, class Action>
auto fused(const Action& action) {
#ifdef __x86_64__
  if constexpr (std::is_same_v<Real, double>) {
    if (__builtin_cpu_supports("fma")) return call_with_fma(action);
  }
#endif
  return action();
}

}  // namespace carom
