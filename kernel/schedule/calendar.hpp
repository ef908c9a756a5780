#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>

#include <vector>

#include <boost/heap/d_ary_heap.hpp>

#include "kernel/numeric/large_vector.hpp"
#include "kernel/schedule/time.hpp"

namespace carom {

/// Names a source of events, such as a body or a pair. Number them from 0 without large holes.
using EventId = std::uint32_t;

template <class Real = double>
struct Event {
  Time<Real> time;
  EventId id = 0;
  std::int64_t priority = 0;
  std::uint64_t serial = 0;  ///< How many calls of schedule() came before this event's.
};

/// The pending events, at most one for each id, in the total order (time, priority, serial).
/// A change costs O(1) where the times are spread evenly, and O(log n) on average however they lie.
///
/// The near future is cut into buckets, and a byte for each id names its bucket. So an event that
/// is moved or cancelled before its turn costs two stores. A bucket is collected and sorted when
/// it opens, and what is scheduled into it after that goes on a heap.
template <class Real = double>
class Calendar {
 public:
  /// Adds the event `id`, or moves it if it is pending. The lower priority goes first in a tie.
  void schedule(EventId id, const Time<Real>& time, std::int64_t priority = 0) {
    if (id >= places_.size()) reserve(std::size_t{id} + 1);
    size_ += places_[id] == Place::none ? 1 : 0;
    entries_[id] = {time, priority, serial_++};
    const double bucket = bucket_of(time);
    if (bucket < opened_) return push(id);
    places_[id] = place_in(bucket);
  }

  /// Removes the event `id`, if it is pending.
  void cancel(EventId id) {
    if (!pending(id)) return;
    places_[id] = Place::none;
    --size_;
  }

  /// Makes room for the ids below `ids` at once, which saves memory in a large system.
  void reserve(std::size_t ids) {
    if (ids <= places_.size()) return;
    places_.resize(ids, Place::none);
    entries_.resize(ids);
  }

  /// Saves work before most events are scheduled anew. It changes no order.
  void expect_upheaval() { close_buckets(); }

