#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "kernel/numeric/precise.hpp"
#include "models/chain/columns.hpp"
#include "models/chain/parameters.hpp"
#include "models/record_writer.hpp"

namespace carom::chain {

/// Runs that share all but some numbers.
struct Job {
  const Parameters<double>& base;
  /// The same from the text as typed, in the precision of the thread.
  std::function<Parameters<Precise>()> read_precisely;
  const Limits<double>& limits;
  const RunOptions& options;
  std::size_t shown = 0;  ///< Spheres with columns of their own.
  std::size_t count = 0;
  std::span<const Slot> slots;
  std::span<const Cells* const> inputs;  ///< One for each slot.
  std::span<const Output> outputs;
  std::span<Cells> results;  ///< One for each output.
  Control& control;
  RecordWriter* records = nullptr;
  std::size_t first_run = 0;  ///< In the batch, for the records.

  /// Whether the runs differ in more than their laws.
  [[nodiscard]] bool start_varies() const {
    return std::ranges::any_of(slots, [](const Slot& slot) {
      return slot.field != Field::e && slot.field != Field::e_wall && slot.field != Field::tc &&
             slot.field != Field::v_ref;
    });
  }
};

/// Sets the varied numbers of one run. Throws InputError if it cannot start or is known never to
/// end.
void admit(const Job& job, std::size_t run, Parameters<double>& parameters);

/// Fills the results, on lanes where it can.
std::vector<Failure> run_job(const Job& job);

/// Marks one run as failed.
void write_failure(std::span<const Output> outputs, std::span<Cells> results, std::size_t run);

}  // namespace carom::chain
