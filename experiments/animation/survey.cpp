#include "experiments/animation/survey.hpp"

#include <algorithm>

namespace carom {
namespace {

constexpr std::size_t coordinates_on_grid = 1'000'000;
constexpr std::size_t fewest_intervals = 40;
constexpr std::size_t most_intervals = 4000;
constexpr std::size_t intervals_per_mark = 4;

}  // namespace

void Survey::begin(const Scene& shown, double time) {
  scene = shown;
  start = end = time;
  std::size_t moving = 1;
  for (const Shape& shape : scene.shapes) moving += shape.still ? 0 : shape.coordinates();
  intervals = std::clamp(coordinates_on_grid / moving, fewest_intervals, most_intervals);
}

std::optional<double> Survey::next_by(double t, bool /*is_over*/) {
  if (std::isfinite(t)) end = std::max(end, t);
  start = std::max(start, std::min(from_, end));
  return std::nullopt;
}

void Survey::mark(double t, std::size_t event, std::span<const std::size_t> lit) {
  if (t < from_) return;
  if (!marks.empty() && t - marks.back().time < spacing_) {
    ++marks.back().count;
    return;
  }
  marks.push_back({t, event, {lit.begin(), lit.end()}});
  if (marks.size() > intervals / intervals_per_mark) thin_out();
}

// Leaves room for as many marks again, so that this is rare.
void Survey::thin_out() {
  spacing_ = std::max(2 * (marks.back().time - start) / static_cast<double>(marks.size()),
                      std::numeric_limits<double>::min());
  std::vector<Mark> kept;
  for (Mark& mark : marks) {
    if (!kept.empty() && mark.time - kept.back().time < spacing_) {
      kept.back().count += mark.count;
    } else {
      kept.push_back(std::move(mark));
    }
  }
  marks = std::move(kept);
}

}  // namespace carom
