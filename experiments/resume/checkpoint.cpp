#include "experiments/resume/checkpoint.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "experiments/output/output_file.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr auto first_pause = 200ms;  // A short study saves nothing.
constexpr auto least_pause = 50ms;
constexpr auto durable_pause = 60s;
constexpr int pause_per_save = 100;  // Saving takes at most a hundredth of the time.

}  // namespace

Checkpoint::Checkpoint(SavedWork& saved, std::size_t study, std::uint64_t runs,
                       std::vector<Sink*> sinks, std::function<void(Archive&)> rest)
    : saved_(saved),
      study_(study),
      runs_(runs),
      sinks_(std::move(sinks)),
      rest_(std::move(rest)),
      first_save_(Clock::now() + first_pause),
      next_save_(first_save_),
      next_durable_save_(Clock::now() + durable_pause) {
  for (const Sink* sink : sinks_) {
    if (OutputFile* file = sink->file()) files_.push_back(file);
  }
}

std::uint64_t Checkpoint::restore() {
  for (std::size_t slot = 0; slot < done_.size(); ++slot) {
    const std::string state = saved_.read(study_, slot);
    if (!state.empty()) unpack(state, done_.at(slot));
  }
  if (std::ranges::max(done_) == 0) return 0;
  while (std::ranges::max(done_) > 0) {
    std::uint64_t& done = *std::ranges::max_element(done_);
    if (restore_from(static_cast<std::size_t>(&done - done_.data()))) {
      if (!saved_.options().quiet) {
        saved_.options().notes(fmt::format("resuming after {} of {} runs", done, runs_));
      }
      return done;
    }
    done = 0;
  }
  saved_.options().notes("the saved rows are missing or changed; starting afresh");
  return 0;
}

bool Checkpoint::restore_from(std::size_t slot) {
  const std::string state = saved_.read(study_, slot);
  Archive archive(state);
  std::uint64_t done = 0;
  std::vector<OutputFile::Mark> marks;
  archive(done, marks);
  if (marks.size() != files_.size()) return false;
  std::vector<OutputFile::Found> found;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    std::optional<OutputFile::Found> bytes = files_[i]->find(marks[i]);
    if (!bytes) return false;
    found.push_back(std::move(*bytes));
  }
  for (std::size_t i = 0; i < files_.size(); ++i) files_[i]->go_on(marks[i], std::move(found[i]));
  for (Sink* sink : sinks_) sink->serialize(archive);
  rest_(archive);
  return true;
}

void Checkpoint::offer(std::uint64_t done, bool last) {
  const Clock::time_point now = Clock::now();
  const bool due = last ? done < runs_ || now >= first_save_ : now >= next_save_;
  if (!due || done <= std::ranges::max(done_)) return;
  // Whoever stops a study may soon kill it, so the last save does not wait for the disk.
  const bool durable = !last && now >= next_durable_save_;
  save(done, durable);
  const Clock::time_point end = Clock::now();
  if (durable) {
    next_durable_save_ = end + durable_pause;
  } else {
    next_save_ = end + std::max<Clock::duration>(least_pause, pause_per_save * (end - now));
  }
}

void Checkpoint::save(std::uint64_t done, bool durable) {
  std::vector<OutputFile::Mark> marks;
  for (OutputFile* file : files_) marks.push_back(file->mark(durable));
  Archive archive;
  archive(done, marks);
  for (Sink* sink : sinks_) sink->serialize(archive);
  rest_(archive);
  std::size_t slot = durable ? SavedWork::first_durable_slot : 0;
  if (done_.at(slot + 1) < done_.at(slot)) ++slot;
  saved_.write(study_, slot, archive.release());
  done_.at(slot) = done;
}

}  // namespace carom
