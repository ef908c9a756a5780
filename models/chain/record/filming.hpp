#pragma once

#include <vector>

#include "models/chain/engine/happening.hpp"
#include "models/chain/start.hpp"
#include "models/scene.hpp"

namespace carom::chain {

/// Shows one run to a camera: a row of spheres or, under gravity, a column. A ring is drawn cut
/// open, so a sphere that leaves at one end comes back at the other.
class Filming {
 public:
  Filming(const Parameters<double>& parameters, Camera& camera);

  /// The frames up to the next event or the end.
  template <class AnyRun, class Real>
  void approach(AnyRun& run, const Real& t, bool is_end) {
    reached_ = static_cast<double>(t);
    while (const std::optional<double> next = camera_.next_by(reached_, is_end)) {
      // The camera's times are rounded, and may lie just outside the flight.
      const Real time = *next >= reached_ ? t : larger<Real>(run.time(), Real(*next));
      run.read(time, [&](std::size_t i, const Sphere<Real>& sphere) {
        place_sphere(i, static_cast<double>(sphere.x));
      });
      take(static_cast<double>(time));
    }
  }

  template <class Real>
  void add_event(const Happening<Real>& event) {
    mark(event.kind, event.first, event.last);
  }

 private:
  void place_sphere(std::size_t i, double x);
  void place_wall(std::size_t number, double face, double size);
  void take(double time);
  void mark(std::size_t kind, std::size_t first, std::size_t last);

  const Parameters<double>& p_;
  Camera& camera_;
  bool upright_;
  double low_ = 0;
  double length_ = 0;  // Of a ring.
  double wall_size_ = 0;
  double reached_ = 0;
  std::vector<double> frame_;
  std::vector<std::size_t> lit_;
};

}  // namespace carom::chain
