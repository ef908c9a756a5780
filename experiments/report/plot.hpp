// What a figure shows, and the points that it is drawn from.
#pragma once

#include <string>
#include <vector>

#include "experiments/output/sink.hpp"
#include "experiments/studies/study.hpp"

namespace carom {

struct Plot {
  enum class Kind { lines, scatter, histogram, steps };
  enum class Scale { linear, log, fitting };

  Kind kind = Kind::lines;
  Stream stream = Stream::rows;
  std::string x{};
  std::vector<std::string> y{};  ///< None for a histogram.
  std::string by{};              ///< A column whose values each get a curve, or a colour.
  Scale x_scale = Scale::linear;
  Scale y_scale = Scale::linear;
  bool log_by = false;
  std::vector<double> x_range{};  ///< Empty, or its two ends.
  std::size_t bins = 0;           ///< 0 chooses from the number of values.
  std::string title{}, x_label{}, y_label{};
};

/// Turns on the records that default_plot() needs.
void record_for_default_plot(const ModelInfo& model, Request& request);

/// The figure of --plot. Throws InputError.
Plot default_plot(const Study& study);

/// Keeps the columns of one plot. Past a limit it keeps an even, repeatable sample of the rows.
class PlotData final : public Sink {
 public:
  /// Throws InputError if the study does not give what the plot names.
  PlotData(Plot plot, const Study& study);

  void open(const std::vector<Column>& /*columns*/,
            std::optional<std::uint64_t> /*rows*/) override {}
  void take(const Table& block, std::string_view bytes) override;
  void serialize(Archive& archive) override {
    for (Series& series : series_) archive(series.values);
    archive(tickets_, highest_ticket_, rows_seen_);
  }

  void join(Sinks& sinks) {
    sinks.add(plot_.stream, *this);
    if (marks_events()) sinks.add(Stream::events, events);
  }

  [[nodiscard]] bool marks_events() const {
    return plot_.stream == Stream::trajectory && plot_.x == "t" && plot_.by.empty();
  }
  Collector events{2000};

  struct Series {
    Column column;
    std::size_t source = 0;
    std::vector<double> values{};
    std::optional<Expression> formula{};  ///< In place of a source, with a column for each name.
    std::vector<std::size_t> operands{};

    [[nodiscard]] double at(const Table& block, std::size_t row) const;
  };

  [[nodiscard]] const Plot& plot() const { return plot_; }
  /// x, then each y, then `by`.
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  [[nodiscard]] std::uint64_t rows_seen() const { return rows_seen_; }

 private:
  void thin();

  Plot plot_;
  std::vector<Series> series_;
  std::vector<std::uint64_t>
      tickets_;  // Of the rows kept: a row stays while its own is low enough.
  std::uint64_t highest_ticket_ = UINT64_MAX;
  std::uint64_t rows_seen_ = 0;
  std::size_t most_rows_;
};

}  // namespace carom
