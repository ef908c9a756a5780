#include "experiments/report/gnuplot.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "experiments/report/curves.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                             "#E69F00", "#56B4E9", "#000000", "#999999"};

class Script : public GnuplotScript {
 public:
  Script(const PlotData& data, ImageFormat format)
      : data_(data), plot_(data.plot()), curves_(curves_of(data)) {
    constexpr std::array terminals{
        "svg size 760,460 dynamic font 'sans-serif,13' background 'white'",
        "pngcairo size 1520,920 font 'sans,10' fontscale 2 linewidth 2",
        "pdfcairo size 6.3in,3.8in font 'sans,12'"};
    line("set encoding utf8");
    line("set terminal {} noenhanced", terminals.at(static_cast<std::size_t>(format)));
    point_size_ = format == ImageFormat::png ? 2 : format == ImageFormat::pdf ? 0.7 : 1;
    add_frame();
    for (std::size_t i = 0; i < curves_.curves.size(); ++i) add_curve(i);
    if (!plot_.x_range.empty()) line("set xrange [{}:{}]", plot_.x_range[0], plot_.x_range[1]);
    if (!has_points_) line("set yrange [1:10]");
    if (parts_.empty()) throw NoFigure("no figure: there are no values to draw");
    line("plot {}", fmt::join(parts_, ", "));
  }

 private:
  void add_frame() {
    const bool histogram = plot_.kind == Plot::Kind::histogram;
    std::string y_label = histogram ? "runs" : fmt::format("{}", fmt::join(plot_.y, ", "));
    if (plot_.y.size() > 4) y_label = fmt::format("{} ... {}", plot_.y.front(), plot_.y.back());
    const std::string& remark = curves_.remark;
    line("set title {}",
         gnuplot_literal(remark.empty() ? plot_.title : plot_.title + " (" + remark + ")"));
    line("set xlabel {}", gnuplot_literal(plot_.x_label.empty() ? plot_.x : plot_.x_label));
    line("set ylabel {}", gnuplot_literal(plot_.y_label.empty() ? y_label : plot_.y_label));
    line(
        "set border 3 linecolor '#444444'; set tics nomirror out; set grid linetype 1 linecolor "
        "'#e4e4e4'");
    line(
        "set format '%.10g'; set key outside right top Left reverse samplen 2; set offsets 0, 0, "
        "graph 0.04, "
        "0");
    if (curves_.curves.size() > colours.size()) line("unset key");
    if (curves_.log_x) line("set logscale x; set format x '%g'");
    if (curves_.log_y) line("unset offsets; set logscale y; set format y '%g'");
    if (plot_.kind == Plot::Kind::lines) line("set autoscale xfix");
    if (histogram && !curves_.log_y) line("set yrange [0:*]");
    if (const std::optional<double> level = curves_.level) {
      line("set yrange [{}:{}]", *level - std::abs(*level) / 10, *level + std::abs(*level) / 10);
    }
    if (curves_.bar_width > 0) line("set boxwidth {}", curves_.bar_width);
    if (curves_.shaded) {
      line("set palette defined (0 '#440154', 1 '#31688E', 2 '#35B779', 3 '#FDE725')");
      line("set cblabel {}", gnuplot_literal(plot_.by));
      if (plot_.log_by) line("set logscale cb");
    }
    add_words('x', data_.series().front().column);
    if (plot_.y.size() == 1) add_words('y', data_.series()[1].column);
  }

  void add_words(char axis, const Column& column) {
    if (column.words.empty()) return;
    std::vector<std::string> tics;
    for (std::string word : column.words) {
      std::erase(word, '%');  // A tic's label is a format.
      tics.push_back(fmt::format("{} {}", gnuplot_literal(word), tics.size()));
    }
    line("set {0}tics ({1}); set {0}range [-0.5:{2}-0.5]", axis, fmt::join(tics, ", "),
         tics.size());
  }

  void add_curve(std::size_t index) {
    const Curve& curve = curves_.curves[index];
    const char* colour = colours.at(index % colours.size());
    std::size_t drawn = 0;
    line("$curve{} << END", index);
    for (const Point& point : curve.points) {
      const bool visible = curves_.log_y ? point.y > 0 : !std::isnan(point.y);
      visible ? line("{} {} {}", point.x, point.y, point.shade) : line("");
      drawn += visible ? 1 : 0;
    }
    line("END");
    has_points_ = has_points_ || drawn > 0;
    const bool named = curves_.curves.size() > 1;
    if (drawn > 0) {
      parts_.push_back(fmt::format("$curve{} {} {}", index, style(colour, drawn),
                                   named ? "title " + gnuplot_literal(curve.name) : "notitle"));
    }
    if (!curve.marks.empty()) {
      line("$marks{} << END", index);
      for (const Point& mark : curve.marks) line("{} {}", mark.x, mark.y);
      line("END");
      parts_.push_back(fmt::format(
          "$marks{} using 1:2 with points pointtype 6 pointsize {} linecolor 'black' {}", index,
          0.8 * point_size_, std::exchange(marked_, true) ? "notitle" : "title 'event'"));
    }
    if (curve.infinite_at.empty()) return;
    // Infinite values stand in a band along the top, on an axis of their own.
    line("$infinite{} << END\n{}\nEND", index, fmt::join(curve.infinite_at, "\n"));
    line("set y2range [0:1]");
    parts_.push_back(fmt::format(
        "$infinite{} using 1:({}) axes x1y2 with points pointtype 9 pointsize {} linecolor '{}' "
        "title {}",
        index, 0.99 - 0.018 * static_cast<double>(index % colours.size()), 0.7 * point_size_,
        named ? colour : colours[1],
        gnuplot_literal(named ? curve.name + ": infinite" : "infinite")));
  }

  [[nodiscard]] std::string style(const char* colour, std::size_t points) const {
    if (plot_.kind == Plot::Kind::histogram) {
      return fmt::format("using 1:2 with boxes fill solid 0.55 linecolor '{}'", colour);
    }
    const double size = point_size_ * (points > 5000 ? 0.15 : points > 300 ? 0.3 : 0.7);
    if (curves_.shaded) {
      return fmt::format("using 1:2:3 with points pointtype 7 pointsize {} linecolor palette",
                         size);
    }
    if (plot_.kind == Plot::Kind::scatter || points == 1) {
      return fmt::format("using 1:2 with points pointtype 7 pointsize {} linecolor '{}'", size,
                         colour);
    }
    if (plot_.kind == Plot::Kind::steps)
      return fmt::format("using 1:2 with linespoints pointtype 7 pointsize {} linecolor '{}'",
                         0.7 * size, colour);
    return fmt::format("using 1:2 with lines linewidth 1.8 linecolor '{}'", colour);
  }

  const PlotData& data_;
  const Plot& plot_;
  Curves curves_;
  double point_size_ = 1;
  bool has_points_ = false;
  bool marked_ = false;
  std::vector<std::string> parts_;
};

}  // namespace

ImageFormat image_format_of(const std::filesystem::path& path) {
  static const std::vector<std::string> names{".svg", ".png", ".pdf"};
  const auto found = std::ranges::find(names, lower_case(path.extension().string()));
  if (found == names.end()) refuse("the figure '{}' must end in .svg, .png or .pdf", path.string());
  return static_cast<ImageFormat>(found - names.begin());
}

std::string draw(const PlotData& data, ImageFormat format) {
  return run_gnuplot(Script(data, format).text());
}

}  // namespace carom
