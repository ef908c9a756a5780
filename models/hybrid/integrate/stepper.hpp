#pragma once

#include <optional>
#include <vector>

#include "kernel/predict/classical.hpp"
#include "kernel/predict/step_control.hpp"
#include "models/hybrid/integrate/segment.hpp"

namespace carom::hybrid {

// A run with no end time fails after this many steps of a part, or at this time.
inline constexpr double most_steps_without_end = 2'000'000;
inline constexpr double latest_time_without_end = 1e200;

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

  template <class Real>
  [[nodiscard]] Real tolerance_in() const {
    return larger<Real>(Real(tolerance.value_or(0)), epsilon<Real>());
  }

  template <class Real>
  [[nodiscard]] std::size_t order_in() const {
    using std::frexp;
    int exponent = 0;
    static_cast<void>(frexp(tolerance_in<Real>(), &exponent));
    return taylor_order(1 - exponent);
  }
};

/// Plans the segments of a part. It remembers nothing from one to the next that is not in the
/// state.
template <class Real>
class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual void start() {}
  /// Plans a step of at most `limit`. Throws RunFailure.
  virtual const Segment<Real>& plan(const Real& limit) = 0;
  /// Ends the planned segment sooner.
  virtual void cut(const Real& length) = 0;
  /// Sets the moving variables of `x` to their values `time` into the planned step.
  virtual void read(const Real& time, std::vector<Real>& x) = 0;

  /// Whether no guard can ever change its sign.
  [[nodiscard]] virtual bool is_eventless() const { return false; }
  /// The state whose stability alone holds the planned step down.
  [[nodiscard]] virtual std::optional<std::size_t> stiff_variable() const { return std::nullopt; }
};

}  // namespace carom::hybrid
