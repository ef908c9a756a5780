#include "experiments/animation/film.hpp"

#include <algorithm>

#include "experiments/report/gnuplot_process.hpp"

namespace carom {
namespace {

/// Takes the frames that a survey calls for.
class Shoot final : public Camera {
 public:
  Shoot(const Survey& survey, Film& film, const Control& control) : film_(film), control_(control) {
    // A run that fails has no frame after the events at its end.
    shots_ = {{survey.start, before}, {survey.end, before}, {survey.end, after}};
    for (std::size_t i = 0; i < survey.intervals; ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(survey.intervals);
      shots_.emplace_back(survey.start + share * (survey.end - survey.start), after);
    }
    for (const Mark& mark : survey.marks)
      shots_.insert(shots_.end(), {{mark.time, before}, {mark.time, after}});
    std::ranges::sort(shots_);
    shots_.erase(std::unique(shots_.begin(), shots_.end()), shots_.end());
  }

  void begin(const Scene& /*scene*/, double /*start*/) override {}
  void mark(double /*t*/, std::size_t /*event*/, std::span<const std::size_t> /*lit*/) override {}

  std::optional<double> next_by(double t, bool is_over) override {
    if (next_ == shots_.size() || (!is_over && shots_[next_] > Shot(t, before)))
      return std::nullopt;
    return shots_[next_].first;
  }

  void take(std::span<const double> frame) override {
    control_.check();
    const double time = shots_[next_++].first;
    const std::size_t taken = film_.times.size();
    film_.tracks.resize(frame.size());
    const auto stays = [&](std::size_t i) {
      const double last = film_.tracks[i].values.back();
      return std::isfinite(frame[i]) ? last == frame[i] : std::isnan(last);
    };
    bool repeats = taken > 0 && time == film_.times.back();
    for (std::size_t i = 0; repeats && i < frame.size(); ++i) repeats = stays(i);
    if (repeats) return;
    film_.times.push_back(time);
    for (std::size_t i = 0; i < frame.size(); ++i) {
      std::vector<double>& values = film_.tracks[i].values;
      if (values.size() == 1 && stays(i)) continue;
      if (values.size() == 1) values.resize(taken, double{values.front()});
      values.push_back(std::isfinite(frame[i]) ? frame[i] : missing);
    }
  }

 private:
  enum Side { before, after };  // The events at that time.
  using Shot = std::pair<double, Side>;

  Film& film_;
  const Control& control_;
  std::vector<Shot> shots_;
  std::size_t next_ = 0;
};

/// The largest of 1, 2 and 5 times a power of ten that is at most `value`.
double round_down(double value) {
  const double power = std::pow(10.0, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

/// Calls visit(frame, low, high) for each point or circle that the view must hold.
template <class Visit>
void for_each_extent(const Film& film, std::size_t axis, const Visit& visit) {
  const Track* tracks = &film.tracks[Scene::view_coordinates];
  for (const Shape& shape : film.scene.shapes) {
    for (std::size_t point = 0; shape.fit && point < shape.points; ++point) {
      for (std::size_t frame = 0; frame < film.times.size(); ++frame) {
        const double at = wrapped(tracks[2 * point + axis][frame], shape.period[axis]);
        const double radius = shape.kind == Shape::circle ? tracks[2][frame] : 0;
        if (!std::isnan(at + radius)) visit(frame, at - radius, at + radius);
      }
    }
    tracks += shape.coordinates();
  }
}

/// Fills in the centre of the view along one axis, and returns its size.
double fit_axis(Film& film, std::size_t axis) {
  double least = infinity;
  double most = -infinity;
  for_each_extent(film, axis, [&](std::size_t /*frame*/, double low, double high) {
    least = std::min(least, low);
    most = std::max(most, high);
  });
  Track& centre = film.tracks[Scene::centre_x + axis];
  for (double& value : centre.values) {
    if (std::isnan(value)) value = least <= most ? least / 2 + most / 2 : 0;
  }
  double size = 0;
  for (const double given : film.tracks[Scene::view_width + axis].values)
    size = std::fmax(size, given);
  if (size > 0) return size;
  constexpr double with_margin = 2.24;
  for_each_extent(film, axis, [&](std::size_t frame, double low, double high) {
    size = std::max(size, with_margin * std::max(high - centre[frame], centre[frame] - low));
  });
  return size;
}

void fit_view(Film& film) {
  constexpr double lowest = 200;
  constexpr double highest = 480;
  constexpr double widest_grid = 120;
  double across = std::min(fit_axis(film, 0), 1e300);
  const double up = std::min(fit_axis(film, 1), 1e300);
  if (std::max(across, up) < 1e-300) across = 1;
  film.scale = 1 / std::max(across / Film::width, up / highest);
  film.height = static_cast<int>(std::lround(std::max(lowest, up * film.scale)));
  film.grid = round_down(widest_grid / film.scale);
}

}  // namespace

Film make_film(const Study& study, const Survey& survey, Control& control) {
  Film film{survey.scene, survey.marks};
  if (!std::isnan(survey.start)) {
    Shoot shoot(survey, film, control);
    study.show(shoot, control);
  }
  if (film.times.empty()) throw NoFigure("no animation: the run failed before its first frame");
  fit_view(film);
  // Real time, unless that is too short to follow or too long to wait for.
  const double duration = film.duration();
  const bool real_time = duration < 1e-300 || (duration >= 3 && duration <= 120);
  film.pace = film.scene.pace.value_or(real_time ? 1 : round_down(duration / 7));
  return film;
}

}  // namespace carom
