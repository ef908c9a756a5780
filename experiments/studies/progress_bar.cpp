#include "experiments/studies/progress_bar.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace carom {

double fraction_done(const Progress& progress) {
  const auto total = static_cast<double>(progress.total);
  return std::clamp(
      total <= 1 ? progress.control.fraction.load() : static_cast<double>(progress.done) / total,
      0.0, 1.0);
}

std::string progress_bar(const Progress& progress, double seconds) {
  constexpr std::size_t width = 24;
  const std::uint64_t total = progress.total;
  const double fraction = fraction_done(progress);
  const std::string count = total <= 1 ? fmt::format("{} events", progress.control.events.load())
                                       : fmt::format("{} of {} runs", progress.done.load(), total);
  if (total <= 1 && fraction == 0) return fmt::format("{}, {:.0f} s", count, seconds);
  const std::string bar(static_cast<std::size_t>(fraction * width), '#');
  return fmt::format("[{:{}}] {:3.0f}%  {}, {:.0f} s", bar, width, std::floor(100 * fraction),
                     count, seconds);
}

}  // namespace carom
