#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace carom {

/// A vector of optionals in which only those that have a value take room.
template <class T>
class SparseVector {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Adds empty entries.
  void grow_to(std::size_t size) { size_ = size; }
  /// The index must be above all that are live.
  void append(std::size_t index, T value) {
    live_.push_back(index);
    values_.emplace_back(std::move(value));
    size_ = std::max(size_, index + 1);
  }

  /// The indices that have a value, in order.
  [[nodiscard]] const std::vector<std::size_t>& live() const { return live_; }

  const std::optional<T>& operator[](std::size_t index) const {
    static const std::optional<T> empty;
    const std::size_t place = place_of(index);
    return place < live_.size() && live_[place] == index ? values_[place] : empty;
  }
  /// The index must be live.
  T& value(std::size_t index) { return *values_[place_of(index)]; }

  /// These skip the empty entries.
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  [[nodiscard]] std::size_t place_of(std::size_t index) const {
    if (live_.size() == size_) return index;
    return static_cast<std::size_t>(std::ranges::lower_bound(live_, index) - live_.begin());
  }

  std::size_t size_ = 0;
  std::vector<std::size_t> live_;
  std::vector<std::optional<T>> values_;
};

}  // namespace carom
