// Which values the runs of a study take.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "experiments/studies/request.hpp"

namespace carom {

/// The values of one parameter.
struct Factor {
  Varied varied;
  /// Writes its values in the runs from `first` on. Called on any thread.
  std::function<void(std::uint64_t first, Cells& cells)> fill;
  std::uint64_t levels = 0;  ///< How many values it steps through, in a sweep.
  bool geometric = false;
};

struct Design {
  std::vector<Setting> fixed;
  std::vector<Factor> factors;
  std::uint64_t runs = 1;

  void fill(std::uint64_t first, std::span<Cells> cells) const {
    for (std::size_t i = 0; i < factors.size(); ++i) factors[i].fill(first, cells[i]);
  }
};

/// The design of a sweep: a grid, or the rows of --cases. Each point has `repeat` runs in a row.
/// Throws InputError.
Design sweep_design(const Request& request, const ModelInfo& model, Files& files,
                    std::uint64_t repeat = 1);

/// The design of a sample. Throws InputError.
Design sample_design(const Request& request, const ModelInfo& model);

/// A factor that takes the given values in turn, each for `repeat` runs, and then starts again.
Factor listed_factor(Varied varied, Cells values, std::uint64_t repeat = 1);

/// FROM:TO:COUNT, as NumPy's linspace or geomspace.
struct Range {
  /// Without `default_count` the text must give one. Throws InputError.
  Range(std::string_view text, const Parameter& parameter, std::uint64_t default_count = 0);

  [[nodiscard]] double at(std::uint64_t index) const;
  [[nodiscard]] Factor factor(const std::string& name, std::uint64_t repeat = 1) const;

  double from = 0;
  double to = 0;
  std::uint64_t count = 0;
  bool geometric = false;
  bool whole = false;
};

}  // namespace carom
