#pragma once

#include <deque>

#include "models/hybrid/run/part_run.hpp"

namespace carom::hybrid {

/// The variables of all parts at one time, and what is shown of them.
template <class Real>
class Readings {
 public:
  using Parts = std::deque<PartRun<Real>>;

  explicit Readings(const CompiledModel& system)
      : x(system.parts.size()), system_(system), shown_(x.size()), joints_(system.joints, 0) {}

  /// `time` lies in the planned step of each part.
  void read(Parts& parts, const Time<Real>& time) {
    for (std::size_t i = 0; i < x.size(); ++i) parts[i].read(time, x[i]);
  }
  /// The same, and then what is shown.
  void show(Parts& parts, const Time<Real>& time) {
    read(parts, time);
    for (std::size_t i = 0; i < x.size(); ++i) parts[i].context.read_shown(x[i], shown_[i]);
    const auto piece = [&](std::size_t i) { return shown(system_.pieces[i]); };
    joints_.set_steady(piece, piece);
  }

  [[nodiscard]] const Real& variable(Place place) const { return x[place.part][place.index]; }
  [[nodiscard]] const Real& shown(Place place) const {
    return place.part == Place::joint ? joints_[system_.joints.slot(static_cast<Node>(place.index))]
                                      : shown_[place.part][place.index];
  }

  std::vector<std::vector<Real>> x;  ///< By part.

 private:
  const CompiledModel& system_;
  std::vector<std::vector<Real>> shown_;
  Taylor<Real> joints_;
};

}  // namespace carom::hybrid
