#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace carom::test::generated {

/// Random choices that depend on the seed alone. Make one choice in a statement: compilers differ
/// in the order in which they evaluate arguments.
class Draw {
 public:
  explicit Draw(std::uint64_t seed) : random_(seed) {}

  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  int whole(int low, int high) { return low + below(high - low + 1); }
  bool one_in(int count) { return below(count) == 0; }
  double sign() { return one_in(2) ? 1 : -1; }

  /// A number with two decimals.
  double number(double low, double high) { return hundredths(low, high) / 100.0; }

  /// A number that no round number, and no other level of the model, is likely to equal.
  double level(double low, double high) {
    const double coarse = hundredths(low, high);
    return (coarse * 1e5 + 2 * whole(500, 49'000) + 1) / 1e7;
  }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  T among(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  int hundredths(double low, double high) {
    return whole(static_cast<int>(std::lround(100 * low)),
                 static_cast<int>(std::lround(100 * high)));
  }

  std::mt19937_64 random_;
};

}  // namespace carom::test::generated
