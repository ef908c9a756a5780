#include "experiments/report/curves.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace carom {
namespace {

constexpr std::size_t most_curves = 8;
constexpr std::size_t drawn_columns = 1500;

Curves histogram(const PlotData& data) {
  std::vector<double> values = data.series().front().values;
  const auto infinite = std::ranges::count_if(values, [](double x) { return std::isinf(x); });
  const bool log_x = data.plot().x_scale == Plot::Scale::log;
  std::erase_if(values, [&](double x) { return !std::isfinite(x) || (log_x && x <= 0); });
  Curves result{{Curve{}}};
  if (infinite > 0) result.remark = fmt::format("{} infinite values are not shown", infinite);
  if (values.empty()) return result;

  const bool whole =
      !log_x && std::ranges::all_of(values, [](double x) { return x == std::round(x); });
  if (log_x) std::ranges::for_each(values, [](double& x) { x = std::log10(x); });
  auto [low, high] = std::ranges::minmax(values);
  const double bins = data.plot().bins > 0
                          ? static_cast<double>(data.plot().bins)
                          : std::min(100.0, std::ceil(2.5 * std::cbrt(values.size())));
  double width = (high - low) / bins;
  if (whole || width <= 1e-14 * std::abs(low)) {
    width = std::max(1.0, std::ceil(width));
    low -= 0.5;
    high += 0.5;
  }
  std::vector<double> counts(static_cast<std::size_t>(std::ceil((high - low) / width - 1e-9)));
  for (const double x : values) {
    ++counts[std::min(counts.size() - 1, static_cast<std::size_t>((x - low) / width))];
  }
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double middle = low + (static_cast<double>(i) + 0.5) * width;
    result.curves[0].points.push_back({log_x ? std::pow(10, middle) : middle, counts[i]});
  }
  result.bar_width = log_x ? 0 : width;
  return result;
}

// Of the points that a line draws in one place, only the highest and the lowest can be seen.
void keep_outline(std::vector<Point>& points) {
  const bool rising = std::ranges::is_sorted(points, std::less(), &Point::x);
  if (!rising && !std::ranges::is_sorted(points, std::greater(), &Point::x)) return;
  const auto group = static_cast<std::ptrdiff_t>(points.size() / drawn_columns);
  if (group < 4) return;
  std::vector<Point> outline{points.front()};
  for (auto first = points.begin(); first != points.end();) {
    if (std::isnan(first->y)) {
      if (!std::isnan(outline.back().y)) outline.push_back(*first);
      ++first;
      continue;
    }
    const auto last = std::find_if(first, first + std::min(group, points.end() - first),
                                   [](const Point& point) { return std::isnan(point.y); });
    const auto [lowest, highest] = std::ranges::minmax_element(first, last, {}, &Point::y);
    outline.push_back(*std::min(lowest, highest));
    outline.push_back(*std::max(lowest, highest));
    first = last;
  }
  outline.push_back(points.back());
  points = std::move(outline);
}

// A part's events go on that part's curves alone.
void mark_events(const Collector& events, Curve& curve) {
  if (events.columns.empty() || curve.points.empty()) return;
  const std::size_t names = find_column(events.columns, "event");
  const auto part_of = [](const std::string& name) { return name.substr(0, name.rfind('.') + 1); };
  for (std::size_t row = 0; row < events.table.rows; ++row) {
    const double t = events["t"][row];
    const auto after = std::ranges::lower_bound(curve.points, t, {}, &Point::x);
    if (after == curve.points.end() || t < curve.points.front().x) continue;
    if (part_of(cell_text(events.columns[names], events.table.columns[names], row)) !=
        part_of(curve.name))
      continue;
    const Point& before = after->x == t ? *after : *(after - 1);
    curve.marks.push_back(
        {t, after->x == t ? after->y
                          : std::lerp(before.y, after->y, (t - before.x) / (after->x - before.x))});
  }
}

std::pair<double, double> range_of_y(const std::vector<Curve>& curves) {
  double low = infinity;
  double high = -infinity;
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) {
      low = std::min(low, point.y);
      high = std::max(high, point.y);
    }
  }
  return {low, high};
}

bool crowds_at_start(const std::vector<double>& x) {
  return !x.empty() && x.front() >= 0 && x[x.size() / 2] > 0 && 30 * x[x.size() / 2] < x.back();
}

Curves lines_or_points(const PlotData& data) {
  const Plot& plot = data.plot();
  const PlotData::Series* by = plot.by.empty() ? nullptr : &data.series().back();
  const std::vector<double>& x = data.series().front().values;
  std::map<double, std::size_t> groups;
  for (std::size_t row = 0; by != nullptr && row < x.size() && groups.size() <= most_curves;
       ++row) {
    if (!std::isnan(by->values[row])) groups.try_emplace(by->values[row], groups.size());
  }
  Curves result;
  result.shaded = groups.size() > most_curves;
  if (result.shaded) groups.clear();

  for (std::size_t i = 1; i <= plot.y.size(); ++i) {
    const PlotData::Series& y = data.series()[i];
    const std::size_t first = result.curves.size();
    result.curves.resize(first + std::max<std::size_t>(1, groups.size()), {y.column.name});
    for (const auto& [value, index] : groups) {
      result.curves[first + index].name =
          fmt::format("{}{} = {}", plot.y.size() > 1 ? y.column.name + ", " : "", plot.by,
                      cell_text(by->column, {{value}, {}}, 0));
    }
    for (std::size_t row = 0; row < x.size(); ++row) {
      const double shade = by != nullptr ? by->values[row] : 0;
      if (!std::isfinite(x[row]) || std::isnan(shade)) continue;
      Curve& curve = result.curves[first + (groups.empty() ? 0 : groups[shade])];
      const double value = y.values[row];
      if (value == infinity) curve.infinite_at.push_back(x[row]);
      curve.points.push_back({x[row], std::isfinite(value) ? value : missing, shade});
    }
  }
  for (Curve& curve : result.curves) {
    if (data.marks_events()) mark_events(data.events, curve);
    if (plot.kind == Plot::Kind::lines && !result.shaded) keep_outline(curve.points);
    const std::size_t stride = 1 + curve.infinite_at.size() / drawn_columns;
    std::erase_if(curve.infinite_at,
                  [&, i = std::size_t{0}](double) mutable { return i++ % stride; });
  }
  return result;
}

}  // namespace

Curves curves_of(const PlotData& data) {
  const Plot& plot = data.plot();
  Curves result = plot.kind == Plot::Kind::histogram ? histogram(data) : lines_or_points(data);
  const auto [low, high] = range_of_y(result.curves);
  if (plot.kind != Plot::Kind::histogram && low < high && high - low < 1e-9 * std::abs(high))
    result.level = high;
  result.log_x =
      plot.x_scale == Plot::Scale::log ||
      (plot.x_scale == Plot::Scale::fitting && crowds_at_start(data.series().front().values));
  result.log_y = plot.y_scale == Plot::Scale::log ||
                 (plot.y_scale == Plot::Scale::fitting && low > 0 && high > 30 * low);
  const std::size_t kept = data.series().front().values.size();
  if (kept < data.rows_seen()) {
    result.remark += fmt::format("{}drawn from {} of {} rows", result.remark.empty() ? "" : "; ",
                                 kept, data.rows_seen());
  }
  return result;
}

}  // namespace carom
