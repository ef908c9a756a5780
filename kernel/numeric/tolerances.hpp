// Every margin by which the equation engine tells a number from rounding, with its reason. None has
// a unit. Those that multiply an error take the first-order bound of noisy.hpp.
#pragma once

#include <cstddef>

namespace carom::tolerance {

// Values, in multiples of their error.

/// A value this near is zero. The bound covers the formula, and as much again covers the root.
inline constexpr double zero = 2;
/// An operand this near is on its kink: two values that each count as equal to a third.
inline constexpr double on_kink = 2 * zero;
/// The same at the instant of that kink, whose time is known to `instant` roundings on either side.
inline constexpr double at_jump = 16 * on_kink;
/// A value this far from zero is not what a few hundred operations have left of it.
inline constexpr double clear = 256;
/// A gap may change by this much in one instant, through a cascade of impacts and projections.
inline constexpr double gap_drift = 16 * clear;
/// A state that resets change by less has reached its limit: a million of them add up to this.
inline constexpr double unchanged = 0x1p20;
/// Half the digits of a double, less a few. A speed this clear has seven digits, so no judgement of
/// it is in doubt, and a law that is probed with it shows its first term alone.
inline constexpr double beyond_doubt = 0x1p24;
/// Where a root is found by the classical methods, a guard may be this far past it.
inline constexpr double classical_overshoot = 4096;
/// The root of a guard is multiple if its slope changes by its own size within this much of zero.
inline constexpr double multiple_root = 4096;

// Times.

/// Roundings of the clock within which two times are one instant: two sums and two roots.
inline constexpr double instant = 4;
/// Instants within which events may be tied after all, once their guards' errors are counted.
inline constexpr double near_tie = 64;
/// Instants that a flight must last for the fast path: twice those in which a switch's speed is
/// spent.
inline constexpr double clear_flight = 16;
/// A root's branch point at the top of each bounce takes this many roundings of time to cross.
inline constexpr double branch_point = 1024;
/// Firings within this part of the elapsed time are crowded. Bounces that rounding of the height
/// ends are about the square root of a rounding apart, 2^-26.
inline constexpr double crowded = 0x1p-20;
/// Flights may go unresolved once they are this part of the longest step. They are then lower than
/// the highest by its square, which is half the digits of a double.
inline constexpr double finest_flight = 0x1p-13;
/// A step this small a part of an instant has not moved the clock.
inline constexpr double stall = 0x1p-10;

/// A step in which one instant is a larger part than this is too short to tell its roots apart.
inline constexpr double blurred_step = 1e-3;
/// A start may come from a run that was 2^16 times as long as the time scale of its motion, and
/// then is uncertain by this part of that scale.
inline constexpr double start_time = 0x1p-36;
/// The first step from a start, where the clock has no rounding yet, in roundings of the span.
inline constexpr double first_step = 0x1p-30;
/// Steps across a branch point double, and give up at this part of the span. Euler's error is then
/// its square, a few roundings.
inline constexpr double longest_creep = 0x1p-24;

// Steps.

/// Below this, rounding is absolute: it is 2^12 times the smallest normal double.
inline constexpr double smallest_exact = 0x1p-1010;
/// Its square root. A series of something smaller may have lost its products to underflow.
inline constexpr double smallest_checked = 0x1p-505;
/// In tolerances, how far a slope may miss at the end of a step. It misses by about twenty times
/// what the value does.
inline constexpr double slope = 64;
/// In roundings, a miss that is not worth an analysis of errors. It costs a value under 1e-13.
inline constexpr double harmless_miss = 0x1p13;
/// A series that only warns of a singularity needs half the digits, and two more.
inline constexpr double warning_series = 0x1p28;
/// A product whose first six terms are this small a part of it may hide beyond the last.
inline constexpr double flat_product = 0x1p-30;
/// The step then starts this much shorter, so that the product grows into sight over five steps.
inline constexpr double flat_start = 0x1p-20;
/// A unit of time that made a series overflow shrinks by this: 2^-960 at order 20.
inline constexpr double overflow = 0x1p-48;

/// The outline of a guard over a step is widened by this part, which is far more than its rounding.
inline constexpr double outline = 1e-4;

// Laws.

/// The speed or depth at which a law is probed where the state is exactly zero and has no error.
inline constexpr double slightest = 1e-30;
/// Steps whose ratio is within this of 1 do not shrink: half the digits of their differences.
inline constexpr double steady_ratio = 1e-9;
/// A failure is put down to a pivot of the mass matrix that has fallen to this part of its start,
/// or to friction that leaves this part of a force's effect. Both are far from any sound motion.
inline constexpr double singular_pivot = 1e-6;
inline constexpr double jammed = 1e-4;

/// A restitution within this of 0 gives nothing back. It is 16 / beyond_doubt.
inline constexpr double no_restitution = 1e-6;
/// A reset that leaves more than this of an approach along the motion does not hold it. That probe
/// has gone a little way, so it is less sharp.
inline constexpr double passing = 1e-3;
/// A slow approach that comes back faster than this has had a kick, which no force can stand for.
inline constexpr double kick = 4;
/// Rounds at one instant after which a cascade is endless. At a restitution of 0.998, speeds have
/// by then fallen to rounding.
inline constexpr std::size_t longest_cascade = 20'000;

}  // namespace carom::tolerance
