#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiments/studies/design.hpp"
#include "kernel/numeric/portable.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

// The same operations as NumPy's, so that the values have the same bits.
double spaced(double from, double to, std::uint64_t count, double index) {
  return index * ((to - from) / static_cast<double>(count - 1)) + from;
}

// The values of a geometric range. Whole exponents give the powers of ten as they are written.
class Decades {
 public:
  explicit Decades(const Range& range)
      : range_(range), first_(exponent_of(range.from)), last_(exponent_of(range.to)) {}

  [[nodiscard]] double at(std::uint64_t index) const {
    if (index == 0) return range_.from;
    if (index == range_.count - 1) return range_.to;
    const double exponent = snapped(spaced(first_, last_, range_.count, static_cast<double>(index)),
                                    std::max(std::abs(first_), std::abs(last_)));
    const std::optional<double> exact = exponent == std::round(exponent)
                                            ? plain_number(fmt::format("1e{}", exponent))
                                            : std::nullopt;
    const double size = exact ? *exact : portable::pow(10, exponent);
    const auto [low, high] = std::minmax(range_.from, range_.to);
    const double value = std::clamp(std::copysign(size, range_.from), low, high);
    return range_.whole && std::abs(value / std::round(value) - 1) < 1e-12 ? std::round(value)
                                                                           : value;
  }

 private:
  // The whole number, if one is within the rounding of numbers as large as `scale`.
  static double snapped(double exponent, double scale) {
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * scale;
    return std::abs(exponent - std::round(exponent)) <= rounding ? std::round(exponent) : exponent;
  }

  static double exponent_of(double value) {
    const double exponent = portable::log(std::abs(value)) / std::numbers::ln10;
    return snapped(exponent, std::abs(exponent));
  }

  Range range_;
  double first_, last_;
};

}  // namespace

Range::Range(std::string_view text, const Parameter& parameter, std::uint64_t default_count)
    : count(default_count), whole(parameter.kind == Parameter::Kind::whole) {
  std::vector<std::string_view> parts = split_outside_brackets(text, ':');
  geometric = lower_case(parts.back()) == "log";
  if (geometric) parts.pop_back();
  if (parts.size() != 3 && (parts.size() != 2 || default_count == 0)) {
    refuse("a range is written FROM:TO{}, with :log after it for geometric steps",
           default_count == 0 ? ":COUNT" : "");
  }
  from = parse_number(parts[0]);
  to = parse_number(parts[1]);
  if (parts.size() == 3) {
    count = at_place("the count", [&] { return parse_count(parts[2], 1, most_runs); });
  }
  if (geometric && !(from > 0 && to > 0) && !(from < 0 && to < 0)) {
    refuse("the ends of a :log range must have one sign, and neither may be 0");
  }
  if (!std::isfinite(to - from)) refuse("the range is too wide");
  parameter.check(from);
  parameter.check(to);
  // Whole steps at the start stay whole in a linear range, and a geometric one is short.
  const std::uint64_t checked = std::min<std::uint64_t>(count, geometric ? 1000 : 2);
  for (std::uint64_t i = 1; whole && i < checked; ++i) parameter.check(at(i));
}

double Range::at(std::uint64_t index) const {
  if (geometric) return Decades(*this).at(index);
  if (index == 0) return from;
  return index == count - 1 ? to : spaced(from, to, count, static_cast<double>(index));
}

Factor Range::factor(const std::string& name, std::uint64_t repeat) const {
  return {{{name}, std::max(from, to)},
          [range = *this, decades = Decades(*this), repeat](std::uint64_t first, Cells& cells) {
            double* out = cells.values.data();
            for (std::uint64_t left = cells.values.size(), done = 0; left > 0;
                 left -= done, first += done, out += done) {
              const std::uint64_t index = first / repeat % range.count;
              if (repeat > 1 || range.geometric || index == 0 || index + 1 == range.count) {
                done = std::min(left, repeat - first % repeat);
                std::fill_n(out, done, range.geometric ? decades.at(index) : range.at(index));
                continue;
              }
              // The inside of the fastest axis, in a loop that the compiler can vectorise.
              done = std::min({left, range.count - 1 - index, std::uint64_t{1} << 30U});
              const Range local = range;
              for (int i = 0; i < static_cast<int>(done); ++i) {
                out[i] = spaced(local.from, local.to, local.count, static_cast<double>(index) + i);
              }
            }
          },
          count,
          geometric};
}

}  // namespace carom
