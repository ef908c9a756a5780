#pragma once

#include "kernel/predict/crossing.hpp"
#include "models/hybrid/integrate/segment.hpp"
#include "models/hybrid/state/workspace.hpp"

namespace carom::hybrid {

/// Ends a step at the first root of a guard.
///
/// A bound clears most guards in all lanes at once. Each guard and lane that is left takes a lane
/// of a `Narrow` batch, in which the simple cases are solved. The rest go one by one.
template <class Number, class Narrow>
class FirstRoot {
 public:
  using Mask = MaskOf<Number>;
  using Real = ScalarOf<Number>;

  /// Returns where a guard that has been at zero, or without a value, no longer is.
  Mask shorten(Segment<Number>& step, const State<Number>& state, Workspace<Number>& work,
               const Mask& lanes) {
    state_ = &state;
    work_ = &work;
    segment_ = &step;
    part_ = step.length / step.unit;
    shortest_ = state.rounding() / step.length;
    blur_ = state.slack() * tolerance::clear / step.length;
    first_ = second_ = Number(SimpleCrossing<Narrow>::none);
    trigger_ = Number(no_guard);
    gathered_.resize(step.states[0].terms.size(), Narrow(1.0));

    Mask wakes{};
    const std::vector<Guard>& guards = work.regime.guards;
    const Number* outlined = nullptr;
    for (std::size_t k = 0; k < guards.size(); ++k) {
      const Guard& guard = guards[k];
      if (!guard.moving || guard.held) continue;
      const auto& [value, weight, terms] = step.guards[k];
      if (std::exchange(outlined, terms.data()) != terms.data()) outline(terms);
      const Number& side = state.sides[k];
      const Number start = (value - state.offset_near(guard, value)) * side;
      const Number factor = *weight * side;
      const Mask open =
          lanes && !(stays_positive(start, factor, state.known_roots[k]) && is_finite(value));
      if (any(open)) work.find_errors(state);
      if (guard.is_curved)
        step.noises[k] = select(open && is_finite(value), work.error(guard.slot), Number(0.0));
      if (!any(open)) continue;
      const Mask asleep = open && (side == 0.0 || !is_finite(value));
      const Mask stirs = side == 0.0 && state.known_roots[k] == 0.0 &&
                         abs(value) > work.error(guard.slot) * tolerance::zero;
      wakes = wakes || (asleep && (guard.kind == Guard::domain ? stirs : stirs || side != 0.0));
      for_each_lane(open && !asleep, [&](std::size_t lane) {
        gather({k, lane, lane_of(start, lane), lane_of(factor, lane)});
      });
    }
    solve_gathered();

    const Mask cut = first_ <= 1.0;
    const Number end = smaller(first_, Number(1.0));
    step.length = step.length * end;
    step.reaches_limit = step.reaches_limit && (!cut || first_ == 1.0);
    step.trigger = trigger_;
    step.in_doubt = (trigger_ >= 0.0 || step.reaches_limit) &&
                    (second_ - end <= blur_ || blur_ > tolerance::blurred_step);
    return wakes;
  }

 private:
  struct Candidate {
    std::size_t guard = 0, lane = 0;
    Real start{}, factor{};
  };

  // The first terms over the step as Bernstein coefficients, and a bound on the rest.
  void outline(std::span<const Number> c) {
    const Number square = part_ * part_;
    const Number linear = c[1] * part_;
    const Number quadratic = c[2] * square;
    const Number cubic = c[3] * (square * part_);
    const Number early = linear * (1.0 / 3);
    const Number late = (linear + linear + quadratic) * (1.0 / 3);
    const Number last = linear + quadratic + cubic;
    const Number rest = size_at(c.subspan(4), part_) * (square * square);
    const Number margin = (abs(linear) + abs(quadratic) + abs(cubic) + rest) * tolerance::outline;
    lowest_ = smaller(Number(last - rest), smaller(early, late)) - margin;
    highest_ = larger(Number(last + rest), larger(early, late)) + margin;
  }

  [[nodiscard]] Mask stays_positive(const Number& start, const Number& factor,
                                    const Number& known_roots) const {
    const Number change = factor * select(factor < 0.0, highest_, lowest_);
    return (known_roots == 0.0 && start > 0.0 && start + change > 0.0) ||
           (known_roots == 1.0 && change > 0.0);
  }

  [[nodiscard]] std::size_t known_roots(const Candidate& candidate) const {
    return static_cast<std::size_t>(
        static_cast<double>(lane_of(state_->known_roots[candidate.guard], candidate.lane)));
  }

