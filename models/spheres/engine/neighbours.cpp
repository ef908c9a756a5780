#include "models/spheres/engine/neighbours.hpp"

#include "kernel/predict/spheres.hpp"
#include "models/spheres/space/close_pairs.hpp"

namespace carom::spheres {
namespace {

/// Longer lists take longer to search, and shorter ones must be renewed more often.
std::size_t best_length(std::size_t dim) { return dim == 2 ? 12 : 20; }

/// The shell that gives a typical body a list of the best length.
double typical_shell(const State& state) {
  constexpr std::size_t probes = 15;
  const Periods periods(state.box);
  const std::size_t length = best_length(state.box.dim);
  std::vector<double> shells;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    const Body& body = state.bodies[(2 * probe + 1) * state.size() / (2 * probes)];
    std::vector<double> gaps;  // A heap of the smallest, its own among them.
    for (const Body& other : state.bodies) {
      const Vector offset = periods.between(body.x, other.x);
      const double contact = body.radius + other.radius;
      if (gaps.size() > length) {
        if (dot(offset, offset) >= (gaps[0] + contact) * (gaps[0] + contact)) continue;
        std::ranges::pop_heap(gaps);
        gaps.pop_back();
      }
      gaps.push_back(std::sqrt(dot(offset, offset)) - contact);
      std::ranges::push_heap(gaps);
    }
    shells.push_back(std::max(gaps[0] / 2, body.radius / 4));
  }
  std::ranges::sort(shells);
  return shells[probes / 2];
}

double usual_reach(const State& state, double shell) {
  return usual_radius(state.size(), [&](std::size_t i) { return state.bodies[i].radius + shell; });
}

}  // namespace

Neighbours::Neighbours(State& state, Simd level, const Control& control)
    : state_(state),
      shell_(typical_shell(state)),
      grid_(state.box, usual_reach(state, shell_), level),
      crowd_(5 * best_length(state.box.dim) / 2),
      lists_(state.size()),
      marks_(state.size()) {
  grid_.reserve(grid_.enclose({}, usual_reach(state, shell_)), state.size());
  for (BodyId id = 0; id < state.size(); ++id) {
    if (id % 4096 == 0) control.check();
    state.details[id].shell_doublings = 0;
    state.details[id].quiet_renewals = 0;
    envelop(id, state.epoch.now, true);
  }
}

Body Neighbours::body_at(BodyId id, double t) const {
  Body body = state_.bodies[id];
  body.fly(state_.box.dim, t, state_.felt_gravity());
  return body;
}

double Neighbours::shell_of(const BodyDetails& detail) const {
  return detail.shell_doublings == 0 ? shell_ : std::ldexp(shell_, detail.shell_doublings);
}

// It lies ahead of the body, and more so if that crossed the last one without a collision.
Envelope Neighbours::envelope_of(const Body& body, double shell, bool flies_freely) const {
  Vector centre = body.x;
  const double speed = std::sqrt(dot(body.v, body.v));
  if (speed > 0 && state_.felt_gravity() == 0) {
    const double lead = shell * (flies_freely ? 0.95 : 0.5) / speed;
    for (std::size_t k = 0; k < 3; ++k) centre[k] += lead * body.v[k];
  }
  return grid_.enclose(centre, body.radius + shell);
}

void Neighbours::envelop(BodyId id, double t, bool may_shrink) {
  constexpr double farthest_blur = 0x1p24;
  BodyDetails& detail = state_.details[id];
  const Body body = body_at(id, t);
  const double blur = grid_.blur(body.x);
  if (blur > farthest_blur * unit()) {
    detail.shell = std::numeric_limits<float>::infinity();
    return relist(id, {});
  }
  for (;; --detail.shell_doublings) {
    const double shell = std::max(shell_of(detail), 32 * blur);
    detail.shell = static_cast<float>(shell / unit());
    detail.envelope = envelope_of(body, shell, detail.quiet_renewals > 1);
    const std::span<BodyId> found = grid_.overlapping(detail.envelope);
    if (found.size() > crowd_ && may_shrink && shell > std::max(body.radius / 2, 32 * blur))
      continue;
    grid_.add(id, detail.envelope);
    return relist(id, found);
  }
}

void Neighbours::renew(BodyId id, double t) {
  constexpr int most_doublings = 48;
  BodyDetails& detail = state_.details[id];
  if (std::isinf(detail.shell)) return;
  grid_.remove(id, detail.envelope);
  envelop(id, t, detail.quiet_renewals++ == 0);
  // A shell grows once renewals have cost more than a longer list would.
  if (detail.quiet_renewals > std::min<std::size_t>(8 + 8 * lists_[id].size(), 60'000)) {
    detail.quiet_renewals = 2;
    if (detail.shell_doublings < most_doublings) ++detail.shell_doublings;
  }
}

void Neighbours::shrink_crowded(double t) {
  for (BodyId id = 0; id < state_.size(); ++id) {
    BodyDetails& detail = state_.details[id];
    if (lists_[id].size() <= crowd_ || detail.shell * unit() <= state_.bodies[id].radius / 2)
      continue;
    detail.quiet_renewals = 0;
    renew(id, t);
  }
}

void Neighbours::relist(BodyId id, std::span<const BodyId> fresh) {
  const std::span<const BodyId> list = lists_[id];
  if (changed_.size() <= list.size() + fresh.size())
    changed_.resize(list.size() + fresh.size() + 1);
  // Without branches, which would be mispredicted half of the time.
  for (const BodyId other : list) marks_[other] = Mark::old;
  BodyId* out = changed_.data();
  for (const BodyId other : fresh) {
    *out = other;
    out += std::exchange(marks_[other], Mark::none) == Mark::none ? 1 : 0;
  }
  const std::span<const BodyId> come(changed_.data(), out);
  for (const BodyId other : list) {
    *out = other;
    out += std::exchange(marks_[other], Mark::none) == Mark::old ? 1 : 0;
  }
  const std::span<const BodyId> gone(come.data() + come.size(), out);
  for (const BodyId other : std::span(changed_.data(), out)) prefetch_list(other);

  lists_.assign(id, fresh);
  for (const BodyId other : come) lists_.add(other, id);
  for (const BodyId other : gone) lists_.remove(other, id);
}

void Neighbours::prefetch_renewal(BodyId id, double t) {
  const BodyDetails& detail = state_.details[id];
  if (detail.shell_doublings != 0) return;
  grid_.prefetch(envelope_of(body_at(id, t), shell_, detail.quiet_renewals > 0));
}

}  // namespace carom::spheres
