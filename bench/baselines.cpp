#include "bench/baselines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace carom::bench {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

double flight(double gap, double closing) { return closing > 0 ? gap / closing : never; }

class TextbookChain {
 public:
  explicit TextbookChain(const ChainLoop& chain)
      : chain_(chain),
        n_(chain.spheres),
        first_(chain.floor ? 0 : 1),
        last_(chain.ceiling || chain.ring ? n_ : n_ - 1),
        v_(n_ + 2),
        gap_(n_ + 1),
        struck_(n_ + 2) {}

  double run(double e, std::vector<double>* events) {
    std::ranges::fill(v_, 0);
    std::ranges::fill(gap_, 1);
    std::ranges::fill(struck_, -never);
    v_[1] = 1;
    t_ = origin_ = 0;
    for (double count = 0;; ++count) {
      if (chain_.ring) v_[n_ + 1] = v_[1];
      double first = never;
      std::size_t hit = 0;
      for (std::size_t j = first_; j <= last_; ++j) {
        const double time = j == 0 && chain_.g > 0 ? fall() : flight(gap_[j], v_[j] - v_[j + 1]);
        if (time < first) {
          first = time;
          hit = j;
        }
      }
      if (t_ + first > chain_.until) return count;
      fly(first);
      if (events != nullptr) events->insert(events->end(), {t_, 0, 1.0 * hit, hit + 1.0});
      if (events != nullptr) list_spheres(*events);
      strike(hit, e);
      if (events != nullptr) list_spheres(*events);
    }
  }

  [[nodiscard]] double last_velocity() const { return v_[n_]; }

 private:
  [[nodiscard]] double fall() const {
    return (v_[1] + std::sqrt(v_[1] * v_[1] + 2 * chain_.g * gap_[0])) / chain_.g;
  }

  void fly(double time) {
    t_ += time;
    origin_ += time * v_[1];
    if (chain_.g > 0) gap_[0] -= chain_.g * time * time / 2;
    for (std::size_t j = first_; j <= last_; ++j)
      gap_[j] = std::max(0.0, gap_[j] - time * (v_[j] - v_[j + 1]));
    for (std::size_t i = 1; chain_.g > 0 && i <= n_; ++i) v_[i] -= chain_.g * time;
  }

  void strike(std::size_t j, double e) {
    const std::size_t k = chain_.ring && j == n_ ? 1 : j + 1;
    const double closing = v_[j] - v_[k];
    if (chain_.law == ChainLoop::Law::viscoelastic)
      e = 1 / (1 + (1 / e - 1) * std::pow(closing, 0.2));
    if (chain_.law == ChainLoop::Law::tc) {
      if (t_ - std::max(struck_[j], struck_[k]) < chain_.tc) e = 1;
      struck_[j] = struck_[k] = t_;
    }
    gap_[j] = 0;
    std::size_t begin = j;
    std::size_t end = k;
    if (chain_.law == ChainLoop::Law::cluster) {
      while (begin > 1 && gap_[begin - 1] == 0 && v_[begin - 1] == v_[j]) --begin;
      while (end < n_ && gap_[end] == 0 && v_[end + 1] == v_[k]) ++end;
    }
    const auto left = static_cast<double>(j + 1 - begin);
    const auto right = static_cast<double>(end + 1 - k);
    const double share = j == 0 ? 0 : k > n_ ? 1 : right / (left + right);
    for (std::size_t i = begin; i <= j; ++i) v_[i] -= (1 + e) * closing * share;
    for (std::size_t i = k; i <= end; ++i) v_[i] += (1 + e) * closing * (1 - share);
  }

  void list_spheres(std::vector<double>& events) const {
    double x = origin_;
    for (std::size_t i = 1; i <= n_; x += 1 + gap_[i++]) events.push_back(x);
    events.insert(events.end(), v_.begin() + 1, v_.end() - 1);
  }

