#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/numeric/wide.hpp"
#include "kernel/schedule/time.hpp"

namespace carom::chain {

/// The number of a site. On a ring, numbers that differ by n mean the same one.
using SiteIndex = std::ptrdiff_t;

/// Neighbouring gaps whose collisions never end.
struct Collapse {
  enum Evidence {
    proof,
    proof_by_trial,
    clear_trial,  ///< It met a criterion in its first leg.
    trial,        ///< It met one later, or did not end.
    hasty,        ///< It met none in its first leg, and was broken off.
  };
  SiteIndex first = 0;
  SiteIndex last = 0;
  bool settles = false;  ///< Gravity, not the impacts alone, brings it to rest.
  Evidence evidence = proof;
};

/// What has passed the ends of the row.
template <class Real>
struct Transfers {
  Real last_impulse = Real(0.0);  ///< Across gap n.
  std::array<Real, 2> heat{Real(0.0), Real(0.0)};
  std::array<std::uint64_t, 2> draws{};
};

struct GapErrors {
  Wide gap, rate;
};

/// A run between two events. The general engine in doubles takes it up from a plain run, or from a
/// run in higher precision.
struct Midway {
  /// Sphere s and the gap after it.
  struct Site {
    Wide gap, rate, v;
    double x = 0;
    bool bonded = false;
    GapErrors errors;
    Time<double> last_struck;  ///< For law=tc.
    Wide last_struck_error;
  };

  std::vector<Site> sites{};
  Time<double> now{};
  Wide clock_error{};
  std::uint64_t collisions = 0;
  bool doubtful = false;
  Transfers<double> transfers{};
  Time<double> lifted_until{};
  std::optional<Collapse> collapse{};  ///< If that is the next event.
};

template <class Real>
Time<double> rounded_time(const Time<Real>& time) {
  const auto value = static_cast<double>(time.value());
  return {value, static_cast<double>(time - Time<Real>(Real(value)))};
}

}  // namespace carom::chain
