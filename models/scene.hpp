// How a model shows itself: a list of shapes, and their coordinates at the times that a camera
// asks for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace carom {

using Colour = std::uint32_t;  ///< 0xRRGGBB

namespace colours {
// Okabe and Ito's, which stay apart for colour-blind readers.
inline constexpr Colour blue = 0x0072B2, red = 0xD55E00, green = 0x009E73, pink = 0xCC79A7,
                        orange = 0xE69F00, sky = 0x56B4E9, yellow = 0xF0E442;
inline constexpr Colour black = 0x222222, grey = 0x888888, silver = 0xDDDDDD, white = 0xFFFFFF,
                        brown = 0x8C5A2B;
}  // namespace colours

/// In a frame it has x and y for each point, and a circle then has its radius. A point that is not
/// finite breaks a line, and hides any other shape.
struct Shape {
  enum Kind { circle, line, polygon, text };

  [[nodiscard]] std::size_t coordinates() const { return 2 * points + (kind == circle ? 1 : 0); }

  Kind kind = circle;
  std::size_t points = 1;
  Colour colour = colours::black;
  std::optional<Colour> fill{};
  double width = 1.5;  ///< Of the outline, in pixels.
  double trail = 0;    ///< How long the path of its last point stays.
  bool fit = true;     ///< Whether an automatic view must hold it.
  bool still = false;  ///< A promise that it never moves, which leaves room for more frames.
  std::string label{};
  /// Where not 0, a circle is drawn at its x or y modulo this. It moves there between frames too.
  std::array<double, 2> period{};
};

struct Scene {
  /// A frame starts with these, each `missing` to have it chosen. The shapes follow, in order.
  enum View : std::size_t { centre_x, centre_y, view_width, view_height, view_coordinates };

  std::vector<Shape> shapes{};  ///< From back to front.
  std::vector<std::string> events{};
  std::optional<double> pace{};  ///< Simulated time for each second of playing.
};

/// Watches one run. Whatever it asks for, the run's results stay the same.
class Camera {
 public:
  virtual ~Camera() = default;

  virtual void begin(const Scene& scene, double start) = 0;

  /// The run goes on to t with no event before it. Call this until it gives no time, and answer
  /// each time with take(). If that is t itself, the events at t have not acted yet, unless the run
  /// `is_over`.
  virtual std::optional<double> next_by(double t, bool is_over) = 0;
  virtual void take(std::span<const double> frame) = 0;

  /// `event` is an index into Scene::events, and `lit` are the shapes that take part in it.
  virtual void mark(double t, std::size_t event, std::span<const std::size_t> lit) = 0;
};

}  // namespace carom
