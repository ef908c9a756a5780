#pragma once

#include <cstdint>
#include <vector>

#include <boost/heap/d_ary_heap.hpp>

#include "kernel/schedule/time.hpp"

namespace carom {

/// Names a source of events, such as a body or a pair. Number them from 0 without large holes.
using EventId = std::uint32_t;

template <class Real = double>
struct Event {
  Time<Real> time;
  EventId id = 0;
  std::int32_t priority = 0;
  std::uint64_t serial = 0;  ///< How many calls of schedule() came before this event's.
};

/// The pending events, at most one for each id, in the total order (time, priority, serial).
/// Each change costs O(log n).
template <class Real = double>
class Calendar {
 public:
  Calendar() = default;
  // A copy's handles would point into the original.
  Calendar(const Calendar&) = delete;
  Calendar& operator=(const Calendar&) = delete;
  ~Calendar() = default;

  /// Adds the event `id`, or moves it if it is pending. The lower priority goes first in a tie.
  void schedule(EventId id, const Time<Real>& time, std::int32_t priority = 0) {
    if (id >= handles_.size()) resize(std::size_t{id} + 1);
    const Event<Real> event{time, id, priority, serial_++};
    if (pending_[id]) {
      heap_.update(handles_[id], event);
    } else {
      handles_[id] = heap_.push(event);
      pending_[id] = true;
    }
  }

  /// Removes the event `id`, if it is pending.
  void cancel(EventId id) {
    if (!pending(id)) return;
    heap_.erase(handles_[id]);
    pending_[id] = false;
  }

  /// Makes room for the ids below `ids` at once, which saves memory in a large system.
  void reserve(std::size_t ids) {
    if (ids > handles_.size()) resize(ids);
  }

  [[nodiscard]] bool pending(EventId id) const { return id < pending_.size() && pending_[id]; }
  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] std::size_t size() const { return heap_.size(); }

  /// The first event. The calendar must not be empty.
  [[nodiscard]] const Event<Real>& top() const { return heap_.top(); }

  /// Removes and returns the first event. The calendar must not be empty.
  Event<Real> pop() {
    Event<Real> first = heap_.top();
    heap_.pop();
    pending_[first.id] = false;
    return first;
  }

 private:
  struct Later {
    bool operator()(const Event<Real>& a, const Event<Real>& b) const {
      if (a.time != b.time) return b.time < a.time;
      return a.priority != b.priority ? a.priority > b.priority : a.serial > b.serial;
    }
  };
  using Heap = boost::heap::d_ary_heap<Event<Real>, boost::heap::arity<4>,
                                       boost::heap::mutable_<true>, boost::heap::compare<Later>>;

  void resize(std::size_t ids) {
    handles_.resize(ids);
    pending_.resize(ids);
  }

  Heap heap_;
  std::vector<typename Heap::handle_type> handles_;
  std::vector<bool> pending_;
  std::uint64_t serial_ = 0;
};

}  // namespace carom
