// What is known of each event between the rounds of an instant.
#pragma once

#include <fmt/ranges.h>

#include "models/hybrid/events/judge.hpp"
#include "models/hybrid/events/timer.hpp"

namespace carom::hybrid {

/// Told of each row, with the variables before it. It may throw to end the run.
template <class Real>
using RowListener =
    std::function<void(std::size_t event, Happening, const std::vector<Real>& before)>;

template <class Real>
struct EventStatus {
  bool live = false;
  int side = 0;
  int approached_from = 1;
  bool on_surface = false;  // At the last verdict of this instant.
  bool just_fired = false;
  std::size_t firings = 0;  // In this burst.

  Timer<Real> timer{};
  std::vector<Real> before_last{};
};

struct DueEvent {
  std::size_t event;
  Heading motion{};
};

template <class Real>
class EventBook {
 public:
  explicit EventBook(const Context<Real>& context) : context_(context) {}

  void start() {
    statuses_.assign(context_.part.events.size(), {});
    burst = 0;
  }

  [[nodiscard]] std::size_t size() const { return statuses_.size(); }
  EventStatus<Real>& operator[](std::size_t event) { return statuses_[event]; }

  [[nodiscard]] bool is_crowded(std::size_t event) const {
    return context_.histories[event].crowded != 0;
  }

  [[nodiscard]] bool has_piled_up(std::size_t event) const {
    return context_.histories[event].count == infinity;
  }

  [[nodiscard]] bool turns_true(const EventRule& event, const EventStatus<Real>& status,
                                const Heading& motion) const {
    if (event.trigger == EventRule::equal) {
      return status.live && status.side != 0 && motion.sign != status.side &&
             !(status.on_surface && (status.just_fired || motion.order > 0));
    }
    if (!event.holds(motion.sign)) return false;
    if (status.live) return !event.holds(status.side);
    return (motion.order > 0 && motion.sign != 0) || event.go_to.has_value();
  }

  [[noreturn]] void fail_endless() const {
    std::vector<std::string> names;
    for (std::size_t event = 0; event < size(); ++event) {
      if (statuses_[event].firings > 1 || (burst <= 1 && is_crowded(event)))
        names.push_back(context_.part.events[event].name);
    }
    if (names.empty()) context_.fail("switches or contacts pile up, and no motion continues them");
    context_.fail(fmt::format("events repeat without end, and no motion continues them: {}",
                              fmt::join(names, ", ")));
  }

  std::size_t burst = 0;  ///< Rounds since the clock last moved by more than its rounding.

 private:
  const Context<Real>& context_;
  std::vector<EventStatus<Real>> statuses_;
};

}  // namespace carom::hybrid
