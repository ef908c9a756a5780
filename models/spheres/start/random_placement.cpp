// Scatters the bodies evenly, and pushes those that overlap apart until none does.
#include "kernel/predict/spheres.hpp"
#include "models/random.hpp"
#include "models/spheres/space/close_pairs.hpp"
#include "models/spheres/start/placement.hpp"

namespace carom::spheres {
namespace {

class Scatter {
 public:
  Scatter(State& state, std::uint64_t attempt)
      : state_(state), random_(state, Random::positions, attempt) {
    filled_.push_back(0);
    for (const Body& body : state.bodies)
      filled_.push_back(filled_.back() + ball_volume(state.box.dim, body.radius));
    // Chance alone would leave waves of density, which a dense fluid does not have.
    const double packing = filled_.back() / state.box.volume();
    group_ = packing > 0.2
                 ? 1
                 : static_cast<std::size_t>(std::min(1e9, 0.02 / (packing * packing * packing)));
  }

  void spread() { divide(0, state_.size(), {}, state_.box.side); }

 private:
  // Each half of the bodies gets its share of the room, so near ids are near in space too.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of their number.
  void divide(std::size_t first, std::size_t end, Vector low, Vector size) {
    if (end - first <= group_) {
      for (Body& body : std::span(state_.bodies).subspan(first, end - first)) {
        for (std::size_t k = 0; k < state_.box.dim; ++k)
          body.x[k] = low[k] + size[k] * random_.uniform();
      }
      return;
    }
    const std::size_t middle = (first + end) / 2;
    const auto k = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
    const double whole = size[k];
    size[k] *= (filled_[middle] - filled_[first]) / std::max(filled_[end] - filled_[first], 1e-300);
    divide(first, middle, low, size);
    low[k] += size[k];
    size[k] = whole - size[k];
    divide(middle, end, low, size);
  }

  State& state_;
  Random random_;
  std::vector<double> filled_;  // The volume of the bodies before each.
  std::size_t group_ = 1;
};

/// Successive over-relaxation: each pair that overlaps is pushed nearly twice as far as it needs.
class Relaxation {
 public:
  Relaxation(const State& state, Simd level) : state_(state), level_(level), periods_(state.box) {
    for (const Body& body : state.bodies) balls_.push_back({body.x, body.radius});
    skin_ = 0.3 * usual_radius(balls_.size(), [&](std::size_t i) { return balls_[i].radius; });
  }

  // Each setback makes the pushes gentler, so the bodies are shaken first and then left to settle.
  bool run(const Control& control) {
    constexpr int most_sweeps = 32;
    constexpr int most_setbacks = 40;
    double lowest = infinity;
    for (int round = 1, setbacks = 0; setbacks < most_setbacks; ++round) {
      list_pairs();
      double overlap = sweep();
      if (overlap == 0) return true;
      // The first pushes are so large that the list is soon out of date.
      for (int left = round == 1   ? 2
                      : round == 2 ? 8
                                   : most_sweeps;
           left > 0 && overlap > 0; --left) {
        control.check();
        overlap = sweep();
      }
      if (overlap > 0 && overlap < 0.9 * lowest) {
        lowest = overlap;
      } else if (overlap > 0 || round % 8 == 0) {
        ++setbacks;
        overshoot_ -= 0.01;
        slack_ *= 0.7;
      }
    }
    return false;
  }

  [[nodiscard]] const Vector& centre(std::size_t i) const { return balls_[i].centre; }

 private:
  void list_pairs() {
    pairs_.clear();
    const auto ball_of = [&](std::size_t i) {
      return Ball{balls_[i].centre, balls_[i].radius + std::min(skin_, balls_[i].radius)};
    };
    for_each_close_pair(state_.box, balls_.size(), level_, ball_of,
                        [&](BodyId i, BodyId j) { pairs_.emplace_back(i, j); });
  }

  /// Returns the sum of the squared overlaps that it found, and moves nothing if there is none.
  double sweep() {
    constexpr double clearance = 1e-6;
    const std::size_t dim = state_.box.dim;
    double total = 0;
    for (const auto& [i, j] : pairs_) {
      Ball& a = balls_[i];
      Ball& b = balls_[j];
      const Vector offset = periods_.between(a.centre, b.centre);
      const double contact = (a.radius + b.radius) * (1 + clearance);
      if (dot(offset, offset) >= contact * contact) continue;
      const double distance = std::sqrt(dot(offset, offset));

      const double depth = contact - distance + slack_ * std::min(a.radius, b.radius);
      total += depth * depth;
      const double share = b.radius * b.radius / (a.radius * a.radius + b.radius * b.radius);
      const Vector direction = distance > 0 ? offset : Vector{1, 0, 0};
      const double push = overshoot_ * depth / (distance > 0 ? distance : 1);
      for (std::size_t k = 0; k < 3; ++k) {
        a.centre[k] -= share * push * direction[k];
        b.centre[k] += (1 - share) * push * direction[k];
      }
    }
    for (std::size_t k = 0; k < dim; ++k) {
      if (state_.box.is_periodic(k)) continue;
      for (auto& [centre, radius] : balls_) {
        const auto inside = [&, r = radius](double x) {
          return std::clamp(x, r, state_.box.side[k] - r);
        };
        const double depth = inside(centre[k]) - centre[k];
        total += depth * depth;
        centre[k] = inside(centre[k] + overshoot_ * depth);
      }
    }
    return total;
  }

  const State& state_;
  Simd level_;
  Periods periods_;
  std::vector<Ball> balls_;
  double skin_ = 0;
  double overshoot_ = 1.95;
  double slack_ = 0.01;  // In radii, what each push adds so that it ends in a gap.
  std::vector<std::pair<BodyId, BodyId>> pairs_;
};

}  // namespace

bool place_at_random(State& state, Simd level, const Control& control) {
  // Where few bodies jam is a matter of chance.
  const std::size_t attempts = std::clamp<std::size_t>(4000 / state.size(), 1, 40);
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    Scatter(state, attempt).spread();
    Relaxation relaxation(state, level);
    if (!relaxation.run(control)) continue;
    for (std::size_t i = 0; i < state.size(); ++i) state.bodies[i].x = relaxation.centre(i);
    return true;
  }
  return false;
}

}  // namespace carom::spheres
