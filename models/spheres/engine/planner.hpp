// What each body does next, on the calendar.
#pragma once

#include "kernel/predict/spheres.hpp"
#include "kernel/schedule/calendar.hpp"
#include "models/spheres/engine/neighbours.hpp"
#include "models/spheres/engine/pair_search.hpp"

namespace carom::spheres {

/// The partner of an event is a body, or one of these.
enum Partner : BodyId {
  first_wall = 1U << 30U,  ///< The lower wall of x, then the upper one, then those of y and z.
  renewal = first_wall + 6,
};

/// Each body has one event: its first collision, or the renewal of its envelope. It is planned
/// again only when that event comes, or when the body collides. An event whose partner has turned
/// in the meantime is stale.
///
/// The time and the rank of a collision follow from the bodies alone. So the order of collisions
/// does not depend on the lists, and a checkpoint needs none of this.
template <std::size_t D>
class Planner {
 public:
  Planner(State& state, Simd level, const Control& control)
      : state_(state),
        bodies_(state.bodies.data()),
        details_(state.details.data()),
        flight_{Periods(state.box), state.felt_gravity()},
        search_(pair_search(D, level)),
        neighbours_(state, level, control),
        has_walls_(state.box.count(Boundary::walls) > 0) {
    survey_images();
    calendar.reserve(state.size() + 1);
  }

  [[nodiscard]] const Flight& flight() const { return flight_; }

  void plan(BodyId id, double now) {
    const Body& body = bodies_[id];
    BodyDetails& detail = details_[id];
    Forecast first = search_(flight_, bodies_, body, neighbours_.of(id), now);
    detail.planned_at = now;
    const double leaves = stays_inside(body, detail, first.time)
                              ? infinity
                              : now + time_in_envelope(body, detail, now);
    if (has_walls_) offer_walls(body, detail, leaves, first);
    // In a tie, the renewal goes first, and then the lowest pair of ids.
    if (leaves <= first.time) {
      detail.partner = Partner::renewal;
      return leaves == infinity ? calendar.cancel(id) : calendar.schedule(id, Time<>(leaves), -1);
    }
    detail.partner = first.partner;
    const std::int64_t low = std::min(id, first.partner);
    calendar.schedule(id, Time<>(first.time), (low << 31U) + (id + first.partner - low));
  }

  void plan_all(double now) {
    calendar.expect_upheaval();
    neighbours_.shrink_crowded(now);
    for (BodyId id = 0; id < state_.size(); ++id) {
      if (looks_ahead() && id + 2 < state_.size()) neighbours_.prefetch_bodies(id + 2);
      plan(id, now);
    }
  }

  void renew(BodyId id, double now) {
    neighbours_.renew(id, now);
    plan(id, now);
  }

  /// Whether the collision that `id` has planned with a body for the time t still holds.
  [[nodiscard]] bool holds(BodyId id, double t) const {
    const BodyDetails& detail = details_[id];
    const double turned = bodies_[detail.partner].clock;
    if (turned != detail.planned_at) return turned < detail.planned_at;
    return collision_time<D>(flight_, bodies_[id], bodies_[detail.partner], t) == t;
  }

