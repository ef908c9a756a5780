// A study as the user asks for it. The command line and the scripts share these options.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/model.hpp"

namespace carom {

enum class StudyKind { run, sweep, solve, sample };

inline constexpr std::array<std::string_view, 4> study_names{"run", "sweep", "solve", "sample"};
inline constexpr std::array<std::string_view, record_kinds> record_names{
    "events", "trajectory", "final", "history", "rdf", "velocities", "checkpoint"};
inline constexpr std::uint64_t most_runs = 1'000'000'000'000;

/// The values of a swept parameter, as a program has them: numbers, or else texts as typed.
struct ValueList {
  std::string name;
  std::span<const double> numbers{};  ///< They must outlive the study.
  std::vector<std::string> texts{};

  [[nodiscard]] std::size_t size() const { return numbers.size() + texts.size(); }
};

struct Request {
  StudyKind kind = StudyKind::run;
  std::string model{};
  std::vector<Setting> settings{};
  RunOptions options{};
  std::vector<std::string> columns{};  ///< Empty for all.
  std::string cases{};
  std::string target{};
  std::uint64_t runs = 1000;
  unsigned threads = 0;  ///< 0 for all cores.

  // For a sweep on one rank.
  std::vector<ValueList> lists{};         ///< Each stands in for the setting of its name.
  std::vector<ValueList> case_columns{};  ///< In place of the file `cases`.

  // For a solve, in place of `target`.
  std::string edge{};
  std::optional<double> within{};
};

struct StudyOption {
  std::string_view name;
  std::string_view value;
  std::string_view help;
  std::optional<StudyKind> only;
  /// Throws InputError, with the cause alone.
  void (*apply)(Request& request, std::string_view text);
};

std::span<const StudyOption> study_options();

/// Does what --NAME TEXT does. Throws InputError, at `place` or else at the option as typed.
void apply_option(Request& request, const StudyOption& option, std::string_view text,
                  std::string_view place = {});

/// Whether any record that is asked for follows the grid of --every.
bool uses_grid(const RunOptions& options);

/// A whole number from `low` to `high`, which may be written as 1e6. Throws InputError.
std::uint64_t parse_count(std::string_view text, std::uint64_t low, std::uint64_t high);

}  // namespace carom
