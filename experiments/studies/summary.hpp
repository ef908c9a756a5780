#pragma once

#include <algorithm>
#include <vector>

#include "experiments/output/sink.hpp"
#include "experiments/studies/statistics.hpp"

namespace carom {

/// Turns the rows of a sample into a row of statistics for each numeric output.
class Summary final : public Sink {
 public:
  /// The outputs are the columns from `first_output` on.
  Summary(const std::vector<Column>& rows, std::size_t first_output) {
    for (const char* name :
         {"output", "n", "mean", "sd", "mean_low", "mean_high", "q025", "q975", "min", "max"}) {
      columns_.push_back({name});
    }
    for (std::size_t i = first_output; i < rows.size(); ++i) {
      if (!rows[i].words.empty()) continue;
      sources_.push_back(i);
      columns_.front().words.push_back(rows[i].name);
    }
  }

  void open(const std::vector<Column>& /*columns*/, std::optional<std::uint64_t> rows) override {
    statistics_.assign(sources_.size(), StreamStatistics(rows.value()));
  }

  void take(const Table& block, std::string_view /*bytes*/) override {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      statistics_[i].add(block.columns[sources_[i]].values);
    }
  }

  void serialize(Archive& archive) override {
    for (StreamStatistics& statistics : statistics_) archive(statistics);
  }

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  [[nodiscard]] Table table() {
    Table table;
    table.resize(sources_.size(), columns_.size());
    for (std::size_t row = 0; row < table.rows; ++row) {
      const Statistics s = statistics_[row].result();
      auto cells = table.columns.begin();
      for (const double value : {static_cast<double>(row), s.n, s.mean, s.sd, s.mean_low,
                                 s.mean_high, s.q025, s.q975, s.min, s.max}) {
        (cells++)->values[row] = value;
      }
    }
    return table;
  }

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> sources_;
  std::vector<StreamStatistics> statistics_;
};

}  // namespace carom
