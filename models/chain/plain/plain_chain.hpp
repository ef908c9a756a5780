// The state of a plain run, and its step. With a batch for a Number it is many runs at once. They
// do the same operations in the same order as a single one, so the results have the same bits.
#pragma once

#include <span>

#include "kernel/laws/restitution.hpp"
#include "kernel/schedule/simulator.hpp"
#include "models/chain/plain/start.hpp"

namespace carom::chain {

template <class Number>
class PlainChain {
 public:
  using Mask = MaskOf<Number>;
  static constexpr bool single = lanes_in<Number> == 1;
  using Index = std::conditional_t<single, std::ptrdiff_t, Number>;

  /// The time since either body of a link last collided, for law=tc.
  struct Age {
    Number time, error;
  };

  struct Next {
    Mask found;
    Index link;
    Number flight;
    Number rate, gap_error, rate_error;  ///< Of that link, before the flight.
  };

  explicit PlainChain(const PlainShape& its_shape) : shape(its_shape) {}

  /// Says which runs have laws that suit a plain run. At e = 0 spheres bond, and just above it one
  /// stretch can leave the range of a double.
  template <class Stored>
  Mask restart(const PlainStart<Number>& start, const Parameters<Number, Stored>& p) {
    const Number zero(0.0);
    const Number softest(0x1p-12);
    clock = clock_remainder = clock_error = elapsed = collisions = doubts = last_blows = zero;
    e = p.e;
    e_wall = p.wall_restitution();
    g = p.g;
    law_scale = shape.law == Law::tc ? *p.tc : p.v_ref;
    for (std::size_t i = 0; i < shape.links; ++i) links[i] = start.links[i];
    for (std::size_t i = 0; shape.law == Law::tc && i < shape.links; ++i)
      ages[i] = {law_scale + law_scale, zero};
    return e >= softest && (e_wall >= softest || (e_wall == zero && g == zero));
  }

  [[nodiscard]] std::span<Link<Number>> used() { return {links.data(), shape.links}; }
  [[nodiscard]] Time<Number> stretch_start() const { return {clock, clock_remainder}; }
  [[nodiscard]] Time<Number> now() const { return stretch_start() + elapsed; }

  [[nodiscard]] Next next() const {
    const Number zero(0.0);
    FirstToClose<Number, Index> first{Index(no_link)};
    Number gap_error = zero;
    Number rate_error = zero;
    const auto offer = [&](std::size_t i, const Number& gap, const Number& rate) {
      const Mask sooner = first.offer(gap, rate, index(i));
      if constexpr (!single) {
        gap_error = select(sooner, links[i].gap_error, gap_error);
        rate_error = select(sooner, links[i].rate_error, rate_error);
      }
    };
    const auto offer_accelerated = [&](std::size_t i) {
      const LinearGap<Number> like = closing_like(links[i].gap, links[i].rate, acceleration(i));
      // Gravity pulls spheres away from the right wall.
      offer(i, like.gap, i == begin_steady() - 1 ? like.rate : select(links[i].rate < zero, like.rate, zero));
    };
    const std::size_t end = end_steady();
    if (begin_steady() > 0) offer_accelerated(0);
    for (std::size_t i = begin_steady(); i < end; ++i) offer(i, links[i].gap, links[i].rate);
    if (end < shape.links) offer_accelerated(end);

    const Mask found = first.found();
    Next next{found, first.index, closing_time(first.gap, select(found, first.rate, Number(-1.0))),
              first.rate, gap_error, rate_error};
    if constexpr (single) {
      if (!found) return next;
      const Link<Number>& link = links[static_cast<std::size_t>(first.index)];
      next.gap_error = link.gap_error;
      next.rate_error = link.rate_error;
    }
    for_each_accelerated([&](std::size_t i) {
      next.rate = select(next.link == index(i), links[i].rate, next.rate);
    });
    return next;
  }

  /// Whether that collision happens within the limits. `time_left` is from the stretch's start.
  [[nodiscard]] Mask admits(const Next& next, const Number& time_left, double most_events) const {
    return next.found && elapsed + next.flight <= time_left && collisions < Number(most_events);
  }

  [[nodiscard]] Number time_left(const Limits<double>& limits) const {
    if (!limits.until) return Number(std::numeric_limits<double>::infinity());
    const Time<double> end = within_rounding_of(*limits.until);
    return Time<Number>(Number(end.value()), Number(end.remainder())) - stretch_start();
  }

