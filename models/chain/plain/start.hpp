// A plain run needs no state but its gaps and their rates: the rest follows from its start. That is
// what lets it run on SIMD lanes. It lasts while nothing rests, joins or piles up.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernel/laws/impact.hpp"
#include "models/chain/plain/links.hpp"
#include "models/chain/start.hpp"

namespace carom::chain {

/// Each step looks at every gap. Beyond this the calendar is faster.
inline constexpr std::size_t most_plain_spheres = 128;

/// An item for each sphere and one more. Those of a batch are too large to keep for the longest
/// chain.
template <class Item>
class PerGap {
 public:
  explicit PerGap(std::size_t n) {
    if constexpr (on_heap) items_.resize(n + 2);
  }

  Item& operator[](std::size_t i) { return items_[i]; }
  const Item& operator[](std::size_t i) const { return items_[i]; }
  Item* data() { return items_.data(); }

 private:
  static constexpr bool on_heap = alignof(Item) > alignof(double);
  std::conditional_t<on_heap, std::vector<Item>, std::array<Item, most_plain_spheres + 2>> items_;
};

/// Whether a chain is of a kind that has plain runs. Its values must suit too: PlainStart::fits.
template <class Real, class Stored>
bool may_be_plain(const Parameters<Real, Stored>& p) {
  return p.n <= most_plain_spheres && !p.floor_amplitude && !p.is_heated();
}

/// What runs must share to go on the lanes together. Gap j lies after sphere j, counted from 1.
/// Gaps 0 and n are those to the walls, or gap n closes the ring.
struct PlainShape {
  std::size_t n = 0;
  std::size_t links = 0;
  Law law = Law::newton;
  bool left = false;
  bool right = false;
  bool ring = false;
  bool falling = false;
  std::array<std::int16_t, most_plain_spheres + 1>
      link_of;  ///< Negative for no wall, and within a body of law=cluster.

  [[nodiscard]] bool is_closed() const { return ring || (left && right); }
};

template <class Number>
class PlainStart {
 public:
  using Mask = MaskOf<Number>;

  explicit PlainStart(std::size_t n)
      : links(n), mass(n), v(n), gaps_(n), x_(n), reach_(n), mass_from_(n), bodies_(n) {}

  template <class Stored>
  void read(const Parameters<Number, Stored>& p) {
    const Number zero(0.0);
    const std::size_t n = p.n;
    const auto set_gap = [&](std::size_t j, const StartingGap<Number>& gap) { gaps_[j] = gap; };
    for_each_sphere(
        p,
        [&](std::size_t i, const Sphere<Number>& sphere) {
          x_[i] = sphere.x;
          v[i] = sphere.v;
          mass[i] = sphere.mass;
          if (i > 0) reach_[i] = p.reach(i - 1);
        },
        set_gap);
    g = p.g;
    Number beyond = zero;
    momentum_ = zero;
    for (std::size_t i = n; i-- > 0;) {
      mass_from_[i] = beyond = beyond + mass[i];
      momentum_ = momentum_ + mass[i] * v[i];
    }
  }

  void find_shape(const Parameters<double>& p, PlainShape& shape) const {
    shape.n = p.n;
    shape.links = 0;
    shape.law = p.law;
    shape.left = p.left.has_value();
    shape.right = p.right.has_value();
    shape.ring = p.ring;
    shape.falling = p.g > 0;
    for (std::size_t j = 0; j <= p.n; ++j) {
      const bool linked = j == 0     ? shape.left
                          : j == p.n ? shape.right || p.ring
                                     : !bonded(shape, j);
      shape.link_of[j] = linked ? static_cast<std::int16_t>(shape.links++) : std::int16_t{-1};
    }
  }

  /// Makes the links, and says which runs have that shape and suit a plain run.
  Mask link_up(const PlainShape& shape) {
    const Number zero(0.0);
    Mask fits = shape.falling ? g >= Number(1 / range) && g <= Number(range) : g == zero;
    PerGap<Number>& body = bodies_;
    std::size_t count = 0;
    body[0] = gap_scale = speed_scale = zero;
    for (std::size_t j = 0; j <= shape.n; ++j) {
      if (j > 0) body[count] = body[count] + mass[j - 1];
      const bool inner = j > 0 && (j < shape.n || shape.ring);
      if (inner) fits = fits && (shape.link_of[j] < 0 ? bonded(shape, j) : !bonded(shape, j));
      if (inner) fits = fits && (!is_joined(j) || gaps_[j].rate_scale == zero);
      if (shape.link_of[j] < 0) continue;
      const StartingGap<Number>& gap = gaps_[j];
      fits = fits && gap.gap >= zero;
      links[count] = {gap.gap,
                      gap.rate,
                      gap.gap_error(j, Number(double_disturbance)),
                      gap.rate_error(j, Number(double_disturbance)),
                      zero,
                      zero};
      gap_scale = gap_scale + gap.gap_scale;
      speed_scale = speed_scale + gap.rate_scale;
      body[++count] = zero;
    }
    share_blows(shape, body);
    const std::span<const Link<Number>> used(links.data(), shape.links);
    if (shape.falling && shape.left) fits = fits && !is_joined(0);
    if (shape.ring && shape.links < 3) fits = Mask{};
    // The rates hold a heavy sphere's velocity only to the rounding of a light one's.
    return fits && unevenness <= Number(1024.0) &&
           Sizes<Number>(used, &Link<Number>::gap).within(range) &&
           Sizes<Number>(used, &Link<Number>::rate).within(range);
  }

