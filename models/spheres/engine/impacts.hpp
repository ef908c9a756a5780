// What a collision or a kick does to the bodies and to the tally.
#pragma once

#include "kernel/laws/impact.hpp"
#include "kernel/predict/spheres.hpp"
#include "models/random.hpp"
#include "models/spheres/engine/pair_search.hpp"
#include "models/spheres/engine/rebound.hpp"
#include "models/spheres/measure/snapshot.hpp"
#include "models/spheres/measure/tally.hpp"

namespace carom::spheres {

/// Each acts at the present time of the state's epoch.
template <std::size_t D>
class Impacts {
 public:
  Impacts(State& state, const Flight& flight)
      : state_(state),
        tally_(state.tally),
        flight_(flight),
        rebound_(state),
        mass_(total_mass(state)) {}

  void collide(BodyId i, BodyId j) {
    const double now = begin_event();
    Body& a = arrive(i, now);
    Body& b = arrive(j, now);
    BodyDetails& first = state_.details[i];
    BodyDetails& second = state_.details[j];
    Axes offset{};
    Axes velocity{};
    double own_speed = 0;
    for (std::size_t k = 0; k < D; ++k) {
      offset[k] = flight_.periods.nearest(k, b.x[k] - a.x[k]);
      velocity[k] = b.v[k] - a.v[k];
      own_speed += std::abs(a.v[k]) + std::abs(b.v[k]);
    }
    const double contact = a.radius + b.radius;
    if (!flight_.images.empty()) offset = image_that_hits(a, b, velocity);

    // Speeds are in offsets per time. With no root taken, an elastic collision has no bias.
    const double squared = dot(offset, offset);
    const double closing = -dot(offset, velocity) / squared;
    const Encounter at{state_.physics.e,
                       closing * contact,
                       own_speed,
                       now - std::max(first.last_collision, second.last_collision),
                       now - std::min(first.last_collision, second.last_collision),
                       2 * std::min(a.radius, b.radius)};
    const bool close = rebound_.is_close(at);
    const bool first_piled = Rebound::count(first.streak, close);
    const bool second_piled = Rebound::count(second.streak, close);
    const double parting = parting_speed(at, closing, contact, first_piled || second_piled);

    const auto shares = Shares<double>::of_masses(first.mass, second.mass);
    const double change = closing + parting;
    for (std::size_t k = 0; k < D; ++k) {
      // A body of Newton's cradle stops dead, and does not creep into the one behind it.
      a.v[k] = sum_or_zero(a.v[k], -shares.first * change * offset[k]);
      b.v[k] = sum_or_zero(b.v[k], shares.second * change * offset[k]);
    }

    const double reduced = first.mass * second.mass / (first.mass + second.mass);
    tally_.recent.virial += reduced * change * squared;
    tally_.heat += reduced * change * squared * (parting - closing) / 2;
    first.last_collision = second.last_collision = now;
    end_collision();
  }

  /// The walls are numbered from the lower one of x.
  [[gnu::noinline]] void hit_wall(BodyId id, std::size_t wall) {
    const double now = begin_event();
    Body& body = arrive(id, now);
    BodyDetails& detail = state_.details[id];
    const std::size_t k = wall / 2;
    const double inward = wall % 2 == 0 ? 1 : -1;
    ShakenFloor::Motion face{wall % 2 == 0 ? 0 : state_.box.side[k], 0};
    if (wall == 2 * (D - 1) && state_.physics.floor_moves()) face = state_.floor().at(now);

    const double before = body.v[k];
    const double since = now - detail.last_collision;
    const Encounter at{state_.physics.e_wall,
                       inward * (face.velocity - before),
                       std::abs(face.velocity),
                       since,
                       since,
                       2 * body.radius};
    const bool piled = Rebound::count(detail.streak, rebound_.is_close(at));
    body.x[k] = face.height + inward * body.radius;
    body.v[k] = face.velocity + inward * parting_speed(at, at.speed, 1, piled);

    tally_.momentum[k] += detail.mass * (body.v[k] - before);
    tally_.heat += detail.mass * (body.v[k] - before) * (body.v[k] + before) / 2;
    ++tally_.wall_collisions;
    detail.last_collision = now;
    end_collision();
  }

  /// Gives a random body a velocity from Maxwell's distribution, and returns which.
  [[gnu::noinline]] BodyId kick(Random& random) {
    const double now = begin_event();
    const auto id = static_cast<BodyId>(random.below(state_.size()));
    Body& body = arrive(id, now);
    const double mass = state_.details[id].mass;
    const Vector drift = Snapshot(state_, now).drift();
    for (std::size_t k = 0; k < D; ++k) {
      const double v = random.normal() * std::sqrt(state_.physics.thermostat / mass) - drift[k];
      const double impulse = mass * (v - body.v[k]);
      const double bulk = state_.box.has_walls(k) ? 0 : (tally_.momentum[k] + impulse / 2) / mass_;
      tally_.heat += impulse * ((v + body.v[k]) / 2 - bulk);
      tally_.momentum[k] += impulse;
      body.v[k] = v;
    }
    return id;
  }

 private:
  using Axes = std::array<double, D>;

  double begin_event() {
    advance(tally_, state_.epoch.now, flight_.g, D - 1, mass_);
    ++state_.epoch.events;
    return state_.epoch.now;
  }

  void end_collision() {
    if (++tally_.collisions == tally_.block_end) close_block(tally_);
  }

  Body& arrive(BodyId id, double now) {
    Body& body = state_.bodies[id];
    body.fly(D, now, flight_.g);
    wrap(flight_.periods, D, body, state_.details[id]);
    state_.details[id].quiet_renewals = 0;
    return body;
  }

  /// Speeds are in units of `length` per time. Bodies that already part are not slowed.
  double parting_speed(const Encounter& at, double closing, double length, bool piled) {
    double parting = std::max(rebound_.restitution(at) * closing, -closing);
    if (parting * length < Rebound::least_speed(at)) [[unlikely]]
      parting = Rebound::least_speed(at) / length;
    if (piled) [[unlikely]] {
      const double speed = rebound_.speed_in_pile_up(at);
      const double wanted = speed == at.speed ? closing : speed / length;
      tally_.pile_ups += wanted > parting ? 1 : 0;
      parting = std::max(parting, wanted);
    }
    return parting;
  }

  // In a narrow box two images can touch at once, and the nearest need not be the one that closes.
  [[nodiscard, gnu::noinline]] Axes image_that_hits(const Body& a, const Body& b,
                                                    const Axes& velocity) const {
    const double contact = a.radius + b.radius;
    Axes best{};
    double best_time = infinity;
    const auto offer = [&](const Vector& more) {
      Axes offset{};
      for (std::size_t k = 0; k < D; ++k) {
        const double turns = rounded((b.x[k] - a.x[k]) * flight_.periods.inverse[k]) + more[k];
        offset[k] = (b.x[k] - a.x[k]) - turns * flight_.periods.length[k];
      }
      if (more != Vector{} && dot(offset, offset) > contact * contact * (1 + 1e-9)) return;
      const double time = sphere_collision_time(offset, velocity, contact);
      if (more == Vector{} || time < best_time) best = offset, best_time = time;
    };
    offer({});
    std::ranges::for_each(flight_.images, offer);
    return best;
  }

  State& state_;
  Tally& tally_;
  const Flight& flight_;
  Rebound rebound_;
  double mass_;
};

}  // namespace carom::spheres