  [[nodiscard]] Real noise_of(const Candidate& candidate) const {
    return tolerance::zero *
           lane_of(work_->error(work_->regime.guards[candidate.guard].slot), candidate.lane);
  }

  // Known roots are divided out.
  void gather(const Candidate& candidate) {
    const std::span<const Number> c = segment_->guards[candidate.guard].terms;
    const std::size_t known = std::min(known_roots(candidate), c.size());
    const std::size_t place = count_++;
    candidates_[place] = candidate;
    Narrow* const p = gathered_.data();
    for (std::size_t k = known; k < c.size(); ++k)
      lane_of(p[k - known], place) = lane_of(c[k], candidate.lane);
    for (std::size_t k = c.size() - known; k < c.size(); ++k) lane_of(p[k], place) = 0.0;
    lane_of(p[0], place) =
        known > 0 ? Real(lane_of(p[0], place) * candidate.factor) : candidate.start;
    lane_of(factors_, place) = candidate.factor;
    lane_of(parts_, place) = lane_of(part_, candidate.lane);
    lane_of(blurs_, place) = lane_of(blur_, candidate.lane);
    lane_of(noises_, place) = known > 0 ? Real(0.0) : Real(2 * noise_of(candidate));
    if (count_ == candidates_.size()) solve_gathered();
  }

  void solve_gathered() {
    if (count_ == 0) return;
    for (std::size_t place = count_; place < candidates_.size(); ++place)
      lane_of(factors_, place) = 0.0;
    scale_polynomial<Narrow>(gathered_, parts_, factors_);
    const Narrow roots = simple_.find(gathered_, noises_, blurs_);
    for (std::size_t place = 0; place < count_; ++place) {
      const Real& root = lane_of(roots, place);
      if (root < 0) {
        solve_alone(candidates_[place]);
      } else if (root <= 1) {
        offer(candidates_[place], {root});
      }
    }
    count_ = 0;
  }

  [[gnu::noinline]] void solve_alone(const Candidate& candidate) {
    alone_.clear();
    for (const Number& c : segment_->guards[candidate.guard].terms)
      alone_.push_back(lane_of(c, candidate.lane));
    alone_[0] = candidate.start;
    scale_polynomial<Real>(alone_, lane_of(part_, candidate.lane), candidate.factor);
    const std::size_t known = known_roots(candidate);
    const Real noise = noise_of(candidate);
    const bool touches = alone_[0] <= 0 && alone_[0] >= -noise;
    std::fill_n(alone_.begin(),
                std::min(alone_.size(), known > 0 ? known
                                        : touches ? 1
                                                  : 0),
                Real(0.0));
    if (const auto crossing = fused<Real>([&] {
          return finder_.find(alone_, noise, lane_of(shortest_, candidate.lane), known > 0);
        }))
      return offer(candidate, *crossing);
    const Real one(1.0);
    if (value_at<Real>(alone_, one) <= size_at<Real>(alone_, one) * lane_of(blur_, candidate.lane))
      lane_of(second_, candidate.lane) = smaller(lane_of(second_, candidate.lane), one);
  }

  // In a tie the first guard stays the trigger.
  void offer(const Candidate& candidate, const Crossing<Real>& crossing) {
    Real& first = lane_of(first_, candidate.lane);
    Real& second = lane_of(second_, candidate.lane);
    second = smaller(second, larger(first, crossing.at));
    if (!(crossing.at < first)) return;
    first = crossing.at;
    lane_of(trigger_, candidate.lane) =
        crossing.certain ? static_cast<double>(candidate.guard) : no_guard;
  }

  const Segment<Number>* segment_ = nullptr;
  const State<Number>* state_ = nullptr;
  const Workspace<Number>* work_ = nullptr;
  // The step as a part of the scale, and then the shortest step and one instant as parts of it.
  Number part_, shortest_, blur_;
  Number lowest_, highest_;
  Number first_, second_, trigger_;

  std::array<Candidate, lanes_in<Narrow>> candidates_;
  std::size_t count_ = 0;
  std::vector<Narrow> gathered_;
  Narrow factors_{0.0}, parts_{0.0}, blurs_{0.0}, noises_{0.0};
  SimpleCrossing<Narrow> simple_;
  std::vector<Real> alone_;
  CrossingFinder<Real> finder_;
};

}  // namespace carom::hybrid
