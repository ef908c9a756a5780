// Which bodies can meet soon. Each stays within an envelope, which is the body with a shell around
// it, and two are neighbours if their envelopes overlap. One that reaches the edge gets a new one.
#pragma once

#include <span>

#include "models/model.hpp"
#include "models/spheres/engine/neighbour_lists.hpp"
#include "models/spheres/state.hpp"

namespace carom::spheres {

class Neighbours {
 public:
  /// Keeps its notes in the details of `state`. Throws Interrupted.
  Neighbours(State& state, Simd level, const Control& control);

  [[nodiscard]] std::span<const BodyId> of(BodyId id) const { return lists_[id]; }
  /// The length of the unit of BodyDetails::envelope and BodyDetails::shell.
  [[nodiscard]] double unit() const { return grid_.unit(); }

  /// Gives a body a new envelope, about where it is at t. One that has flown off so far that its
  /// size is lost in the rounding of its place gets an infinite shell and no neighbours.
  void renew(BodyId id, double t);

  /// A body in a pile may never leave an envelope that has become too large.
  void shrink_crowded(double t);

  void prefetch_list(BodyId id) const { lists_.prefetch(id); }
  void prefetch_bodies(BodyId id) const {
    for (const BodyId other : lists_[id]) prefetch(&state_.bodies[other]);
  }
  void prefetch_renewal(BodyId id, double t);

 private:
  enum class Mark : std::uint8_t { none, old };

  [[nodiscard]] Body body_at(BodyId id, double t) const;
  [[nodiscard]] double shell_of(const BodyDetails& detail) const;
  [[nodiscard]] Envelope envelope_of(const Body& body, double shell, bool flies_freely) const;
  /// Sets the shell, the envelope and the lists.
  void envelop(BodyId id, double t, bool may_shrink);
  void relist(BodyId id, std::span<const BodyId> fresh);

  State& state_;
  double shell_;
  Grid grid_;
  std::size_t crowd_;

  NeighbourLists lists_;
  std::vector<Mark> marks_;
  std::vector<BodyId> changed_;
};

}  // namespace carom::spheres
