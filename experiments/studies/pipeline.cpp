#include "experiments/studies/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <mutex>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace carom {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double seconds_per_chunk = 0.02;
constexpr std::size_t cells_per_chunk = 1U << 16U;  // Keeps a chunk in the processor's cache.
constexpr std::size_t most_recorded_cells = 1U << 18U;

/// A block of rows on its way to some sinks.
struct Parcel {
  void encode(std::span<Sink* const> sinks) {
    bytes.resize(sinks.size());
    for (std::size_t i = 0; i < sinks.size(); ++i) sinks[i]->encode(table, bytes[i]);
  }
  void deliver(std::span<Sink* const> sinks) const {
    for (std::size_t i = 0; i < sinks.size(); ++i) sinks[i]->take(table, bytes[i]);
  }

  Table table;
  std::vector<std::string> bytes;
};

struct Shared {
  const Pipeline& pipeline;
  Progress& progress;
  std::atomic<std::uint64_t> delivered = 0;
  std::atomic<std::size_t> chunk_runs = 1;
  std::atomic<bool> abandoned = false;
};

/// Neighbouring runs that one thread works through.
class Chunk final : public Recorder {
 public:
  explicit Chunk(Shared& shared) : shared_(shared), pipeline_(shared.pipeline) {}

  void assign(std::uint64_t first, std::size_t count) {
    first_ = first;
    count_ = count;
  }

  void compute() {
    const auto start = Clock::now();
    const std::size_t factors = pipeline_.design.factors.size();
    rows_.table.resize(count_, factors + pipeline_.wanted.size());
    const std::span<Cells> cells = rows_.table.columns;
    pipeline_.design.fill(first_, cells);
    const bool recording =
        pipeline_.camera != nullptr || !std::ranges::all_of(pipeline_.records, std::ranges::empty);
    Runs runs{count_,
              cells.first(factors),
              pipeline_.wanted,
              cells.subspan(factors),
              shared_.progress.control,
              recording ? this : nullptr};
    try {
      finished_ = false;
      pipeline_.simulation.run(runs);
      finished_ = true;
    } catch (const Interrupted&) {
      return;
    }
    failures_ = std::move(runs.failures);
    rows_.encode(pipeline_.rows);
    encode_records();
    size_next_chunk(std::chrono::duration<double>(Clock::now() - start).count());
  }

  /// After an interruption, only the chunks before the first unfinished one are delivered.
  void deliver() {
    if (!finished_ || shared_.delivered != first_) return;
    deliver_records();
    rows_.deliver(pipeline_.rows);
    for (Failure& failure : failures_) {
      const std::size_t row = failure.run;
      failure.run += first_;
      if (pipeline_.on_failure) pipeline_.on_failure(failure, rows_.table, row);
    }
    shared_.progress.done = shared_.delivered += count_;
  }

  [[nodiscard]] Camera* camera() const override { return pipeline_.camera; }

  void record(Record kind, std::size_t run, const Table& rows) override {
    Table& table = records_[kind].table;
    const std::size_t labels = pipeline_.label_records ? 1 + pipeline_.design.factors.size() : 0;
    table.columns.resize(labels + rows.columns.size());
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      Cells& to = table.columns[i];
      to.values.resize(table.rows + rows.rows);
      for (std::size_t row = 0; row < rows.rows; ++row) {
        if (i == 0 && labels > 0) {
          to.values[table.rows + row] = static_cast<double>(first_ + run + 1);
          continue;
        }
        const Cells& from = i < labels ? rows_.table.columns[i - 1] : rows.columns[i - labels];
        const std::size_t source = i < labels ? run : row;
        to.set(table.rows + row, from.values[source], from.digits_at(source));
      }
    }
    table.rows += rows.rows;
    if (table.rows * table.columns.size() < most_recorded_cells) return;
    // A long record cannot wait in memory: the run waits until all before it have been written.
    encode_records();
    while (shared_.delivered != first_) {
      shared_.progress.control.check();
      if (shared_.abandoned) throw Interrupted();
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    deliver_records();
  }

