#include "experiments/studies/chunk.hpp"

#include <algorithm>
#include <chrono>

namespace carom {
namespace {

bool any_reads_cells(std::span<Sink* const> sinks) {
  return std::ranges::any_of(sinks, [](const Sink* sink) { return !sink->encoding(); });
}

}  // namespace

void Chunk::Parcel::encode(std::span<Sink* const> sinks) {
  bytes.resize(sinks.size());
  for (std::size_t i = 0; i < sinks.size(); ++i) sinks[i]->encode(table, bytes[i]);
}

void Chunk::Parcel::deliver(std::span<Sink* const> sinks) const {
  for (std::size_t i = 0; i < sinks.size(); ++i) sinks[i]->take(table, bytes[i]);
}

void Chunk::Parcel::pass(Archive& archive, bool with_cells) {
  archive(table.rows);
  if (table.rows == 0) return;
  archive(bytes);
  if (with_cells) archive(table.columns);
}

bool Chunk::compute() {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  cost_ = {};
  const std::size_t factors = pipeline_.design.factors.size();
  rows_.table.resize(count_, factors + pipeline_.wanted.size());
  const std::span<Cells> cells = rows_.table.columns;
  pipeline_.design.fill(first_, cells);
  const bool recording =
      pipeline_.camera != nullptr || !std::ranges::all_of(pipeline_.records, std::ranges::empty);
  Runs runs{count_,   cells.first(factors),      pipeline_.wanted, cells.subspan(factors),
            control_, recording ? this : nullptr};
  try {
    pipeline_.simulation.run(runs);
  } catch (const Interrupted&) {
    return false;
  }
  failures_ = std::move(runs.failures);
  rows_.encode(pipeline_.rows);
  encode_records();
  for (const std::string& bytes : rows_.bytes) cost_.row_bytes += bytes.size();
  cost_.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return true;
}

void Chunk::record(Record kind, std::size_t run, const Table& rows) {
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
  cost_.recorded_cells += rows.rows * table.columns.size();
  if (table.rows * table.columns.size() < most_recorded_cells) return;
  encode_records();
  spill_(*this);
}

void Chunk::encode_records() {
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    if (records_[kind].table.rows > 0) records_[kind].encode(pipeline_.records[kind]);
  }
}

void Chunk::clear_records() {
  for (Parcel& parcel : records_) parcel.table.resize(0, parcel.table.columns.size());
}

void Chunk::deliver_records() {
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    if (records_[kind].table.rows > 0) records_[kind].deliver(pipeline_.records[kind]);
  }
  clear_records();
}

void Chunk::deliver_rows() {
  rows_.deliver(pipeline_.rows);
  for (Failure& failure : failures_) {
    const std::size_t row = failure.run;
    failure.run += first_;
    if (pipeline_.on_failure) pipeline_.on_failure(failure, rows_.table, row);
  }
}

void Chunk::pass(Archive& archive, bool finished) {
  archive(first_);
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    records_[kind].pass(archive, any_reads_cells(pipeline_.records[kind]));
  }
  if (!finished) return;
  archive(cost_, failures_);
  rows_.pass(archive, !failures_.empty() || any_reads_cells(pipeline_.rows));
}

std::string Chunk::ship(bool finished) {
  Archive archive;
  archive.reserve(shipped_bytes_ + shipped_bytes_ / 8);
  pass(archive, finished);
  clear_records();
  std::string bytes = archive.release();
  shipped_bytes_ = bytes.size();
  return bytes;
}

void Chunk::unship(std::string_view bytes, bool finished) {
  Archive archive(bytes);
  pass(archive, finished);
}

}  // namespace carom