  [[nodiscard]] bool pending(EventId id) const {
    return id < places_.size() && places_[id] != Place::none;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The first event, until the next change. The calendar must not be empty.
  [[nodiscard]] const Event<Real>& top() const {
    for (;; open_bucket()) {
      while (next_ < sorted_.size() && places_[sorted_[next_].id] != Place::sorted) ++next_;
      while (!heap_.empty() && !is_current(heap_.top())) heap_.pop();
      if (next_ < sorted_.size() && (heap_.empty() || before(sorted_[next_], heap_.top())))
        return sorted_[next_];
      if (!heap_.empty()) return heap_.top();
    }
  }

  /// Removes and returns the first event. The calendar must not be empty.
  Event<Real> pop() {
    Event<Real> first = top();
    cancel(first.id);
    return first;
  }

  /// Calls visit(event) for the events that are likely to be among the next `count`, so that their
  /// data can be fetched early. With the same `seen`, which starts at 0, each comes once.
  template <class Visit>
  void forecast(std::size_t count, std::uint64_t& seen, const Visit& visit) const {
    const std::uint64_t end = sorted_before_ + std::min(next_ + count, sorted_.size());
    for (seen = std::max(seen, sorted_before_ + next_); seen < end; ++seen) {
      const Event<Real>& event = sorted_[seen - sorted_before_];
      if (places_[event.id] == Place::sorted) visit(event);
    }
  }

 private:
  // The values below these are buckets.
  enum class Place : std::uint8_t { beyond = 252, sorted, heap, none };

  struct Entry {
    Time<Real> time;
    std::int64_t priority = 0;
    std::uint64_t serial = 0;
  };

  static bool before(const Event<Real>& a, const Event<Real>& b) {
    if (a.time != b.time) return a.time < b.time;
    return a.priority != b.priority ? a.priority < b.priority : a.serial < b.serial;
  }

  struct After {
    bool operator()(const Event<Real>& a, const Event<Real>& b) const { return before(b, a); }
  };
  using Heap =
      boost::heap::d_ary_heap<Event<Real>, boost::heap::arity<4>, boost::heap::compare<After>>;

  static constexpr double most = std::numeric_limits<double>::max();

  // Halved, so that a difference stays finite.
  static double rough(const Time<Real>& time) {
    return std::clamp(static_cast<double>(time.value()), -most, most) / 2;
  }
  [[nodiscard]] double bucket_of(const Time<Real>& time) const {
    return (rough(time) - origin_) * buckets_per_time_;
  }
  static Place place_in(double bucket) {
    return static_cast<Place>(
        static_cast<int>(std::min(bucket, static_cast<double>(Place::beyond))));
  }

  [[nodiscard]] Event<Real> event_of(EventId id) const {
    const Entry& entry = entries_[id];
    return {entry.time, id, entry.priority, entry.serial};
  }
  [[nodiscard]] bool is_current(const Event<Real>& event) const {
    return places_[event.id] == Place::heap && entries_[event.id].serial == event.serial;
  }

  /// So few events do not pay for passes over all ids.
  [[nodiscard]] std::size_t few() const { return 32 + places_.size() / 32; }

  [[gnu::noinline]] void push(EventId id) const {
    places_[id] = Place::heap;
    heap_.push(event_of(id));
    if (heap_.size() > 2 * few()) close_buckets();
  }

  void pass_sorted(std::size_t next_size) const {
    sorted_before_ += sorted_.size();
    sorted_.resize(next_size);
    next_ = 0;
  }

  // The next look at the top cuts new ones.
  void close_buckets() const {
    heap_.clear();
    pass_sorted(0);
    buckets_per_time_ = opened_ = buckets_ = 0;
  }

  [[gnu::noinline]] void open_bucket() const {
    if (opened_ >= buckets_) return cut_buckets();
    collected_.clear();
    const Place* const end = places_.data() + places_.size();
    for (const Place* at = places_.data();; ++at) {
      at = static_cast<const Place*>(std::memchr(at, static_cast<int>(opened_), end - at));
      if (at == nullptr) break;
      const auto id = static_cast<EventId>(at - places_.data());
      prefetch(&entries_[id]);
      collected_.push_back({id, 0});
    }
    sort_collected();
    ++opened_;
  }

  // A counting sort by time leaves little for a sort by insertion.
  void sort_collected() const {
    constexpr std::uint32_t most_in_bin = 16;
    const std::size_t count = collected_.size();
    const auto bins = static_cast<double>(2 * count);
    bin_ends_.assign(2 * count + 1, 0);
    std::uint32_t fullest = 0;
    for (auto& [id, bin] : collected_) {
      bin = static_cast<std::uint32_t>((bucket_of(entries_[id].time) - opened_) * bins);
      fullest = std::max(fullest, ++bin_ends_[bin]);
    }
    std::partial_sum(bin_ends_.begin(), bin_ends_.end(), bin_ends_.begin());
    pass_sorted(count);
    for (const auto& [id, bin] : collected_) {
      sorted_[--bin_ends_[bin]] = event_of(id);
      places_[id] = Place::sorted;
    }
    if (fullest > most_in_bin) return std::sort(sorted_.begin(), sorted_.end(), before);
    for (std::size_t i = 1; i < count; ++i) {
      for (std::size_t k = i; k > 0 && before(sorted_[k], sorted_[k - 1]); --k)
        std::swap(sorted_[k], sorted_[k - 1]);
    }
  }

  // The buckets span 32 times as long as the first sixteenth of the events, judged from a sample.
  void cut_buckets() const {
    close_buckets();
    const auto for_each_pending = [&](const auto& action) {
      for (EventId id = 0; id < places_.size(); ++id) {
        if (places_[id] != Place::none) action(id);
      }
    };
    if (size_ <= few()) {
      opened_ = 1;
      return for_each_pending([&](EventId id) { push(id); });
    }
    std::vector<double> sample;
    double first = most;
    std::size_t wait = 0;
    for_each_pending([&](EventId id) {
      const double time = rough(entries_[id].time);
      first = std::min(first, time);
      if (wait-- > 0) return;
      sample.push_back(time);
      wait = size_ / 512;
    });
    const auto sixteenth = sample.begin() + std::ssize(sample) / 16;
    std::nth_element(sample.begin(), sixteenth, sample.end());
    buckets_ = static_cast<double>(
        std::clamp<std::size_t>(size_ / 16, 8, static_cast<std::size_t>(Place::beyond)));
    origin_ = first;
    buckets_per_time_ = std::min(buckets_ / 32 / (*sixteenth - first), most);
    for_each_pending([&](EventId id) { places_[id] = place_in(bucket_of(entries_[id].time)); });
  }

  struct Collected {
    EventId id;
    std::uint32_t bin;
  };

  LargeVector<Entry> entries_;
  std::size_t size_ = 0;
  std::uint64_t serial_ = 0;

  // Looking at the top may open a bucket.
  mutable std::vector<Place> places_;
  mutable double origin_ = 0, buckets_per_time_ = 0, buckets_ = 0, opened_ = 0;
  mutable std::vector<Event<Real>> sorted_;
  mutable std::size_t next_ = 0;             // In sorted_.
  mutable std::uint64_t sorted_before_ = 0;  // In earlier buckets.
  mutable Heap heap_;                        // May hold events that have since been moved.
  mutable std::vector<Collected> collected_;
  mutable std::vector<std::uint32_t> bin_ends_;
};

}  // namespace carom