  /// Performs the next collision in the runs that are `going`, and leaves the others as they are.
  void collide(const Next& next, const Mask& going) {
    const Number zero(0.0);
    const Index j = select(going, next.link, Index(no_link));
    Step<Number> step{select(going, next.flight, zero), zero, {zero, zero}, {zero, zero}};
    Number rate = select(going, next.rate, Number(-1.0));
    Number rate_error = next.rate_error;
    Number pull = zero;
    for_each_accelerated([&](std::size_t i) { pull = select(j == index(i), acceleration(i), pull); });
    if (shape.falling) rate = smaller(multiply_add(pull, step.flight, rate), zero);
    step.flight_error =
        select(going, error_of_flight(next.gap_error, rate_error, step.flight, rate), zero);
    if (shape.falling) rate_error = multiply_add(pull, step.flight_error, rate_error);

    Mask doubt = is_unclear(rate, rate_error);
    if (end_steady() < shape.links) doubt = doubt || may_graze();
    Age age{zero, zero};
    if (shape.law == Law::tc) {
      age = take_age(j, step);
      doubt = doubt || abs(age.time - law_scale) <
                           multiply_add(law_scale, Number(double_disturbance), abs(age.error));
    }
    const Number bounce = restitution(j, rate, age.time);
    step.blow = Blow<Number>::of(rate, bounce);
    step.blow_error = Blow<Number>::error_of(rate, rate_error, bounce, Number(double_disturbance),
                                             softening_of(shape.law));
    for_each_accelerated([&](std::size_t i) { fly_accelerated(links[i], step, acceleration(i)); });
    const Mask order_in_doubt = fly_and_strike(j, step);

    doubts = select(going && (doubt || order_in_doubt), Number(1.0), doubts);
    elapsed = elapsed + step.flight;
    clock_error = clock_error + step.flight_error;
    collisions = select(going, collisions + Number(1.0), collisions);
    if (shape.is_closed())
      last_blows = select(j == index(shape.links - 1), last_blows - step.blow.change, last_blows);
  }

  [[nodiscard]] Number restitution(const Index& j, const Number& rate, const Number& age) const {
    Number given = e;
    if (shape.left) given = select(j == index(0), e_wall, given);
    if (shape.right) given = select(j == index(shape.links - 1), e_wall, given);
    return restitution_by(shape.law, given, law_scale, {-rate, age});
  }

  /// The age of link j at its impact, which makes it and its neighbours new.
  Age take_age(const Index& j, const Step<Number>& step) {
    const Number zero(0.0);
    Age taken{zero, zero};
    for_each_link(j, [&](std::size_t i, const Mask& before, const Mask& here, const Mask& after) {
      const Age age{ages[i].time + step.flight, ages[i].error + step.flight_error};
      taken = {select(here, age.time, taken.time), select(here, age.error, taken.error)};
      const Mask touched = before || here || after;
      ages[i] = {select(touched, zero, age.time), select(touched, zero, age.error)};
    });
    return taken;
  }

  /// Adds a whole stretch to the clock of the runs that are `going`. Says which of them are no
  /// longer plain, since their collisions pile up or their numbers leave the range.
  Mask end_stretch(const Mask& going) {
    const Number zero(0.0);
    const Time<Number> time = now();
    // Touching spheres pass a blow on in no time, and mostly come to an end.
    const Mask piling_up = elapsed <= time.value() * Number(standstill) &&
                           (elapsed > zero || collisions >= Number(1024.0));
    clock = select(going, time.value(), clock);
    clock_remainder = select(going, time.remainder(), clock_remainder);
    elapsed = select(going, zero, elapsed);
    if (shape.is_closed()) balance_rates(going);
    const Mask in_range = Sizes<Number>(used(), &Link<Number>::gap).within(0x1p120) &&
                          Sizes<Number>(used(), &Link<Number>::rate).within(0x1p120);
    return going && (piling_up || !in_range);
  }

  /// Calls visit(index of the gap, link) for each link as it will be `rest` after the last
  /// collision. Its errors are for a time that is itself exact.
  template <class Visit>
  void for_each_link_after(const Number& rest, const Visit& visit) const {
    const Number zero(0.0);
    const Step<Number> step{rest, -clock_error, {zero, zero}, {zero, zero}};
    for (std::size_t j = 0; j <= shape.n; ++j) {
      if (shape.link_of[j] < 0) continue;
      const auto i = static_cast<std::size_t>(shape.link_of[j]);
      Link<Number> link = links[i];
      if (i >= begin_steady() && i < end_steady()) {
        fly<true>(link, step);
      } else {
        fly_accelerated(link, step, acceleration(i));
      }
      visit(j, link);
    }
  }

  /// Whether it is in doubt if the last sphere, thrown up against gravity, reaches the right wall.
  [[nodiscard]] Mask may_graze() const {
    const Link<Number>& link = links[shape.links - 1];
    return may_graze_wall(link.gap, link.rate, link.gap_error, link.rate_error, g,
                          discriminant_of(link.gap, link.rate, g), Number(double_disturbance));
  }

