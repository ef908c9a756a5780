#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "experiments/report/html.hpp"
#include "experiments/resume/saved_work.hpp"
#include "experiments/studies/study.hpp"

namespace carom {

struct ScriptOutcome {
  struct Finding {
    /// What to say if it is not met.
    [[nodiscard]] std::string complaint() const;

    std::string study;
    Comparison comparison;
  };

  std::vector<Finding> findings;
  bool failed = false;  ///< A study failed, or an expectation was missed.
  bool interrupted = false;
};

/// Runs a built-in script or a file into `folder`: tables, figures, report and manifest. No file
/// there changes unless all can be written. Throws InputError before anything runs, or OutputError.
ScriptOutcome run_script(const std::filesystem::path& script, const std::filesystem::path& folder,
                         const std::vector<Setting>& overrides, Progress& progress,
                         const Notes& notes, const SavedWork::Options& saving, Workers* workers);

struct ReplayOutcome {
  struct Result {
    std::string file;
    bool matches = false;
  };

  std::vector<Result> results;
  bool interrupted = false;
};

/// Runs a script again from its manifest alone, and compares hashes. Writes nothing that stays.
ReplayOutcome replay(const std::filesystem::path& folder_or_manifest,
                     const std::vector<Setting>& overrides, Progress& progress, const Notes& notes,
                     Workers* workers);

}  // namespace carom
