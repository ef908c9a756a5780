#pragma once

#include "models/hybrid/run/part_run.hpp"

namespace carom::hybrid {

/// The groups of a split part take an instant one after another, but its rows must come as if they
/// had taken it together. So each row is held back with its state, and then all are played again.
template <class Real>
class SharedInstant {
 public:
  /// Call before each group takes the instant.
  void begin(Context<Real>& context) { starts_.emplace_back(context); }
  [[nodiscard]] bool is_open() const { return !starts_.empty(); }

  void hold(Context<Real>& context, Place event, Happening what, const std::vector<Real>& before) {
    const bool is_contact = event.index < context.part.contacts;
    const int kind = !is_contact ? 0 : what == Happening::fires ? 1 : 2;
    Rank rank{context.part.declared, kind, 0, context.part.event_numbers[event.index]};
    if (!rows_.empty() && rows_.back().event.part == event.part) {
      const Rank& last = rows_.back().rank;
      if (!is_contact) rank.round = last.round + (rank.event <= last.event ? 1 : 0);
      rank = std::max(rank, last);
    }
    rows_.push_back({Moment(context), rank, event, what, before});
  }

  /// Calls give(event, happening, before) for each row. That may throw, and the states then stay as
  /// they were at that row. Returns the event that stops the run, if one does.
  template <class Give>
  std::optional<Place> play(const Give& give) {
    std::vector<Moment> ends;
    for (const Moment& start : std::exchange(starts_, {})) {
      ends.emplace_back(*start.context);
      start.restore();
    }
    std::vector<Row> rows = std::exchange(rows_, {});
    std::ranges::stable_sort(rows, {}, &Row::rank);
    const Row* stop = nullptr;
    const auto is_stopped = [&](const Moment& moment) {
      return stop != nullptr && moment.context->part.declared == stop->rank.part;
    };
    for (const Row& row : rows) {
      if (is_stopped(row.after) &&
          (row.rank.kind != stop->rank.kind || row.rank.round != stop->rank.round))
        continue;
      row.after.restore();
      give(row.event, row.what, row.before);
      const bool stops = row.after.context->part.events[row.event.index].stop.has_value();
      if (stop == nullptr && stops && row.what == Happening::fires) stop = &row;
    }
    for (const Moment& end : ends) {
      if (!is_stopped(end)) end.restore();
    }
    return stop != nullptr ? std::optional(stop->event) : std::nullopt;
  }

 private:
  struct Moment {
    explicit Moment(Context<Real>& of) : context(&of), state(of) {}
    void restore() const { context->restore(state); }

    Context<Real>* context;
    PartState<Real> state;
  };

  // Events act in rounds. Then contacts strike, and then they report how they last.
  struct Rank {
    std::size_t part;
    int kind;
    std::size_t round, event;
    // NOLINTNEXTLINE(modernize-use-nullptr)
    auto operator<=>(const Rank&) const = default;
  };

  struct Row {
    Moment after;
    Rank rank;
    Place event;
    Happening what;
    std::vector<Real> before;
  };

  std::vector<Moment> starts_;
  std::vector<Row> rows_;
};

}  // namespace carom::hybrid
