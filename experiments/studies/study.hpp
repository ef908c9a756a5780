#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiments/studies/pipeline.hpp"
#include "experiments/studies/target.hpp"

namespace carom {

/// The tables that a study can give. They start with the records of its runs.
enum class Stream {
  events,
  trajectory,
  final,
  history,
  rdf,
  velocities,
  checkpoint,
  rows,
  summary,
  scan
};

inline constexpr auto stream_names = [] {
  std::array<std::string_view, record_kinds + 3> names{};
  std::ranges::copy(std::array<std::string_view, 3>{"rows", "summary", "scan"},
                    std::ranges::copy(record_names, names.begin()).out);
  return names;
}();

inline std::string_view name_of(Stream stream) {
  return stream_names.at(static_cast<std::size_t>(stream));
}

class Sinks {
 public:
  void add(Stream stream, Sink& sink) { by_stream_.at(index(stream)).push_back(&sink); }
  Sink& add(Stream stream, std::unique_ptr<Sink> sink) {
    add(stream, *sink);
    return *owned_.emplace_back(std::move(sink));
  }
  [[nodiscard]] const std::vector<Sink*>& operator[](Stream stream) const {
    return by_stream_.at(index(stream));
  }

  Camera* camera = nullptr;  ///< For a study that asks to animate.

 private:
  static std::size_t index(Stream stream) { return static_cast<std::size_t>(stream); }

  std::array<std::vector<Sink*>, stream_names.size()> by_stream_;
  std::vector<std::unique_ptr<Sink>> owned_;
};

struct Outcome {
  std::uint64_t rows = 0;
  bool failed = false;  ///< A run failed, or a solve found no root.
  bool interrupted = false;
};

/// Takes a line for the user, such as why a run failed.
using Notes = std::function<void(const std::string&)>;

class SavedWork;

/// What a long study can draw on.
struct Resources {
  Workers* workers = nullptr;  ///< Its workers have the input files.
  SavedWork* saved = nullptr;  ///< The files of the sinks have its lasting drafts.
  std::size_t number = 0;      ///< Tells the study from others in the same saved work.
};

/// A run, sweep, solve or sample that has been checked and is ready to go.
class Study {
 public:
  /// Throws InputError. Runs nothing.
  Study(const Request& request, Files& files);
  Study(Request request, std::shared_ptr<const Model> model, Files& files);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] const Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] const Layout& layout() const { return simulation_->layout(); }
  [[nodiscard]] std::size_t varied_count() const { return design_.factors.size(); }

  [[nodiscard]] std::size_t scanned() const { return scanned_; }

  /// Leaves out the outputs that are newer than the first release, to go on with its saved work.
  void keep_first_columns();

  /// Empty for a stream that this study does not have.
  [[nodiscard]] std::vector<Column> columns(Stream stream) const;

  /// Opens, fills and closes the sinks. Throws OutputError.
  Outcome run(const Sinks& sinks, Progress& progress, const Notes& notes,
              const Resources& resources = {}) const;

  /// Repeats the run of a study that asks to animate, for a camera alone. Throws Interrupted.
  void show(Camera& camera, Control& control) const;

 private:
  class Remarks;

  void check_options() const;
  void check_records() const;
  void choose_columns();
  void check_runs() const;
  [[nodiscard]] std::vector<Column> varied_columns() const;
  [[nodiscard]] std::vector<Column> row_columns() const;
  Outcome run_design(const Design& design, const Sinks& sinks, Progress& progress, Remarks& remarks,
                     const Resources& resources) const;
  Outcome solve(const Sinks& sinks, Progress& progress, Remarks& remarks,
                const Resources& resources) const;
  /// `sinks` are all those of the pipeline. Returns a `rows` of the runs finished.
  Outcome run_pipeline(Pipeline pipeline, const std::vector<Sink*>& sinks, Progress& progress,
                       Remarks& remarks, const Resources& resources) const;

  Request request_;
  std::shared_ptr<const Model> model_;
  std::size_t scanned_ = 0;  // The factor that a solve searches along.
  Design design_;
  std::unique_ptr<Simulation> simulation_;
  std::vector<std::size_t> wanted_;
  std::optional<Target> target_;
};

}  // namespace carom
