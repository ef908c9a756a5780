#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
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
/// A change costs O(log n) on average.
///
/// Only the events up to a horizon are in the heap, which so stays in the processor's cache. Most
/// of the others are moved or cancelled before their turn, at the cost of one store.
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
    reserve(std::size_t{id} + 1);
    const Event<Real> event{time, id, priority, serial_++};
    if (places_[id] == Place::heap && is_near(event)) return heap_.update(handles_[id], event);
    cancel(id);
    ++size_;
    if (is_near(event)) return push(event);
    later_[id] = event;
    rough_times_[id] = static_cast<double>(time.value());
    places_[id] = Place::later;
  }

  /// Removes the event `id`, if it is pending.
  void cancel(EventId id) {
    if (!pending(id)) return;
    if (places_[id] == Place::heap) heap_.erase(handles_[id]);
    places_[id] = Place::none;
    --size_;
  }

  /// Makes room for the ids below `ids` at once, which saves memory in a large system.
  void reserve(std::size_t ids) {
    if (ids <= places_.size()) return;
    places_.resize(ids, Place::none);
    handles_.resize(ids);
    later_.resize(ids);
    rough_times_.resize(ids);
  }

  [[nodiscard]] bool pending(EventId id) const {
    return id < places_.size() && places_[id] != Place::none;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The first event. The calendar must not be empty.
  [[nodiscard]] const Event<Real>& top() const {
    if (heap_.empty()) move_horizon();
    return heap_.top();
  }

  /// Removes and returns the first event. The calendar must not be empty.
  Event<Real> pop() {
    Event<Real> first = top();
    heap_.pop();
    places_[first.id] = Place::none;
    --size_;
    return first;
  }

 private:
  enum class Place : std::uint8_t { none, heap, later };

  static bool before(const Event<Real>& a, const Event<Real>& b) {
    if (a.time != b.time) return a.time < b.time;
    return a.priority != b.priority ? a.priority < b.priority : a.serial < b.serial;
  }

  struct After {
    bool operator()(const Event<Real>& a, const Event<Real>& b) const { return before(b, a); }
  };
  using Heap = boost::heap::d_ary_heap<Event<Real>, boost::heap::arity<4>,
                                       boost::heap::mutable_<true>, boost::heap::compare<After>>;

  [[nodiscard]] bool is_near(const Event<Real>& event) const {
    return horizon_ ? !before(*horizon_, event) : all_near_;
  }

  void push(const Event<Real>& event) const {
    handles_[event.id] = heap_.push(event);
    places_[event.id] = Place::heap;
  }

  // Takes in about one event for each 64 ids, judged from a sample, to pay for the pass over them.
  void move_horizon() const {
    constexpr std::size_t rank = 16;
    const std::size_t stride = std::max<std::size_t>(places_.size() / (64 * rank), 16) | 1U;
    std::vector<Event<Real>> sample;
    for (std::size_t id = 0; id < places_.size(); id += stride) {
      if (places_[id] == Place::later) sample.push_back(later_[id]);
    }
    horizon_.reset();
    all_near_ = sample.size() <= rank;
    if (!all_near_) {
      std::nth_element(sample.begin(), sample.begin() + rank, sample.end(), before);
      horizon_ = sample[rank];
    }
    const double last =
        horizon_ ? rough_times_[horizon_->id] : std::numeric_limits<double>::infinity();
    for (std::size_t id = 0; id < places_.size(); ++id) {
      if (rough_times_[id] > last) continue;
      if (places_[id] == Place::later && is_near(later_[id])) push(later_[id]);
      if (places_[id] != Place::later) rough_times_[id] = std::numeric_limits<double>::infinity();
    }
  }

  // Looking at the top may move events into the heap.
  mutable Heap heap_;
  mutable std::vector<typename Heap::handle_type> handles_;
  mutable std::vector<Place> places_;
  mutable std::optional<Event<Real>> horizon_;
  mutable bool all_near_ = false;
  mutable std::vector<double> rough_times_;  // Of later_, so that a pass reads little memory.
  std::vector<Event<Real>> later_;
  std::size_t size_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace carom
