#include "models/hybrid/language/drawing_reader.hpp"

#include <algorithm>
#include <charconv>

#include "models/input/text.hpp"

namespace carom::hybrid {
namespace {

constexpr double most_curve_points = 10'000;

// clang-format off
constexpr auto named_colours = std::to_array<std::pair<std::string_view, Colour>>({
    {"black", colours::black}, {"grey", colours::grey},     {"silver", colours::silver},
    {"white", colours::white}, {"blue", colours::blue},     {"sky", colours::sky},
    {"green", colours::green}, {"yellow", colours::yellow}, {"orange", colours::orange},
    {"red", colours::red},     {"pink", colours::pink},     {"brown", colours::brown},
});
// clang-format on

std::optional<Colour> colour_at(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) return std::nullopt;
  const std::string text = lower_case(string_at(table, key));
  std::vector<std::string> choices;
  for (const auto& [name, colour] : named_colours) {
    if (name == text) return colour;
    choices.emplace_back(name);
  }
  Colour colour = 0;
  if (text.size() == 7 && text[0] == '#' &&
      std::from_chars(&text[1], &text[7], colour, 16).ptr == &text[7]) {
    return colour;
  }
  refuse("{}: '{}' is neither #RRGGBB nor the name of a colour{}", place_of(*table.get(key)),
         excerpt(text), suggest(text, choices));
}

}  // namespace

Drawing DrawingReader::shape(const toml::table& table) const {
  static const std::vector<std::string> kinds{"circle", "line", "polygon", "curve", "text"};
  check_keys(table, {"circle", "line", "polygon", "curve", "text", "radius", "s", "points", "at",
                     "angle", "if", "flash", "colour", "fill", "width", "trail", "fit"});
  const auto given = [&](const std::string& key) { return table.contains(key); };
  if (std::ranges::count_if(kinds, given) != 1) {
    refuse("{}: a shape needs exactly one of circle, line, polygon, curve and text",
           place_of(table));
  }
  const std::string& kind = *std::ranges::find_if(kinds, given);
  for (const auto& [key, owner] :
       {std::pair{"radius", "circle"}, {"s", "curve"}, {"points", "curve"}}) {
    if (given(key) && kind != owner)
      refuse("{}: only a {} has '{}'", place_of(*table.get(key)), owner, key);
  }
  Drawing drawing;
  read_style(table, drawing);
  read_outline(table, kind, drawing);
  drawing.at = point_at(table, "at").value_or(drawing.at);
  if (given("angle")) drawing.angle = text_of_(*table.get("angle"));
  if (given("if")) drawing.condition = text_of_(*table.get("if"));
  for (std::size_t i = 0, count = strings_at(table, "flash").size(); i < count; ++i) {
    const toml::node& node = *table.get("flash");
    drawing.flash.push_back(text_of_(node.is_array() ? (*node.as_array())[i] : node));
  }
  return drawing;
}

void DrawingReader::read_outline(const toml::table& table, const std::string& kind,
                                 Drawing& drawing) const {
  const toml::node& node = *table.get(kind);
  Shape& shape = drawing.shape;
  if (kind == "circle") {
    drawing.points = {point_of(node, kind)};
    drawing.radius = text_of_(required(table, "radius"));
  } else if (kind == "text") {
    shape.kind = Shape::text;
    shape.label = string_at(table, kind);
    drawing.points = {Point{"0", "0"}};
  } else if (kind == "curve") {
    shape.kind = shape.fill ? Shape::polygon : Shape::line;
    const double points = number_at(table, "points", 2, most_curve_points).value_or(101);
    if (points != std::floor(points))
      refuse("{}: points must be a whole number", place_of(*table.get("points")));
    shape.points = static_cast<std::size_t>(points);
    drawing.points = {point_of(node, kind)};
    drawing.range = point_at(table, "s").value_or(Point{"0", "1"});
  } else {
    shape.kind = kind == "line" ? Shape::line : Shape::polygon;
    const std::size_t fewest = kind == "line" ? 2 : 3;
    if (!node.is_array() || node.as_array()->size() < fewest)
      refuse("{}: a {} needs {} or more points, as [[X, Y], ...]", place_of(node), kind, fewest);
    for (const toml::node& point : *node.as_array())
      drawing.points.push_back(point_of(point, "a point"));
  }
  if (shape.fill && (shape.kind == Shape::line || shape.kind == Shape::text))
    refuse("{}: a {} has a colour, and no fill", place_of(*table.get("fill")), kind);
}

void DrawingReader::read_style(const toml::table& table, Drawing& drawing) const {
  Shape& shape = drawing.shape;
  shape.colour = colour_at(table, "colour").value_or(shape.colour);
  shape.fill = colour_at(table, "fill");
  shape.width = number_at(table, "width", 0, 100).value_or(shape.width);
  if (table["trail"].is_boolean()) {
    shape.trail = table["trail"].value_or(false) ? infinity : 0;
  } else {
    shape.trail = number_at(table, "trail", 0, infinity).value_or(0);
  }
  if (table.contains("fit") && !table["fit"].is_boolean())
    refuse("{}: fit must be true or false", place_of(*table.get("fit")));
  shape.fit = table["fit"].value_or(true);
}

View DrawingReader::view(const toml::table& table) const {
  check_keys(table, {"centre", "size", "angle", "pace"});
  View view{point_at(table, "centre"), point_at(table, "size"),
            number_at(table, "pace", 1e-100, 1e100)};
  if (table.contains("angle")) view.angle = text_of_(*table.get("angle"));
  return view;
}

std::optional<Point> DrawingReader::point_at(const toml::table& table, std::string_view key) const {
  if (!table.contains(key)) return std::nullopt;
  return point_of(*table.get(key), key);
}

Point DrawingReader::point_of(const toml::node& node, std::string_view key) const {
  const toml::array* pair = node.as_array();
  if (pair == nullptr || pair->size() != 2)
    refuse(R"({}: {} must be two numbers or expressions, such as [0, "h"])", place_of(node), key);
  return {text_of_((*pair)[0]), text_of_((*pair)[1])};
}

std::optional<double> DrawingReader::number_at(const toml::table& table, std::string_view key,
                                               double low, double high) const {
  if (!table.contains(key)) return std::nullopt;
  const Text text = text_of_(*table.get(key));
  const double value = at_place(text.place(), [&] { return parse_number(text.text); });
  if (value < low || value > high)
    refuse("{}: {} must be from {} to {}", text.place(), key, low, high);
  return value;
}

}  // namespace carom::hybrid
