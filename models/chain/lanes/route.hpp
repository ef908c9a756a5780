#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace carom::chain {

/// The order of the collisions in one short run. Its neighbours in a sweep nearly always have the
/// same, and a step whose link is known takes a third of the time.
class Route {
 public:
  [[nodiscard]] std::span<const std::uint8_t> links() const { return {links_.data(), length_}; }

  /// Begins to note a run, unless the route will not be tried next.
  void restart() {
    length_ = 0;
    noting_ = rest_ == 0;
  }
  [[nodiscard]] bool is_noting() const { return noting_; }
  void note(double link) {
    if (link >= 0) links_[length_++] = static_cast<std::uint8_t>(link);
    if (length_ == links_.size()) {
      close();
      length_ = 0;
    }
  }
  void close() { noting_ = false; }

  /// After each miss in a row, twice as many blocks go by untried, so that misses cost little.
  bool is_worth_trying() {
    rest_ -= rest_ > 0 ? 1 : 0;
    return length_ > 0;
  }
  void report(bool followed) {
    rest_ = followed ? 0 : (1U << misses_) - 1;
    misses_ = followed ? 0 : std::min(misses_ + 1, 6U);
  }

 private:
  std::array<std::uint8_t, 64> links_{};
  std::size_t length_ = 0;
  unsigned misses_ = 0;
  unsigned rest_ = 0;
  bool noting_ = false;
};

}  // namespace carom::chain
