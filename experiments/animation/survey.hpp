#pragma once

#include "models/scene.hpp"
#include "models/table.hpp"

namespace carom {

/// An event, and those that follow it too closely to be shown apart.
struct Mark {
  double time = 0;
  std::size_t event = 0;
  std::vector<std::size_t> lit{};
  std::uint64_t count = 1;
};

/// Takes no frames, but learns when to: how long a run lasts, and when its events are. Its memory
/// does not grow with their number.
class Survey final : public Camera {
 public:
  /// Leaves out all that is before `from`.
  explicit Survey(double from) : from_(from) {}

  void begin(const Scene& shown, double time) override;
  std::optional<double> next_by(double t, bool is_over) override;
  void take(std::span<const double> /*frame*/) override {}
  void mark(double t, std::size_t event, std::span<const std::size_t> lit) override;

  Scene scene;
  double start = missing, end = missing;
  std::size_t intervals = 0;  ///< Of the even grid: fewer where much moves.
  std::vector<Mark> marks;

 private:
  void thin_out();

  double from_;
  double spacing_ = 0;  // Between marks, once they have had to merge.
};

}  // namespace carom
