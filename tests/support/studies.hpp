// Studies in this process, written as on the command line.
#pragma once

#include <random>
#include <string>

#include "experiments/studies/study.hpp"

namespace carom::test {

struct Result {
  Collector rows, events, trajectory, bodies, history, rdf, velocities, summary;
  Outcome outcome;
  std::string notes;

  [[nodiscard]] double operator()(const std::string& column, std::size_t row = 0) const {
    return rows[column].at(row);
  }
  [[nodiscard]] std::string status(std::size_t row = 0) const;
};

/// Such as "run chain e=0.2 --until 15 --events". Words are split at spaces alone, and the options
/// of the records take no file.
Result study(const std::string& words, const Files::Texts& files = {});
/// The same with a model that is made already.
Result study(const std::string& words, const Files::Texts& files,
             const std::shared_ptr<const Model>& model);

/// Whether two tables hold the same bits.
bool identical(const Table& a, const Table& b);

std::string word_at(const Collector& table, const std::string& column, std::size_t row);

inline double uniform(std::mt19937_64& random, double low, double high) {
  return low + (high - low) * static_cast<double>(random() >> 11U) * 0x1p-53;
}

}  // namespace carom::test
