#pragma once

#include <optional>
#include <vector>

#include "kernel/predict/classical.hpp"

namespace carom::hybrid {

struct Solver {
  Method method = Method::taylor;
  std::optional<double> step{};
  int predict = 0;
  bool regula_falsi = false;
  double event_tolerance = 1e-15;
  std::optional<double> tolerance{};

  friend bool operator==(const Solver&, const Solver&) = default;
  [[nodiscard]] bool is_classical() const {
    return method != Method::taylor || predict > 0 || regula_falsi;
  }
};

template <class Real>
struct Step {
  Real length = Real(0.0);
  bool reaches_limit = false;
  std::optional<std::size_t> trigger{};  ///< The guard whose root ends it.
  bool needs_judging = false;  ///< Whether the guards must be judged at its end all the same.
};

/// Moves a part from one instant towards the next.
template <class Real>
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// `span` is the length of the run, or a guess at it.
  virtual void start(const Real& span) = 0;
  /// Plans a step of at most `limit`. Throws RunFailure.
  virtual Step<Real> plan(const Real& limit, bool after_instant) = 0;
  /// Sets the moving variables of `x` to their values `time` into the planned step.
  virtual void read(const Real& time, std::vector<Real>& x) = 0;
  /// Moves the state `time` into the planned step, and raises `peaks` to those on the way.
  virtual void commit(const Real& time, std::vector<Real>& peaks) = 0;
  /// A time over which the Taylor series are good.
  [[nodiscard]] virtual Real scale() const = 0;
  /// Whether no guard can ever change its sign.
  [[nodiscard]] virtual bool is_eventless() const { return false; }
  /// The state that holds the step far below the time over which anything changes.
  [[nodiscard]] virtual std::optional<std::size_t> stiff_variable() const { return std::nullopt; }

  double evaluations = 0;
};

}  // namespace carom::hybrid
