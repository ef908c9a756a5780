// The pattern maps the shape of the group, which is the ratios among its gaps and among its rates,
// to the shape one period later. If the powers of that map's matrix die away, every error stays
// within a bound. The pattern goes on for ever if no shape within that bound changes the order.
#include "models/chain/collapse/pattern.hpp"

#include <numeric>

namespace carom::chain {
namespace {

/// The relative change of shape for which the order is checked.
constexpr double radius = 0x1p-22;

using Matrix = std::vector<std::vector<double>>;

/// A gap or rate that is not zero.
struct Coordinate {
  std::size_t link;
  Wide Link<Wide>::*value;
  Wide Link<Wide>::*error;
};

std::vector<Coordinate> coordinates_of(const Rehearsal& group) {
  std::vector<Coordinate> coordinates;
  for (const auto& [value, error] : {std::pair{&Link<Wide>::rate, &Link<Wide>::rate_error},
                                     std::pair{&Link<Wide>::gap, &Link<Wide>::gap_error}}) {
    for (std::size_t i = 0; i < group.links.size(); ++i) {
      if (group.links[i].*value != Wide()) coordinates.push_back({i, value, error});
    }
  }
  return coordinates;
}

/// The relative errors, less that of the first gap or the first rate, since scale is no shape.
std::vector<double> errors_of_shape(const Rehearsal& group,
                                    const std::vector<Coordinate>& coordinates) {
  std::vector<double> errors;
  double of_scale = 0;
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    const auto [link, value, error] = coordinates[k];
    const auto relative = static_cast<double>(group.links[link].*error / group.links[link].*value);
    if (k == 0 || coordinates[k - 1].value != value) of_scale = relative;
    errors.push_back(relative - of_scale);
  }
  return errors;
}

/// The most by which a matrix, given by its columns, can stretch the largest element of a vector.
double norm_of(const Matrix& columns) {
  double largest = 0;
  for (std::size_t row = 0; row < columns.size(); ++row) {
    double sum = 0;
    for (const std::vector<double>& column : columns) sum += std::abs(column[row]);
    largest = std::max(largest, sum);
  }
  return largest;
}

Matrix product_of(const Matrix& left, const Matrix& right) {
  Matrix result(left.size(), std::vector<double>(left.size()));
  for (std::size_t column = 0; column < left.size(); ++column) {
    for (std::size_t k = 0; k < left.size(); ++k) {
      for (std::size_t row = 0; row < left.size(); ++row)
        result[column][row] += left[k][row] * right[column][k];
    }
  }
  return result;
}

/// A bound on the sum of the norms of all powers, or infinity.
double sum_of_powers(const Matrix& map) {
  const std::size_t size = map.size();
  const std::size_t most_powers = 8 + (std::size_t{1} << 20U) / (size * size * size);
  Matrix power = map;
  double sum = 1;
  for (std::size_t k = 0; k < most_powers && sum < 1 / radius; ++k) {
    const double norm = norm_of(power);
    if (norm <= 0.5) return 2 * sum;
    sum += norm;
    power = product_of(map, power);
  }
  return infinity;
}

}  // namespace

bool repeats_for_ever(const Rehearsal& at, std::uint64_t period) {
  const std::vector<Coordinate> coordinates = coordinates_of(at);
  // A change of all coordinates by `radius` is a mean of changes of one by this.
  const double push = radius * static_cast<double>(coordinates.size());
  Matrix map;
  double drift = 0x1p-48 * static_cast<double>(period);
  Unwatched unwatched;
  for (const auto& [link, value, error] : coordinates) {
    Rehearsal pushed = at;
    for (Link<Wide>& each : pushed.links) each.gap_error = each.rate_error = Wide();
    pushed.links[link].*error = pushed.links[link].*value * Wide(push);
    if (!pushed.run<true>({period}, unwatched) || pushed.doubtful) return false;
    const double change = change_of_shape(pushed.links, at.links, radius);
    if (change > radius) return false;
    if (map.empty()) drift += change;
    map.push_back(errors_of_shape(pushed, coordinates));
    for (double& element : map.back()) element /= push;
  }
  double present = 0;
  for (const double error : errors_of_shape(at, coordinates))
    present = std::max(present, std::abs(error));
  const double gain = sum_of_powers(map);
  const double farthest = gain * (present + drift);
  // The second bound keeps what the matrix leaves out small beside that.
  return farthest <= radius && gain * farthest <= 0x1p-12;
}

}  // namespace carom::chain