 private:
  void encode_records() {
    for (std::size_t kind = 0; kind < record_kinds; ++kind) {
      if (records_[kind].table.rows > 0) records_[kind].encode(pipeline_.records[kind]);
    }
  }

  void deliver_records() {
    for (std::size_t kind = 0; kind < record_kinds; ++kind) {
      Table& table = records_[kind].table;
      if (table.rows > 0) records_[kind].deliver(pipeline_.records[kind]);
      table.resize(0, table.columns.size());
    }
  }

  void size_next_chunk(double seconds) const {
    const double growth = std::min(8.0, seconds_per_chunk / seconds);
    const auto runs = static_cast<std::size_t>(static_cast<double>(count_) * growth);
    const std::size_t most = std::clamp<std::size_t>(
        cells_per_chunk / std::max<std::size_t>(1, rows_.table.columns.size()), 1024, 16384);
    const std::size_t chosen = std::clamp<std::size_t>(runs, 1, most);
    shared_.chunk_runs = chosen > 64 ? chosen / 64 * 64 : chosen;  // Whole sets of SIMD lanes.
  }

  Shared& shared_;
  const Pipeline& pipeline_;
  std::uint64_t first_ = 0;
  std::size_t count_ = 0;
  bool finished_ = false;
  Parcel rows_;
  std::array<Parcel, record_kinds> records_;
  std::vector<Failure> failures_;
};

}  // namespace

std::uint64_t Pipeline::run(Progress& progress) const {
  Shared shared{*this, progress};
  progress.done = 0;
  progress.total = design.runs;
  std::uint64_t assigned = 0;
  const auto assign_next = [&](Chunk& chunk) {
    if (assigned == design.runs || progress.control.stop) return false;
    const std::size_t count = std::min<std::uint64_t>(shared.chunk_runs, design.runs - assigned);
    chunk.assign(assigned, count);
    assigned += count;
    return true;
  };

  if (threads == 1 || design.runs <= 1) {
    for (Chunk chunk(shared); assign_next(chunk); chunk.deliver()) chunk.compute();
    return shared.delivered;
  }

  const int workers = threads > 0 ? static_cast<int>(threads) : tbb::info::default_concurrency();
  std::deque<Chunk> chunks;
  while (std::ssize(chunks) < 4 * std::ptrdiff_t{workers}) chunks.emplace_back(shared);
  // The chunk freed last is used next, since it is likely to be in this thread's cache.
  std::mutex mutex;
  std::vector<Chunk*> idle;
  for (Chunk& chunk : chunks) idle.push_back(&chunk);
  // An error in one stage must release the chunks that wait for their turn.
  const auto guarded = [&](void (Chunk::*stage)(), Chunk* chunk) {
    try {
      (chunk->*stage)();
    } catch (...) {
      shared.abandoned = true;
      throw;
    }
  };
  const auto start = [&](tbb::flow_control& flow) {
    const std::lock_guard lock(mutex);
    Chunk* chunk = idle.back();
    if (assign_next(*chunk)) {
      idle.pop_back();
    } else {
      flow.stop();
    }
    return chunk;
  };
  const auto compute = [&](Chunk* chunk) {
    guarded(&Chunk::compute, chunk);
    return chunk;
  };
  const auto deliver = [&](Chunk* chunk) {
    guarded(&Chunk::deliver, chunk);
    const std::lock_guard lock(mutex);
    idle.push_back(chunk);
  };
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, workers);
  tbb::task_arena(workers).execute([&] {
    using tbb::filter_mode;
    tbb::parallel_pipeline(
        chunks.size(), tbb::make_filter<void, Chunk*>(filter_mode::serial_in_order, start) &
                           tbb::make_filter<Chunk*, Chunk*>(filter_mode::parallel, compute) &
                           tbb::make_filter<Chunk*, void>(filter_mode::serial_in_order, deliver));
  });
  return shared.delivered;
}

}  // namespace carom
