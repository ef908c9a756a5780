// Saves the state of one study between two chunks, and brings it back.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <vector>

#include "experiments/output/sink.hpp"
#include "experiments/resume/saved_work.hpp"

namespace carom {

/// The rows stay in the drafts of their files. A state holds only how far those had come, and what
/// the sinks remember.
class Checkpoint {
 public:
  /// The sinks are open. `rest` passes whatever else the study remembers.
  Checkpoint(SavedWork& saved, std::size_t study, std::uint64_t runs, std::vector<Sink*> sinks,
             std::function<void(Archive&)> rest);

  /// Goes back to the latest state that the files bear out. Returns the runs done by then.
  std::uint64_t restore();
  /// Saves if it is time to. `last` says that no more chunks follow.
  void offer(std::uint64_t done, bool last);

 private:
  using Clock = std::chrono::steady_clock;

  bool restore_from(std::size_t slot);
  void save(std::uint64_t done, bool durable);

  SavedWork& saved_;
  std::size_t study_;
  std::uint64_t runs_;
  std::vector<Sink*> sinks_;
  std::vector<OutputFile*> files_;
  std::function<void(Archive&)> rest_;
  std::array<std::uint64_t, SavedWork::slots> done_{};
  Clock::time_point first_save_, next_save_, next_durable_save_;
};

}  // namespace carom
