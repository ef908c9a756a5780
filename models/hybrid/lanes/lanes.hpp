#pragma once

#include <cstdint>
#include <memory>

#include "models/hybrid/state/state.hpp"

namespace carom::hybrid {

/// Runs that are in one regime, each in a SIMD lane. They take the same steps and simple instants
/// as they would alone, and leave their lanes for anything else.
class Lanes {
 public:
  struct Settings {
    std::size_t order;
    double tolerance, longest_step;
    double most_rows;    ///< The row that ends a run.
    double record_from;  ///< From this time on, a run leaves for each of its rows.
    bool has_end;
  };

  virtual ~Lanes() = default;

  virtual void load(std::size_t lane, State<double>& state) = 0;
  /// `state` must be the one that was loaded.
  virtual void store(std::size_t lane, State<double>& state) = 0;

  /// Goes on until some of the `occupied` lanes must leave, or for a few milliseconds, and returns
  /// those. Each is a bit.
  virtual std::uint64_t advance(std::uint64_t occupied) = 0;
};

/// 1 if this level has none.
std::size_t lane_count(Simd level, const Regime& regime);

/// `sample` is any state in that regime.
std::unique_ptr<Lanes> make_lanes(Simd level, const Part& part, const Regime& regime,
                                  State<double>& sample, const Lanes::Settings& settings);

}  // namespace carom::hybrid
