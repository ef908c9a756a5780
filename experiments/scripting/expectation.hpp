#pragma once

#include <string>
#include <vector>

#include "experiments/report/html.hpp"
#include "experiments/studies/study.hpp"

namespace carom {

/// A value that a study should give.
struct Expectation {
  Stream stream = Stream::rows;
  std::string column;
  std::string value;
  double within = 0;
  std::vector<Setting> where{};  ///< Picks rows by the values in other columns.
  std::uint64_t row = 0;         ///< Picks one of those, counted from 1. Otherwise all must agree.
  std::string source{};
};

/// Holds the rows of a stream against one expectation.
class ExpectationCheck final : public Sink {
 public:
  /// Throws InputError.
  ExpectationCheck(Expectation expectation, const Study& study);

  void open(const std::vector<Column>& /*columns*/,
            std::optional<std::uint64_t> /*rows*/) override {}
  void take(const Table& block, std::string_view bytes) override;
  void serialize(Archive& archive) override { archive(matches_, worst_miss_, found_); }

  [[nodiscard]] Stream stream() const { return expectation_.stream; }
  [[nodiscard]] Comparison result() const;

 private:
  struct Wanted {
    std::size_t column;
    double value;
  };

  [[nodiscard]] Wanted wanted(const std::string& column, const std::string& text) const;

  Expectation expectation_;
  std::vector<Column> columns_;
  Wanted wanted_;
  std::vector<Wanted> where_;
  std::uint64_t matches_ = 0;
  double worst_miss_ = -1;
  std::string found_ = "in no row";
};

}  // namespace carom