  /// The velocities at the time t, from the rate of each gap.
  void velocities(const PlainShape& shape, const PerGap<Number>& rates, const Number& t,
                  PerGap<Number>& out) const {
    const std::size_t n = shape.n;
    if (shape.right && !shape.left) {
      out[n - 1] = -rates[n];
      for (std::size_t j = n - 1; j > 0; --j)
        out[j - 1] = unless_unchanged(out[j] - rates[j], v[j - 1], rates[j]);
      return;
    }
    Number velocity = shape.left ? rates[0] : Number(0.0);
    if (!shape.left) {
      Number relative(0.0);
      for (std::size_t j = 1; j < n; ++j) relative = relative + rates[j] * mass_from_[j];
      velocity = sum_or_zero(momentum_, -relative) / mass_from_[0];
      if (shape.falling) velocity = velocity - g * t;
    }
    out[0] = velocity = unless_unchanged(velocity, v[0], velocity);
    for (std::size_t j = 1; j < n; ++j) {
      out[j] = velocity = unless_unchanged(velocity + rates[j], v[j], rates[j]);
    }
    if (shape.right) start_from_right_wall(n, rates, out);
  }

  /// The centres at the time t, from each gap.
  void positions(const PlainShape& shape, const PerGap<Number>& gaps, const Number& t,
                 PerGap<Number>& out) const {
    const std::size_t n = shape.n;
    const auto widening = [&](std::size_t j) { return gaps[j] - gaps_[j].gap; };
    Number shift = shape.left ? widening(0) : Number(0.0);
    if (!shape.left && shape.right) {
      for (std::size_t j = n; j > 0; --j) shift = shift - widening(j);
    } else if (!shape.left) {
      Number relative(0.0);
      for (std::size_t j = 1; j < n; ++j) relative = relative + widening(j) * mass_from_[j];
      shift = sum_or_zero(momentum_ * t, -relative) / mass_from_[0];
      if (shape.falling) shift = shift - g * t * t * Number(0.5);
    }
    out[0] = x_[0] + shift;
    for (std::size_t j = 1; j < n; ++j) {
      out[j] = unless_unchanged(out[j - 1] + (reach_[j] + gaps[j]), x_[j], gaps[j]);
    }
  }

  PerGap<Link<Number>> links;
  PerGap<Number> mass, v;
  Number g;
  Number last_reduced_mass;       ///< At gap n, whose impulses give the pressure.
  Number gap_scale, speed_scale;  ///< The sums of all that was rounded.
  Number unevenness;              ///< The heaviest body over the lightest.

 private:
  static constexpr double range = 0x1p60;

  [[nodiscard]] Mask is_joined(std::size_t j) const {
    return gaps_[j].gap == Number(0.0) && gaps_[j].rate == Number(0.0);
  }
  [[nodiscard]] Mask bonded(const PlainShape& shape, std::size_t j) const {
    return is_joined(j) && Number(shape.law == Law::cluster ? 1.0 : 0.0) > Number(0.0);
  }

  void share_blows(const PlainShape& shape, const PerGap<Number>& body) {
    Number lightest = body[shape.left ? 1 : 0];
    Number heaviest = lightest;
    last_reduced_mass = Number(0.0);
    for (std::size_t i = 0; i < shape.links; ++i) {
      const bool last = i + 1 == shape.links;
      Shares<Number> shares = Shares<Number>::first_fixed();
      if (last && shape.right) {
        shares = Shares<Number>::second_fixed();
      } else if (i > 0 || !shape.left) {
        const Number& after = body[last && shape.ring ? 0 : i + 1];
        shares = Shares<Number>::of_masses(body[i], after);
        lightest = smaller(lightest, after);
        heaviest = larger(heaviest, after);
      }
      for_each_neighbour<Number>(shape.links, i, shape.ring, [&](std::size_t k, auto share) {
        links[k].*share = share == &Link<Number>::from_right ? shares.first : shares.second;
      });
      if (last) last_reduced_mass = body[i] * shares.first;
    }
    unevenness = heaviest / lightest;
  }

  // Between two walls each sphere takes the sum from the side on which less is rounded away.
  static void start_from_right_wall(std::size_t n, const PerGap<Number>& rates,
                                    PerGap<Number>& out) {
    Number all(0.0);
    for (std::size_t j = 0; j <= n; ++j) all = all + abs(rates[j]);
    Number velocity(0.0);
    Number passed(0.0);
    for (std::size_t j = n; j > 0; --j) {
      velocity = sum_or_zero(velocity, -rates[j]);
      passed = passed + abs(rates[j]);
      out[j - 1] = select(passed + passed < all, velocity, out[j - 1]);
    }
  }

  // A sphere that nothing has struck shows its own values, not the rounding of the sums.
  static Number unless_unchanged(const Number& value, const Number& initial, const Number& scale) {
    const auto unchanged = add_scaled(scale, value - initial, 0.125) == scale;
    if (any(unchanged)) [[unlikely]] {
      return select(unchanged, initial, value);
    }
    return value;
  }

  PerGap<StartingGap<Number>> gaps_;
  PerGap<Number> x_, reach_, mass_from_;
  PerGap<Number> bodies_;  // The mass before each link, and after the last.
  Number momentum_;
};

}  // namespace carom::chain
