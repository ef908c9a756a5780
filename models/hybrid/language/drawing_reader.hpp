// Reading the [[shape]] and [view] tables of a model file.
#pragma once

#include <functional>

#include "models/hybrid/definition.hpp"
#include "models/input/toml.hpp"

namespace carom::hybrid {

/// Its functions throw InputError.
class DrawingReader {
 public:
  /// `text_of` gives a number or a string with its place in the file.
  explicit DrawingReader(std::function<Text(const toml::node&)> text_of)
      : text_of_(std::move(text_of)) {}

  [[nodiscard]] Drawing shape(const toml::table& table) const;
  [[nodiscard]] View view(const toml::table& table) const;
  [[nodiscard]] std::optional<Point> point_at(const toml::table& table, std::string_view key) const;

 private:
  [[nodiscard]] Point point_of(const toml::node& node, std::string_view key) const;
  [[nodiscard]] std::optional<double> number_at(const toml::table& table, std::string_view key,
                                                double low, double high) const;
  void read_outline(const toml::table& table, const std::string& kind, Drawing& drawing) const;
  void read_style(const toml::table& table, Drawing& drawing) const;

  std::function<Text(const toml::node&)> text_of_;
};

}  // namespace carom::hybrid
