// The frames of one run, ready for the player or a GIF.
#pragma once

#include "experiments/animation/survey.hpp"
#include "experiments/studies/study.hpp"

namespace carom {

/// One coordinate in each frame, or once if it never changes.
struct Track {
  [[nodiscard]] double operator[](std::size_t frame) const {
    return values[values.size() == 1 ? 0 : frame];
  }

  std::vector<double> values;
};

/// Where a coordinate is drawn, given Shape::period.
inline double wrapped(double at, double period) {
  return period > 0 ? at - period * std::floor(at / period) : at;
}

struct Film {
  static constexpr int width = 720;  ///< In pixels.

  [[nodiscard]] double duration() const { return times.back() - times.front(); }

  Scene scene;
  std::vector<Mark> marks;
  std::vector<double> times{};  ///< One comes twice if the picture jumps there.
  std::vector<Track> tracks{};  ///< In the order of a frame. The centre of the view is filled in.
  int height = 0;
  double scale = 1;  ///< Pixels for each unit of length.
  double grid = 1;   ///< The length between the lines of the background.
  double pace = 1;   ///< Simulated time for each second of playing.
};

/// Runs the study again, for frames on an even grid and on both sides of each mark. `survey` has
/// watched its first run. Throws Interrupted, or NoFigure if the run failed before any frame.
Film make_film(const Study& study, const Survey& survey, Control& control);

}  // namespace carom