  const ChainLoop& chain_;
  std::size_t n_, first_, last_;
  std::vector<double> v_, gap_, struck_;
  double t_ = 0;
  double origin_ = 0;
};

}  // namespace

void any_chain(const ChainLoop& chain, const double* e, std::size_t runs, double* collisions,
               double* last_velocity, std::vector<double>* events) {
  TextbookChain loop(chain);
  for (std::size_t run = 0; run < runs; ++run) {
    if (events != nullptr) events->clear();
    collisions[run] = loop.run(e[run], events);
    last_velocity[run] = loop.last_velocity();
  }
}

void four_equal_spheres(const double* e, std::size_t runs, double* collisions,
                        double* last_velocity) {
  for (std::size_t run = 0; run < runs; ++run) {
    const double share = (1 + e[run]) / 2;
    std::array<double, 4> v{1, 0, 0, 0};
    std::array<double, 3> gap{1, 1, 1};
    const auto collide = [&](double& left, double& right) {
      const double change = share * (left - right);
      left -= change;
      right += change;
    };
    int count = 0;
    for (;; ++count) {
      const std::array<double, 3> closing{v[0] - v[1], v[1] - v[2], v[2] - v[3]};
      const std::array<double, 3> time{flight(gap[0], closing[0]), flight(gap[1], closing[1]),
                                       flight(gap[2], closing[2])};
      const double first = std::min({time[0], time[1], time[2]});
      if (first == never) break;
      for (std::size_t j = 0; j < 3; ++j) gap[j] -= first * closing[j];
      if (first == time[0]) {
        gap[0] = 0;
        collide(v[0], v[1]);
      } else if (first == time[1]) {
        gap[1] = 0;
        collide(v[1], v[2]);
      } else {
        gap[2] = 0;
        collide(v[2], v[3]);
      }
    }
    collisions[run] = count;
    last_velocity[run] = v[3];
  }
}

void general_chain(const double* e, std::size_t runs, const double* mass, std::size_t spheres,
                   std::uint64_t most_collisions, double* collisions, double* last_velocity) {
  constexpr std::size_t most = 18;
  std::array<double, most> share{};
  for (std::size_t j = 1; j < spheres; ++j) share[j] = mass[j] / (mass[j - 1] + mass[j]);
  for (std::size_t run = 0; run < runs; ++run) {
    std::array<double, most> gap{};
    std::array<double, most> closing{};
    std::fill_n(gap.begin(), spheres, 1.0);
    closing[1] = 1;
    double velocity = 0;
    double unit = 1;
    std::uint64_t count = 0;
    for (; count < most_collisions; ++count) {
      double first = never;
      std::size_t hit = 0;
      for (std::size_t j = 1; j < spheres; ++j) {
        const double time = flight(gap[j], closing[j]);
        if (time < first) {
          first = time;
          hit = j;
        }
      }
      if (hit == 0) break;
      for (std::size_t j = 1; j < spheres; ++j) gap[j] = std::max(0.0, gap[j] - first * closing[j]);
      const double impulse = (1 + e[run]) * closing[hit];
      gap[hit] = 0;
      closing[hit - 1] += impulse * share[hit];
      closing[hit + 1] += impulse * (1 - share[hit]);
      closing[hit] *= -e[run];
      if (hit + 1 == spheres) velocity += unit * impulse * (1 - share[hit]);
      if (count % 64 != 63) continue;
      // Keeps a long run in range.
      const double widest = *std::max_element(gap.begin() + 1, gap.begin() + spheres);
      const double speed = std::abs(closing[hit]);
      for (std::size_t j = 1; j < spheres; ++j) {
        gap[j] /= widest > 0 ? widest : 1;
        closing[j] /= speed;
      }
      unit = unit > 1e-100 ? unit * speed : 0;
    }
    collisions[run] = static_cast<double>(count);
    last_velocity[run] = velocity;
  }
}

}  // namespace carom::bench
