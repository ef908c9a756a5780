#pragma once

#include <map>

#include "models/model.hpp"

namespace carom::hybrid {

/// Takes the records of runs that go on side by side, and passes them on in run order.
class RecordQueue final : public Recorder {
 public:
  explicit RecordQueue(Recorder* out) : out_(out) {}

  void record(Record kind, std::size_t run, const Table& rows) override {
    if (run == oldest_) return out_->record(kind, run, rows);
    Table& copy = waiting_[run].blocks.emplace_back(kind, Table{rows.rows, {}}).second;
    for (const Cells& cells : rows.columns)
      copy.columns.push_back(
          {{cells.values.begin(), cells.values.begin() + static_cast<std::ptrdiff_t>(rows.rows)},
           {}});
    cells_ += rows.rows * rows.columns.size();
  }

  /// The run has no more records.
  void close(std::size_t run) {
    if (out_ == nullptr) return;
    if (run != oldest_) waiting_[run].closed = true;
    for (bool closed = run == oldest_; closed;) {
      const auto next = waiting_.extract(++oldest_);
      if (next.empty()) return;
      for (const auto& [kind, rows] : next.mapped().blocks) {
        cells_ -= rows.rows * rows.columns.size();
        out_->record(kind, oldest_, rows);
      }
      closed = next.mapped().closed;
    }
  }

  /// Whether so much waits that the oldest run should be finished first.
  [[nodiscard]] bool is_full() const { return cells_ > (std::size_t{1} << 22U); }

 private:
  struct Waiting {
    std::vector<std::pair<Record, Table>> blocks;
    bool closed = false;
  };

  Recorder* out_;
  std::size_t oldest_ = 0;
  std::map<std::size_t, Waiting> waiting_;
  std::size_t cells_ = 0;
};

}  // namespace carom::hybrid
