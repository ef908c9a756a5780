#include "experiments/studies/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "experiments/cluster/workers.hpp"
#include "experiments/studies/chunk.hpp"
#include "experiments/studies/chunk_sizes.hpp"

namespace carom {
namespace {

// A signal cannot wake a thread that waits.
constexpr std::chrono::milliseconds patience(20);

/// Hands out chunks to threads and ranks as they come free. Whoever hands in the earliest one
/// delivers it, and all that are ready behind it.
class Dispatch {
 public:
  /// `threads` has the number on each rank.
  Dispatch(const Pipeline& pipeline, Progress& progress, std::vector<unsigned> threads)
      : pipeline_(pipeline),
        progress_(progress),
        threads_(std::move(threads)),
        all_threads_(std::reduce(threads_.begin(), threads_.end(), std::size_t{0})),
        sizes_(pipeline.design.runs - pipeline.first,
               pipeline.design.factors.size() + pipeline.wanted.size(), pipeline.simulation.lanes(),
               all_threads_),
        in_hand_(threads_.size()),
        assigned_(pipeline.first),
        delivered_(pipeline.first) {}

  std::uint64_t run() {
    std::thread listener;
    if (threads_.size() > 1) listener = std::thread([this] { listen(); });
    guarded([&] { work_on_threads(static_cast<int>(threads_.front())); });
    if (listener.joinable()) {
      Lock lock(mutex_);
      wait_until(lock, [&] { return delivered_ == pipeline_.design.runs; });
      lock.unlock();
      pipeline_.workers->end();
      listener.join();
    }
    if (error_) {
      progress_.control.stop = stopped_before_error_;
      std::rethrow_exception(error_);
    }
    if (pipeline_.on_boundary && !midway_) pipeline_.on_boundary(delivered_, true);
    return delivered_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Stage { computing, spilling, finished };

  struct Slot {
    explicit Slot(Dispatch& dispatch)
        : chunk(dispatch.pipeline_, dispatch.progress_.control,
                [this, &dispatch](Chunk&) { dispatch.spill(*this); }) {}

    Chunk chunk;
    int rank = 0;
    Stage stage = Stage::computing;
  };

  [[nodiscard]] std::uint64_t left() const { return pipeline_.design.runs - assigned_; }

  /// Returns false if the work was stopped first.
  template <class Condition>
  bool wait_until(Lock& lock, const Condition& condition) {
    while (!progress_.control.stop) {
      if (condition()) return true;
      changed_.wait_for(lock, patience);
    }
    return false;
  }

  // An error on one thread must stop the others.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (error_) return;
      error_ = std::current_exception();
      stopped_before_error_ = progress_.control.stop.exchange(true);
      changed_.notify_all();
    }
  }

  void work_on_threads(int threads) {
    if (threads == 1) return work();
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([&] {
      tbb::task_group group;
      for (int i = 0; i < threads; ++i) group.run([&] { guarded([&] { work(); }); });
      group.wait();
    });
  }

  void work() {
    Lock lock(mutex_);
    while (wait_until(lock, [&] { return left() == 0 || has_room(); }) && left() > 0) {
      Slot& slot = assign(0);
      supply_ranks();
      lock.unlock();
      // The threads that carry letters may share this core, and other ranks wait for them.
      if (threads_.size() > 1) std::this_thread::yield();
      const bool finished = slot.chunk.compute();
      lock.lock();
      if (finished) hand_in(slot, Stage::finished, lock);
    }
  }

  /// A long record cannot wait in memory: the run waits until all before it have been written.
  void spill(Slot& slot) {
    Lock lock(mutex_);
    hand_in(slot, Stage::spilling, lock);
    if (!wait_until(lock, [&] { return slot.stage == Stage::computing; })) throw Interrupted();
  }

  void listen() {
    for (Messenger& messenger = pipeline_.workers->messenger();;) {
      const std::optional<Letter> letter = messenger.receive(patience);
      if (letter && letter->topic == Topic::end) return;
      if (letter) guarded([&] { take(*letter); });
    }
  }

  void take(const Letter& letter) {
    if (letter.topic == Topic::error) throw_error_of(letter);
    if (letter.topic == Topic::stop) progress_.control.stop = true;
    if (letter.topic == Topic::remark) progress_.control.say(letter.bytes);
    if (letter.topic != Topic::rows && letter.topic != Topic::records) return;
    std::uint64_t first = 0;
    unpack(letter.bytes, first);
    Lock lock(mutex_);
    Slot& slot = **std::ranges::lower_bound(open_, first, {},
                                            [](const Slot* open) { return open->chunk.first(); });
    lock.unlock();
    const bool finished = letter.topic == Topic::rows;
    slot.chunk.unship(letter.bytes, finished);
    lock.lock();
    hand_in(slot, finished ? Stage::finished : Stage::spilling, lock);
  }

