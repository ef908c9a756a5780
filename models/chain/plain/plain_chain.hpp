// The state of a plain run, and its step. With a batch for a Number it is many runs at once. They
// do the same operations in the same order as a single one, so the results have the same bits.
#pragma once

#include <span>

#include "kernel/laws/restitution.hpp"
#include "kernel/schedule/simulator.hpp"
#include "models/chain/plain/start.hpp"

namespace carom::chain {

/// A lane holds the number of a link as a double, and loading one is faster than converting it.
inline constexpr auto link_numbers = [] {
  std::array<double, most_plain_spheres + 3> numbers{};
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<double>(i);
  return numbers;
}();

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

  explicit PlainChain(const PlainShape& its_shape)
      : links(its_shape.n), ages(its_shape.n), shape(its_shape) {}

  /// Says which runs have laws that suit a plain run. At e = 0 spheres bond, and just above it one
  /// stretch can leave the range of a double.
  template <class Stored>
  Mask set_laws(const Parameters<Number, Stored>& p) {
    const Number zero(0.0);
    const Number softest(0x1p-12);
    e = p.e;
    e_wall = p.wall_restitution();
    g = p.g;
    law_scale = shape.law == Law::tc ? *p.tc : p.v_ref;
    for (std::size_t i = 0; shape.law == Law::tc && i < shape.links; ++i)
      ages[i] = {law_scale + law_scale, zero};
    return e >= softest && (e_wall >= softest || (e_wall == zero && g == zero));
  }

  void set_start(const PlainStart<Number>& start) {
    clock = clock_remainder = clock_error = elapsed = collisions = doubts = last_blows =
        Number(0.0);
    for (std::size_t i = 0; i < shape.links; ++i) links[i] = start.links[i];
  }

  [[nodiscard]] std::span<Link<Number>> used() { return {links.data(), shape.links}; }
  [[nodiscard]] Time<Number> stretch_start() const { return {clock, clock_remainder}; }
  [[nodiscard]] Time<Number> now() const { return stretch_start() + elapsed; }

