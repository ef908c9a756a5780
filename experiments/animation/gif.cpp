// A film as a gnuplot script with a plot for each frame. It draws what player.js does.
#include <algorithm>
#include <numbers>

#include <fmt/ranges.h>

#include "experiments/animation/formats.hpp"
#include "experiments/report/gnuplot_process.hpp"

namespace carom {
namespace {

constexpr double frames_per_second = 25;
constexpr double most_frames = 750;
constexpr double most_coordinates = 2e6;  // In all frames together.
constexpr std::size_t most_trail_points = 500;
constexpr double flash_frames = 4;
constexpr Colour flash_colour = 0xFF2D1A;
constexpr int strip = 28;  // Pixels under the picture, for the clock and the marks.

/// In pixels from the lower left corner of the picture.
struct Pixel {
  double x, y;
};

Colour paler(Colour colour) { return ((colour >> 1U) & 0x7F7F7FU) + 0x808080U; }

class GifScript : public GnuplotScript {
 public:
  explicit GifScript(const Film& film) : film_(film) {
    const double room = most_coordinates / static_cast<double>(film.tracks.size());
    const auto intervals = static_cast<int>(
        std::ceil(std::min({film.duration() / film.pace * frames_per_second, most_frames, room})));
    step_ = intervals > 0 ? film.duration() / intervals : 0;
    line("set encoding utf8");
    line("set terminal gif animate delay {} loop 0 size {},{} font 'sans,11' noenhanced",
         100 / frames_per_second, Film::width, film.height + strip);
    line("unset border; unset tics; unset key; set margins 0, 0, 0, 0; set clip two");
    line("set xrange [0:{}]; set yrange [{}:{}]", Film::width, -strip, film.height);
    line("$marks << END");
    for (const Mark& mark : film.marks) line("{0:.0f} -7\n{0:.0f} -21\n", on_timeline(mark.time));
    line("END");
    for (int i = 0; i < intervals; ++i) add_frame(film.times.front() + i * step_);
    add_frame(film.times.back());
  }

 private:
  void add_frame(double t) {
    frame_ = frame_by(t);
    const std::size_t next = std::min(frame_ + 1, film_.times.size() - 1);
    const double length = film_.times[next] - film_.times[frame_];
    const double share = length > 0 ? (t - film_.times[frame_]) / length : 0;
    values_.clear();
    for (const Track& track : film_.tracks) {
      const double from = track[frame_];
      values_.push_back(std::isnan(track[next]) ? from : from + share * (track[next] - from));
    }
    std::vector<bool> lit(film_.scene.shapes.size());
    for (const Mark& mark : film_.marks) {
      if (mark.time > t || mark.time < t - flash_frames * step_) continue;
      for (const std::size_t shape : mark.lit) lit[shape] = true;
    }
    line("unset label");
    add_grid();
    std::size_t first = Scene::view_coordinates;
    for (std::size_t i = 0; i < lit.size(); ++i) {
      const Shape& shape = film_.scene.shapes[i];
      if (shape.trail > 0) add_trail(shape, first, t);
      add_shape(shape, first, lit[i]);
      first += shape.coordinates();
    }
    add_strip(t);
    line("plot {}\n{}", fmt::join(styles_, ", "), data_);
    styles_.clear();
    data_.clear();
  }

  [[nodiscard]] std::size_t frame_by(double t) const {
    const auto after = std::ranges::upper_bound(film_.times, t) - film_.times.begin();
    return after > 0 ? static_cast<std::size_t>(after) - 1 : 0;
  }

  [[nodiscard]] Pixel pixel(double x, double y) const {
    return {(x - values_[Scene::centre_x]) * film_.scale + Film::width / 2.0,
            (y - values_[Scene::centre_y]) * film_.scale + film_.height / 2.0};
  }

  [[nodiscard]] double on_timeline(double t) const {
    constexpr double left = 130;
    const double share = film_.duration() > 0 ? (t - film_.times.front()) / film_.duration() : 0;
    return left + share * (Film::width - left - 12);
  }

  void add_grid() {
    const double step = film_.grid * film_.scale;
    const Pixel origin = pixel(0, 0);
    const Pixel corner{std::fmod(origin.x, step), std::fmod(origin.y, step)};
    const Pixel gap{missing, missing};
    std::vector<Pixel> path;
    for (int i = 0; (i - 1) * step < Film::width; ++i) {
      const Pixel at{corner.x + i * step, corner.y + i * step};
      path.insert(path.end(), {{at.x, 0}, {at.x, 1e4}, gap, {0, at.y}, {1e4, at.y}, gap});
    }
    stroke(path, 0xEEEEEE, 1);
  }