  template <class Visit>
  void for_each_field(const Visit& visit) {
    for (Number* field : {&clock, &clock_remainder, &clock_error, &elapsed, &collisions, &doubts,
                          &last_blows, &e, &e_wall, &g, &law_scale}) {
      visit(*field);
    }
    for (Link<Number>& link : used()) {
      for (Number* field : {&link.gap, &link.rate, &link.gap_error, &link.rate_error,
                            &link.from_left, &link.from_right}) {
        visit(*field);
      }
    }
    for (std::size_t i = 0; shape.law == Law::tc && i < shape.links; ++i) {
      visit(ages[i].time);
      visit(ages[i].error);
    }
  }

  static Index index(std::size_t i) { return Index(static_cast<double>(i)); }

  /// A stretch that takes less than this part of the clock's reading is a pile-up.
  static constexpr double standstill = 0x1p-24;

  Number clock, clock_remainder, clock_error;
  Number elapsed;  ///< In this stretch.
  Number collisions;
  Number doubts;      ///< 1 once rounding could have changed the order.
  Number last_blows;  ///< The sum of the changes of speed at gap n.
  Number e, e_wall, g, law_scale;
  PerGap<Link<Number>> links;
  PerGap<Age> ages;
  const PlainShape& shape;
  /// Whether any spheres may touch and stay so. If none do, the lanes skip a check that is empty.
  bool touching = false;

 private:
  // Gravity pulls every sphere alike, so it acts only on the gaps to the walls.
  [[nodiscard]] std::size_t begin_steady() const { return shape.falling && shape.left ? 1 : 0; }
  [[nodiscard]] std::size_t end_steady() const {
    return shape.links - (shape.falling && shape.right ? 1 : 0);
  }
  [[nodiscard]] Number acceleration(std::size_t i) const { return i < begin_steady() ? -g : g; }

  template <class Visit>
  void for_each_accelerated(const Visit& visit) const {
    if (begin_steady() > 0) visit(0);
    if (end_steady() < shape.links) visit(end_steady());
  }

  // Calls visit(i, before, here, after), which say where link j lies from link i.
  template <class Visit>
  void for_each_link(const Index& j, const Visit& visit) const {
    const std::size_t count = shape.links;
    const Mask first = j == index(0);
    Mask before = j == index(shape.ring ? count - 1 : count);
    Mask here = first;
    Index ahead = j - index(1);
    for (std::size_t i = 0; i < count; ++i) {
      const Mask after = shape.ring && i + 1 == count ? first : ahead == index(0);
      visit(i, before, here, after);
      before = here;
      here = after;
      ahead = ahead - index(1);
    }
  }

  Mask fly_and_strike(const Index& j, const Step<Number>& step) {
    const std::size_t begin = begin_steady();
    const std::size_t end = end_steady();
    if constexpr (single) {
      for (std::size_t i = begin; i < end; ++i) fly<true>(links[i], step);
      std::span<Link<Number>> all = used();
      return strike<true>(all, static_cast<std::size_t>(j), shape.ring, step);
    } else {
      const Number zero(0.0);
      const bool check_touching = touching;
      Mask doubt;
      for_each_link(j, [&](std::size_t i, const Mask& before, const Mask& here, const Mask& after) {
        Link<Number> link = links[i];
        if (i >= begin && i < end) fly<true>(link, step);
        const Mask beside = before || after;
        doubt = doubt || (beside && may_have_closed(link, step));
        kick<true>(link, select(before, link.from_left, select(after, link.from_right, zero)), step);
        if (check_touching) doubt = doubt || (beside && may_be_closing(link));
        links[i].gap = select(here, zero, link.gap);
        links[i].gap_error = select(here, zero, link.gap_error);
        links[i].rate = select(here, step.blow.rebound, link.rate);
        links[i].rate_error = select(here, step.blow_error.rebound, link.rate_error);
      });
      return doubt;
    }
  }

  // Between walls and on a ring the rates sum to zero. What rounding adds to that sum would stay
  // while the spheres cool, so the fastest gap gives it back.
  void balance_rates(Mask due) {
    Number sum(0.0);
    Number error(0.0);
    Number fastest(0.0);
    for (const Link<Number>& link : used()) {
      sum = sum + link.rate;
      error = error + link.rate_error;
      fastest = larger(fastest, abs(link.rate));
    }
    for (Link<Number>& link : used()) {
      const Mask here = due && abs(link.rate) == fastest;
      link.rate = select(here, link.rate - sum, link.rate);
      link.rate_error = select(here, link.rate_error - error, link.rate_error);
      due = due && !here;
    }
  }
};

}  // namespace carom::chain