  [[nodiscard]] Next next() const {
    Search search = begin_search();
    for (std::size_t i = begin_steady(), end = end_steady(); i < end; ++i)
      search.offer(links[i], {links[i].gap, links[i].rate}, index(i));
    return end_search(search);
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
  /// Returns the one after it.
  Next collide(const Next& next, const Mask& going) {
    const Number zero(0.0);
    const Index j = select(going, next.link, Index(no_link));
    Step<Number> step{select(going, next.flight, zero), zero, {zero, zero}, {zero, zero}};
    Number rate = select(going, next.rate, Number(-1.0));
    Number rate_error = next.rate_error;
    Number pull = zero;
    for_each_accelerated(
        [&](std::size_t i) { pull = select(j == index(i), acceleration(i), pull); });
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
    const Number bounce = restitution(j, rate, age.time, shape.law);
    step.blow = Blow<Number>::of(rate, bounce);
    step.blow_error = Blow<Number>::error_of(rate, rate_error, bounce, Number(double_disturbance),
                                             softening_of(shape.law));
    for_each_accelerated([&](std::size_t i) { fly_accelerated(links[i], step, acceleration(i)); });

    doubts = select(going && doubt, Number(1.0), doubts);
    elapsed = elapsed + step.flight;
    clock_error = clock_error + step.flight_error;
    collisions = select(going, collisions + Number(1.0), collisions);
    if (shape.is_closed())
      last_blows = select(j == index(shape.links - 1), last_blows - step.blow.change, last_blows);
    return fly_and_strike(j, step);
  }

  [[nodiscard]] Number restitution(const Index& j, const Number& rate, const Number& age,
                                   Law law) const {
    Number given = e;
    if (shape.left) given = select(j == index(0), e_wall, given);
    if (shape.right) given = select(j == index(shape.links - 1), e_wall, given);
    return restitution_by(law, given, law_scale, {-rate, age});
  }

  /// The age of link j at its impact, which makes it and its neighbours new.
  Age take_age(const Index& j, const Step<Number>& step) {
    const Number zero(0.0);
    Age taken{zero, zero};
    for (std::size_t i = 0; i < shape.links; ++i) {
      const auto [before, here, after] = place_of(j, i);
      const Age age{ages[i].time + step.flight, ages[i].error + step.flight_error};
      taken = {select(here, age.time, taken.time), select(here, age.error, taken.error)};
      const Mask touched = before || here || after;
      ages[i] = {select(touched, zero, age.time), select(touched, zero, age.error)};
    }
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

  static Index index(std::size_t i) {
    if constexpr (single) {
      return static_cast<Index>(i);
    } else {
      return Index(link_numbers[i]);
    }
  }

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

  /// The link that closes first, among those offered so far.
  struct Search {
    void offer(const Link<Number>& link, const LinearGap<Number>& like, const Index& i) {
      const Mask sooner = first.offer(like.gap, like.rate, i);
      if constexpr (!single) {
        gap_error = select(sooner, link.gap_error, gap_error);
        rate_error = select(sooner, link.rate_error, rate_error);
      }
    }

    FirstToClose<Number, Index> first{Index(no_link)};
    Number gap_error = Number(0.0);
    Number rate_error = Number(0.0);
  };

  [[nodiscard]] Search begin_search() const {
    Search search;
    if (begin_steady() > 0)
      search.offer(links[0], closing_like(links[0].gap, links[0].rate, -g), index(0));
    return search;
  }

  [[nodiscard]] Next end_search(Search& search) const {
    if (const std::size_t i = end_steady(); i < shape.links)
      search.offer(links[i], closing_like(links[i].gap, links[i].rate, g), index(i));
    const FirstToClose<Number, Index>& first = search.first;
    const Mask found = first.found();
    Next next{found,
              first.index,
              closing_time(first.gap, select(found, first.rate, Number(-1.0))),
              first.rate,
              search.gap_error,
              search.rate_error};
    if constexpr (single) {
      if (!found) return next;
      next.gap_error = links[first.index].gap_error;
      next.rate_error = links[first.index].rate_error;
    }
    for_each_accelerated([&](std::size_t i) {
      next.rate = select(next.link == index(i), links[i].rate, next.rate);
    });
    return next;
  }

  /// Where link j lies from link i.
  struct Place {
    Mask before, here, after;
  };

  [[nodiscard]] Place place_of(const Index& j, std::size_t i) const {
    const std::size_t last = shape.links - 1;
    return {j == index(i > 0        ? i - 1
                       : shape.ring ? last
                                    : last + 1),
            j == index(i), j == index(i == last && shape.ring ? 0 : i + 1)};
  }

  Next fly_and_strike(const Index& j, const Step<Number>& step) {
    const std::size_t begin = begin_steady();
    const std::size_t end = end_steady();
    if constexpr (single) {
      for (std::size_t i = begin; i < end; ++i) fly<true>(links[i], step);
      std::span<Link<Number>> all = used();
      if (strike<true>(all, static_cast<std::size_t>(j), shape.ring, step)) doubts = 1;
      return next();
    } else {
      const Number zero(0.0);
      const bool check_touching = touching;
      Link<Number>* const all = links.data();
      Number least_clearance = zero;  // A share is zero but beside the impact.
      const auto strike_link = [&](Link<Number> link, std::size_t i) {
        const auto [before, here, after] = place_of(j, i);
        const Number share = select(before, link.from_left, select(after, link.from_right, zero));
        least_clearance = smaller(least_clearance, share * clearance(link, step));
        kick<true>(link, share, step);
        if (check_touching)
          least_clearance = select(may_be_closing(link), least_clearance - share, least_clearance);
        all[i].gap = link.gap = select(here, zero, link.gap);
        all[i].gap_error = link.gap_error = select(here, zero, link.gap_error);
        all[i].rate = link.rate = select(here, step.blow.rebound, link.rate);
        all[i].rate_error = link.rate_error =
            select(here, step.blow_error.rebound, link.rate_error);
        return link;
      };
      for_each_accelerated([&](std::size_t i) { strike_link(links[i], i); });
      // The search waits on each link in turn, so it goes along with the other work.
      Search search = begin_search();
      for (std::size_t i = begin; i < end; ++i) {
        Link<Number> link = all[i];
        fly<true>(link, step);
        link = strike_link(link, i);
        search.offer(link, {link.gap, link.rate}, index(i));
      }
      doubts = select(least_clearance < zero, Number(1.0), doubts);
      return end_search(search);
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
