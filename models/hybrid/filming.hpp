#pragma once

#include <deque>

#include "models/hybrid/constants.hpp"
#include "models/hybrid/engine/machine.hpp"

namespace carom::hybrid {

/// Shows one run to a camera. It only reads the parts.
template <class Real>
class Filming {
 public:
  Filming(const Plan& plan, std::deque<Machine<Real>>& parts, Camera& camera, const Real& start)
      : shapes_(plan.compiled->shapes), parts_(parts), camera_(camera), last_(start) {
    Constants<Real> constants(plan);
    for (const Real& value : constants.read({}, 0)) values_.push_back(static_cast<double>(value));
    constants_ = values_.size();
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
    values_.resize(constants_);
    values_.push_back(static_cast<double>(time.value()));
    for (Machine<Real>& machine : parts_) {
      const Part& part = machine.state.part;
      machine.read(time, x_);
      for (std::size_t k = 1; k <= part.states.size(); ++k)
        values_.push_back(static_cast<double>(x_[k]));
      machine.state.read_shown(x_, shown_);
      for (std::size_t k = 0; k < part.definitions.size(); ++k)
        values_.push_back(static_cast<double>(shown_[k]));
    }
    shapes_.place(values_, frame_);
    camera_.take(frame_);
  }

  const Shapes& shapes_;
  std::deque<Machine<Real>>& parts_;
  Camera& camera_;
  Time<Real> last_;
  std::size_t constants_ = 0;
  std::vector<double> values_, frame_;
  std::vector<Real> x_, shown_;
};

}  // namespace carom::hybrid