  // Finished chunks wait for those before them, so their number bounds the memory.
  [[nodiscard]] bool has_room() const {
    constexpr std::size_t most_for_the_post = 256;
    const std::size_t for_the_post =
        threads_.size() > 1 ? 2 * sizes_.ahead(left()) * all_threads_ : 0;
    return open_.size() < std::max(4 * all_threads_, std::min(for_the_post, most_for_the_post));
  }

  Slot& assign(int rank) {
    // The slot freed last is used next, since it is likely to be in the cache.
    if (idle_.empty()) idle_.push_back(&slots_.emplace_back(*this));
    Slot& slot = *open_.emplace_back(idle_.back());
    idle_.pop_back();
    slot.chunk.assign(assigned_, sizes_.next(left()));
    slot.rank = rank;
    slot.stage = Stage::computing;
    assigned_ += slot.chunk.count();
    ++in_hand_[rank];
    return slot;
  }

  // The ranks take turns, so that a few chunks spread over all of them.
  void supply_ranks() {
    const int others = static_cast<int>(threads_.size()) - 1;
    for (int passed = 0; passed < others; ++passed) {
      if (left() == 0 || !has_room() || progress_.control.stop) return;
      turn_ = turn_ % others + 1;
      if (in_hand_[turn_] >= threads_[turn_] * sizes_.ahead(left())) continue;
      const Chunk& chunk = assign(turn_).chunk;
      pipeline_.workers->messenger().send(
          {turn_, Topic::chunk, pack(chunk.first(), chunk.count())});
      passed = -1;
    }
  }

  void hand_in(Slot& slot, Stage stage, Lock& lock) {
    slot.stage = stage;
    if (stage == Stage::finished) {
      sizes_.learn(slot.chunk.count(), slot.chunk.cost());
      --in_hand_[slot.rank];
      if (slot.rank != 0) supply_ranks();
    }
    // After an error in a sink this stays set, so that no more is delivered.
    if (std::exchange(delivering_, true)) return;
    while (!open_.empty() && open_.front()->stage != Stage::computing) deliver_first(lock);
    delivering_ = false;
  }

  void deliver_first(Lock& lock) {
    Slot& slot = *open_.front();
    midway_ = slot.stage == Stage::spilling;
    lock.unlock();
    slot.chunk.deliver_records();
    const std::uint64_t end = slot.chunk.first() + slot.chunk.count();
    if (!midway_) {
      slot.chunk.deliver_rows();
      if (pipeline_.on_boundary) pipeline_.on_boundary(end, false);
    }
    lock.lock();
    if (midway_) {
      slot.stage = Stage::computing;
      if (slot.rank != 0) {
        pipeline_.workers->messenger().send({slot.rank, Topic::go_on, pack(slot.chunk.first())});
      }
    } else {
      progress_.done = delivered_ = end;
      open_.pop_front();
      idle_.push_back(&slot);
      supply_ranks();
    }
    changed_.notify_all();
  }

  const Pipeline& pipeline_;
  Progress& progress_;
  const std::vector<unsigned> threads_;
  const std::size_t all_threads_;

  std::mutex mutex_;
  std::condition_variable changed_;
  ChunkSizes sizes_;
  std::deque<Slot> slots_;
  std::deque<Slot*> open_;  ///< In run order.
  std::vector<Slot*> idle_;
  std::vector<std::size_t> in_hand_;  ///< The unfinished chunks of each rank.
  int turn_ = 0;
  std::uint64_t assigned_, delivered_;
  bool delivering_ = false;
  bool midway_ = false;  ///< The sinks have records of an unfinished chunk.
  std::exception_ptr error_;
  bool stopped_before_error_ = false;
};

}  // namespace

std::uint64_t Pipeline::run(Progress& progress) const {
  progress.done = first;
  progress.total = design.runs;
  std::vector<unsigned> by_rank{1};
  if (design.runs - first > 1 && workers != nullptr) {
    by_rank = workers->begin(*request, *this);
  } else if (design.runs - first > 1) {
    by_rank = {threads > 0 ? threads : static_cast<unsigned>(tbb::info::default_concurrency())};
  }
  return Dispatch(*this, progress, std::move(by_rank)).run();
}

}  // namespace carom
