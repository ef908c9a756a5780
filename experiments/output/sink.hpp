#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/output/archive.hpp"
#include "models/table.hpp"

namespace carom {

class OutputFile;

enum class Format { csv, json, npy, table, xyz, lammps };

/// Takes the rows of one table, in blocks. What it makes of them must not depend on where the
/// blocks divide, since that depends on timing.
class Sink {
 public:
  virtual ~Sink() = default;

  /// `rows` is how many to expect, where that is known.
  virtual void open(const std::vector<Column>& columns, std::optional<std::uint64_t> rows) = 0;
  /// The work on a block that needs no order. Called on any thread, at the same time.
  virtual void encode(const Table& /*block*/, std::string& /*bytes*/) const {}
  /// Called for one block at a time, in order, with what encode() made of it.
  virtual void take(const Table& block, std::string_view bytes) = 0;
  virtual void close() {}

  /// Saves or restores all that take() has changed, apart from the bytes in file().
  virtual void serialize(Archive& archive) = 0;
  [[nodiscard]] virtual OutputFile* file() const { return nullptr; }
  /// The format that encode() writes, if take() needs only those bytes and the number of rows.
  /// Another rank can then encode for it.
  [[nodiscard]] virtual std::optional<Format> encoding() const { return std::nullopt; }
};

/// Gives a whole table to a sink.
inline void pour(const std::vector<Column>& columns, const Table& table, Sink& sink) {
  std::string bytes;
  sink.open(columns, table.rows);
  sink.encode(table, bytes);
  sink.take(table, bytes);
  sink.close();
}

/// Keeps the first rows in memory.
class Collector : public Sink {
 public:
  explicit Collector(std::size_t most_rows = SIZE_MAX) : most_rows_(most_rows) {}

  void open(const std::vector<Column>& names, std::optional<std::uint64_t> rows) override;
  void take(const Table& block, std::string_view bytes) override;
  void serialize(Archive& archive) override { archive(table, rows_seen); }

  /// The values in the column `name`. Throws InputError.
  [[nodiscard]] const std::vector<double>& operator[](std::string_view name) const {
    return table.columns[find_column(columns, name)].values;
  }

  std::vector<Column> columns;
  Table table;
  std::uint64_t rows_seen = 0;

 private:
  std::size_t most_rows_;
};

}  // namespace carom
