#pragma once

#include <array>
#include <vector>

#include "models/chain/engine/run.hpp"

namespace carom::chain {

/// Shows one run to a camera: a row of spheres or, under gravity, a column. It only reads the run.
template <class Real>
class Filming {
 public:
  Filming(const Run<Real>& run, Camera& camera)
      : run_(run), camera_(camera), upright_(run.parameters().g > 0) {
    constexpr std::array fills{colours::blue, colours::orange, colours::green,
                               colours::pink, colours::sky,    colours::red};
    const Parameters<Real>& p = run.parameters();
    Scene scene{.events = {"collision", "wall", "collapse"}};
    double low = 0;
    double high = 0;
    double widest = 0;
    for_each_sphere(p, [&](std::size_t i, const Sphere<Real>& sphere) {
      const auto diameter = static_cast<double>(p.diameter_of(i));
      if (i == 0) low = static_cast<double>(sphere.x) - diameter / 2;
      high = static_cast<double>(sphere.x) + diameter / 2;
      widest = std::max(widest, diameter);
      scene.shapes.push_back(p.n > most_told_apart
                                 ? Shape{.fill = fills[0], .width = 0}
                                 : Shape{.fill = fills[i % fills.size()], .width = 1});
      frame_.insert(frame_.end(), {0, 0, diameter / 2});
    });
    if (p.left) low -= static_cast<double>(*p.left);
    if (p.right) high += static_cast<double>(*p.right);
    const double size = high > low ? std::max(widest, (high - low) / 20) : 1;
    if (p.left) add_wall(scene, low, -size);
    if (p.right) add_wall(scene, high, size);
    camera.begin(scene, 0);
  }

  /// The frames up to the next event or the end.
  void approach(const Real& t, bool is_end) {
    reached_ = static_cast<double>(t);
    while (const std::optional<double> next = camera_.next_by(reached_, is_end)) {
      // The camera's times are rounded, and may lie just outside the flight.
      const Real time = *next >= reached_ ? t : larger(run_.time(), Real(*next));
      run_.read(time, [&](std::size_t i, const Sphere<Real>& sphere) {
        frame_[Scene::view_coordinates + 3 * i + (upright_ ? 1 : 0)] =
            static_cast<double>(sphere.x);
      });
      camera_.take(frame_);
    }
  }

  void add_event() {
    // An event counts the spheres from 1, with the walls on either side.
    const Happening<Real>& event = run_.last();
    const std::size_t last = std::min<std::size_t>(event.last, run_.parameters().n);
    lit_.clear();
    for (std::size_t i = std::max<std::size_t>(event.first, 1); i <= last; ++i)
      lit_.push_back(i - 1);
    camera_.mark(reached_, event.kind, lit_);
  }

 private:
  static constexpr std::size_t most_told_apart = 100;

  // The sign of `size` is the side on which the wall is solid.
  void add_wall(Scene& scene, double face, double size) {
    scene.shapes.push_back(
        {.kind = Shape::polygon, .points = 4, .fill = colours::silver, .still = true});
    const double back = face + size / 4;
    for (const auto& [along, across] :
         {std::pair{face, size}, {back, size}, {back, -size}, {face, -size}}) {
      frame_.insert(frame_.end(), {upright_ ? across : along, upright_ ? along : across});
    }
  }

  const Run<Real>& run_;
  Camera& camera_;
  bool upright_;
  double reached_ = 0;
  std::vector<double> frame_ = std::vector<double>(Scene::view_coordinates, missing);
  std::vector<std::size_t> lit_;
};

}  // namespace carom::chain
