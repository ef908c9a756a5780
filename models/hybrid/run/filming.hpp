#pragma once

#include "models/hybrid/run/constants.hpp"
#include "models/hybrid/run/readings.hpp"

namespace carom::hybrid {

/// Shows one run to a camera. It only reads the parts.
template <class Real>
class Filming {
 public:
  Filming(const Plan& plan, std::deque<PartRun<Real>>& parts, Camera& camera, const Real& start)
      : system_(plan.system),
        shapes_(plan.compiled->shapes),
        parts_(parts),
        camera_(camera),
        last_(start),
        readings_(system_) {
    Constants<Real> constants(plan);
    for (const Real& value : constants.read({}, 0)) values_.push_back(static_cast<double>(value));
    camera.begin(shapes_.scene(), static_cast<double>(start));
  }

  /// The frames up to the end of a step, before its events.
  void approach(const Time<Real>& time, bool is_end) {
    const auto end = static_cast<double>(time.value());
    while (const std::optional<double> next = camera_.next_by(end, is_end)) {
      // The camera's times are rounded, and may lie just outside the step.
      const bool at_start = *next <= static_cast<double>(last_.value());
      take(*next >= end ? time : at_start ? last_ : Time<Real>(Real(*next)));
    }
    last_ = time;
  }

  void add_event(std::size_t word) {
    camera_.mark(static_cast<double>(last_.value()), word, shapes_.lit_by(word));
  }

 private:
  void take(const Time<Real>& time) {
    values_.resize(system_.defaults.size());
    values_.push_back(static_cast<double>(time.value()));
    readings_.show(parts_, time);
    for (const Place place : system_.states)
      values_.push_back(static_cast<double>(readings_.variable(place)));
    for (const Place place : system_.definitions)
      values_.push_back(static_cast<double>(readings_.shown(place)));
    shapes_.place(values_, frame_);
    camera_.take(frame_);
  }

  const CompiledModel& system_;
  const Shapes& shapes_;
  std::deque<PartRun<Real>>& parts_;
  Camera& camera_;
  Time<Real> last_;
  std::vector<double> values_, frame_;
  Readings<Real> readings_;
};

}  // namespace carom::hybrid
