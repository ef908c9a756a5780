// The event loop of the spheres.
#pragma once

#include <memory>
#include <optional>

#include "models/model.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

/// Changes a State one event at a time. Times are those of its epoch, which a new epoch sets back.
class Gas {
 public:
  struct Next {
    enum Kind { collision, wall, kick };

    Kind kind = collision;
    double time = 0;
    BodyId first = 0;
    BodyId second = 0;  ///< A body above `first`, or a wall, counted from the lower one of x.
  };

  virtual ~Gas() = default;

  /// The next event, if it comes by `limit`. Throws RunFailure and Interrupted, as do the others.
  virtual std::optional<Next> peek(double limit) = 0;
  /// Acts on what peek() has just given.
  virtual void fire(const Next& next) = 0;
  /// Fires events until the tally has `collisions`, or the epoch ends, or none is left by `limit`.
  /// Returns false in the last case.
  virtual bool run(double limit, double collisions) = 0;
};

/// `state` must outlive it.
std::unique_ptr<Gas> make_gas(State& state, Simd level, const Control& control);

}  // namespace carom::spheres
