// From the rows of a plot to the shapes to draw.
#pragma once

#include <string>
#include <vector>

#include "experiments/report/plot.hpp"

namespace carom {

struct Point {
  double x = 0;
  double y = 0;  ///< Missing breaks a line.
  double shade = 0;
};

struct Curve {
  std::string name;
  std::vector<Point> points{};
  std::vector<Point> marks{};         ///< Where events happen.
  std::vector<double> infinite_at{};  ///< The x at which y is infinite.
};

struct Curves {
  std::vector<Curve> curves;
  bool shaded = false;  ///< `by` has too many values for a curve each, so it colours the points.
  bool log_x = false;
  bool log_y = false;
  std::optional<double> level{};  ///< The one value of y, if it varies by no more than rounding.
  double bar_width = 0;
  std::string remark{};  ///< What the figure leaves out.
};

Curves curves_of(const PlotData& data);

}  // namespace carom
