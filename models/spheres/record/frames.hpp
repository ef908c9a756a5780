// The records that have a row for each body.
#pragma once

#include "models/record_writer.hpp"
#include "models/spheres/measure/snapshot.hpp"

namespace carom::spheres {

/// `kind` is the trajectory, the final state or the checkpoint.
std::vector<Column> frame_columns(Record kind, std::size_t dim, bool framed);

class FrameRecorder {
 public:
  /// `dim` is that of the columns, which is the highest in the study.
  FrameRecorder(RecordWriter& out, const RunOptions& options, std::size_t dim)
      : out_(out), options_(options), dim_(dim) {}

  void add(Record kind, const Snapshot& snapshot, double t);

 private:
  [[nodiscard]] std::vector<double> frame_values(Record kind, const Snapshot& snapshot) const;
  double type_of(const State& state, const Particle& particle);

  RecordWriter& out_;
  const RunOptions& options_;
  std::size_t dim_;
  double frames_ = 0;
  std::vector<std::pair<double, double>> species_;
};

}  // namespace carom::spheres