  /// Whether the bodies are too many for the cache.
  [[nodiscard]] bool looks_ahead() const { return state_.size() > 10'000; }

  /// Fetches what the coming events need, in stages that each tell the next what to fetch.
  void look_ahead() {
    const auto stage = [&](std::size_t number, std::size_t distance, const auto& fetch) {
      calendar.forecast(distance, seen_[number], [&](const Event<>& event) {
        if (event.id < state_.size()) fetch(event.id, event.time.value());
      });
    };
    stage(0, 12, [&](BodyId id, double /*t*/) { prefetch_body(id); });
    stage(1, 8, [&](BodyId id, double t) {
      const BodyId partner = details_[id].partner;
      neighbours_.prefetch_bodies(id);
      if (partner < first_wall) prefetch_body(partner);
      if (partner == renewal && state_.size() > 100'000) neighbours_.prefetch_renewal(id, t);
    });
    stage(2, 4, [&](BodyId id, double /*t*/) {
      const BodyId partner = details_[id].partner;
      if (partner < first_wall && bodies_[partner].clock <= details_[id].planned_at)
        neighbours_.prefetch_bodies(partner);
    });
  }

  Calendar<> calendar;

 private:
  // A plan tries the nearest image of each neighbour, and in a narrow box those beside it too. It
  // holds until a further image could come into reach.
  void survey_images() {
    double largest = 0;
    double widest = 0;  // The distance at which two bodies touch.
    double smallest = infinity;
    for (const Body& body : state_.bodies) {
      widest = std::max(widest, largest + body.radius);
      largest = std::max(largest, body.radius);
      smallest = std::min(smallest, body.radius);
    }
    std::vector<Vector> images(1);
    for (std::size_t k = 0; k < D; ++k) {
      if (!state_.box.is_periodic(k)) continue;
      const double side = state_.box.side[k];
      const bool narrow = side < 2 * (widest + smallest);
      stride_[k] = 0.49 * ((narrow ? 1.5 : 0.5) * side - widest);
      shortest_stride_ = std::min(shortest_stride_, stride_[k] / neighbours_.unit());
      for (std::size_t i = images.size(); narrow && i-- > 0;) {
        for (const double turns : {-1, 1}) images.emplace_back(Vector(images[i]))[k] = turns;
      }
    }
    flight_.images.assign(images.begin() + 1, images.end());
  }

  using Axes = std::array<double, D>;

  /// Where the body is in its envelope, after a flight.
  [[nodiscard]] Axes offset_after(const Body& body, const BodyDetails& detail, double flown) const {
    Axes offset{};
    for (std::size_t k = 0; k < D; ++k) {
      offset[k] =
          flight_.periods.nearest(k, body.x[k] - detail.envelope.centre[k] * neighbours_.unit()) +
          body.v[k] * flown;
    }
    offset[D - 1] -= flight_.g / 2 * flown * flown;
    return offset;
  }

  /// A quick test that errs towards no. An arc keeps close to its chord.
  [[nodiscard]] bool stays_inside(const Body& body, const BodyDetails& detail, double until) const {
    const double flown = until - body.clock;
    const Axes offset = offset_after(body, detail, flown);
    const double room = detail.shell * neighbours_.unit() - flight_.g / 2 * flown * flown;
    return dot(offset, offset) < room * std::abs(room) && 2 * detail.shell <= shortest_stride_;
  }

  [[nodiscard]] double time_in_envelope(const Body& body, const BodyDetails& detail,
                                        double now) const {
    const double shell = detail.shell * neighbours_.unit();
    if (shell == infinity) return infinity;
    Axes offset = offset_after(body, detail, now - body.clock);
    Axes velocity{};
    for (std::size_t k = 0; k < D; ++k) {
      offset[k] = flight_.periods.nearest(k, offset[k]);
      velocity[k] = body.v[k];
    }
    velocity[D - 1] -= flight_.g * (now - body.clock);
    double time = infinity;
    if (flight_.g != 0) {
      // As if it made straight for the edge.
      const double slack = std::max(0.0, shell - std::sqrt(dot(offset, offset)));
      time = quadratic_collision_time(slack, -std::sqrt(dot(velocity, velocity)), -flight_.g)
                 .value_or(0);
    } else if (dot(velocity, velocity) > 1e-300) {
      time = sphere_exit_time(offset, velocity, shell);
    }
    if (2 * detail.shell > shortest_stride_) {
      for (std::size_t k = 0; k < D; ++k) time = std::min(time, stride_[k] / std::abs(velocity[k]));
    }
    return time;
  }

  [[gnu::noinline]] void offer_walls(const Body& body, const BodyDetails& detail, double horizon,
                                     Forecast& first) {
    const double unit = neighbours_.unit();
    const double reach = std::max(detail.envelope.reach, detail.shell) * unit;
    const auto offer = [&](std::size_t wall, std::optional<double> flight, double start) {
      if (flight && start + *flight < first.time)
        first = {start + *flight, static_cast<BodyId>(first_wall + wall)};
    };
    for (std::size_t k = 0; k < D; ++k) {
      if (!state_.box.has_walls(k)) continue;
      const double centre = detail.envelope.centre[k] * unit;
      const double g = k == D - 1 ? flight_.g : 0;
      const double side = state_.box.side[k];
      const double above = body.x[k] - body.radius;
      if (k == D - 1 && state_.physics.floor_moves()) {
        if (centre - reach < state_.physics.floor_amplitude) {
          offer(2 * k,
                floor_.impact(state_.floor(), body.clock, above, body.v[k], g,
                              std::min(horizon, first.time)),
                0);
        }
      } else if (centre - reach < 0) {
        offer(2 * k, quadratic_collision_time(std::max(0.0, above), body.v[k], -g), body.clock);
      }
      if (centre + reach > side) {
        const double below = std::max(0.0, (side - body.radius) - body.x[k]);
        offer(2 * k + 1, quadratic_collision_time(below, -body.v[k], g), body.clock);
      }
    }
  }

  void prefetch_body(BodyId id) const {
    prefetch(bodies_ + id);
    prefetch(details_ + id);
    neighbours_.prefetch_list(id);
  }

  State& state_;
  const Body* bodies_;
  BodyDetails* details_;
  Flight flight_;
  PairSearch search_;
  Neighbours neighbours_;
  bool has_walls_;
  FloorPredictor floor_;
  std::array<std::uint64_t, 3> seen_{};
  Vector stride_{infinity, infinity, infinity};  // How far a body may go on one plan.
  double shortest_stride_ = infinity;            // In the unit of the shells.
};

}  // namespace carom::spheres
