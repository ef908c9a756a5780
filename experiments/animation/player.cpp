// A film as the data that player.js reads.
#include <algorithm>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "experiments/animation/formats.hpp"

namespace carom {
namespace {

using nlohmann::json;

constexpr std::string_view style_and_script =
#include "player_code.inc"
    ;

constexpr double steps_per_pixel = 16;

// Differences of whole numbers are short, and add up exactly.
json differences(const Track& track, double scale) {
  constexpr double farthest = 0x1p51;
  json result = json::array();
  std::int64_t last = 0;
  for (const double value : track.values) {
    if (std::isnan(value)) {
      result.push_back(nullptr);
      continue;
    }
    const std::int64_t steps =
        std::llround(std::clamp(value * scale * steps_per_pixel, -farthest, farthest));
    result.push_back(steps - last);
    last = steps;
  }
  return result;
}

json shape_data(const Shape& shape, double duration) {
  constexpr std::array kinds{"circle", "line", "polygon", "text"};
  json data{{"kind", kinds.at(shape.kind)},
            {"size", shape.coordinates()},
            {"colour", fmt::format("#{:06x}", shape.colour)},
            {"width", shape.width}};
  if (shape.fill) data["fill"] = fmt::format("#{:06x}", *shape.fill);
  if (shape.trail > 0) data["trail"] = std::min(shape.trail, duration);
  if (shape.kind == Shape::text) data["label"] = shape.label;
  if (shape.period != std::array<double, 2>{}) data["period"] = shape.period;
  return data;
}

}  // namespace

std::string player_element(const Film& film) {
  json data{{"width", Film::width},
            {"height", film.height},
            {"scale", film.scale},
            {"grid", film.grid},
            {"pace", film.pace},
            {"times", film.times},
            {"stepsPerPixel", steps_per_pixel},
            {"marks", json::array()}};
  for (const Shape& shape : film.scene.shapes)
    data["shapes"].push_back(shape_data(shape, film.duration()));
  for (const Track& track : film.tracks) data["tracks"].push_back(differences(track, film.scale));
  for (const Mark& mark : film.marks) {
    data["marks"].push_back({{"time", mark.time},
                             {"name", film.scene.events.at(mark.event)},
                             {"count", mark.count},
                             {"lit", mark.lit}});
  }
  // Without a '<', no text can end the element.
  const std::string text = boost::replace_all_copy(
      data.dump(-1, ' ', false, json::error_handler_t::replace), "<", "\\u003c");
  return "<figure class=\"player\"><noscript>The animation needs JavaScript.</noscript>\n"
         "<script type=\"application/json\">" +
         text + "</script></figure>\n";
}

std::string player_code() { return std::string(style_and_script); }

}  // namespace carom