  void add_trail(const Shape& shape, std::size_t first, double t) {
    const std::size_t x = first + 2 * (shape.points - 1);
    const std::size_t oldest = frame_by(t - shape.trail);
    std::vector<Pixel> path;
    for (std::size_t i = oldest; i <= frame_; i += 1 + (frame_ - oldest) / most_trail_points)
      path.push_back(pixel(film_.tracks[x][i], film_.tracks[x + 1][i]));
    path.push_back(pixel(values_[x], values_[x + 1]));
    stroke(path, paler(shape.fill.value_or(shape.colour)), 1.5);
  }

  void add_shape(const Shape& shape, std::size_t first, bool lit) {
    const std::span<const double> at = std::span(values_).subspan(first, shape.coordinates());
    if (shape.kind != Shape::line &&
        std::ranges::any_of(at, [](double v) { return std::isnan(v); }))
      return;
    std::vector<Pixel> path;
    for (std::size_t i = 0; i < shape.points; ++i)
      path.push_back(
          pixel(wrapped(at[2 * i], shape.period[0]), wrapped(at[2 * i + 1], shape.period[1])));
    const Colour colour = lit ? flash_colour : shape.colour;
    if (shape.kind == Shape::text) return label(shape.label, path.front(), colour, "center");
    if (shape.kind == Shape::circle)
      path = circle(path.front(), std::max(2.0, at[2] * film_.scale));
    if (shape.kind != Shape::line) path.push_back(path.front());
    if (shape.fill) fill(path, *shape.fill);
    stroke(path, colour, shape.width + (lit ? 2 : 0));
  }

  static std::vector<Pixel> circle(Pixel centre, double radius) {
    const int corners = static_cast<int>(std::min(200.0, 6 * std::sqrt(radius)));
    std::vector<Pixel> path;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * std::numbers::pi * i / corners;
      path.push_back({centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)});
    }
    return path;
  }

  void add_strip(double t) {
    fill({{0, 0}, {Film::width, 0}, {Film::width, -strip}, {0, -strip}}, 0xF5F5F5);
    const double middle = -strip / 2.0;
    const double start = on_timeline(film_.times.front());
    stroke({{start, middle}, {on_timeline(film_.times.back()), middle}}, colours::silver, 3);
    if (!film_.marks.empty())
      styles_.push_back(fmt::format("$marks with lines linecolor '#{:06x}'", colours::red));
    fill(circle({on_timeline(t), middle}, 5), colours::blue);
    const int places = step_ > 0 ? std::max(0, 1 - static_cast<int>(std::log10(step_))) : 0;
    const bool plain = places <= 8 && std::abs(t) < 1e9;
    label(plain ? fmt::format("t = {:.{}f}", t, places) : fmt::format("t = {:.4g}", t), {8, middle},
          colours::black, "left");
  }

  void label(std::string_view text, Pixel at, Colour colour, const char* alignment) {
    if (!(at.x >= 0 && at.x <= Film::width && at.y >= -strip && at.y <= film_.height)) return;
    line("set label {} at {:.1f}, {:.1f} {} front textcolor '#{:06x}'", gnuplot_literal(text), at.x,
         at.y, alignment, colour);
  }

  void stroke(const std::vector<Pixel>& path, Colour colour, double width) {
    if (width > 0)
      add_path(path, fmt::format("lines linewidth {} linecolor '#{:06x}'", width, colour));
  }

  void fill(const std::vector<Pixel>& path, Colour colour) {
    add_path(path,
             fmt::format("filledcurves closed fill solid noborder linecolor '#{:06x}'", colour));
  }

  // Neighbouring paths of one style share a plot, with an empty line between them.
  void add_path(const std::vector<Pixel>& path, const std::string& style) {
    constexpr double farthest = 1e6;  // gnuplot clips in whole numbers.
    const std::string plot = "'-' with " + style;
    if (!styles_.empty() && styles_.back() == plot) {
      data_.replace(data_.size() - 2, 2, "\n");
    } else {
      styles_.push_back(plot);
    }
    for (const Pixel& point : path) {
      if (!std::isnan(point.x + point.y)) {
        fmt::format_to(std::back_inserter(data_), "{:.1f} {:.1f}",
                       std::clamp(point.x, -farthest, farthest),
                       std::clamp(point.y, -farthest, farthest));
      }
      data_ += '\n';
    }
    data_ += "e\n";
  }

  const Film& film_;
  double step_ = 0;

  // The frame being drawn.
  std::size_t frame_ = 0;
  std::vector<double> values_;
  std::vector<std::string> styles_;
  std::string data_;
};

}  // namespace

std::string to_gif(const Film& film) { return run_gnuplot(GifScript(film).text()); }

}  // namespace carom
