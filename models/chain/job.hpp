#pragma once

#include <span>
#include <vector>

#include "kernel/numeric/big.hpp"
#include "models/chain/columns.hpp"
#include "models/chain/parameters.hpp"
#include "models/record_writer.hpp"

namespace carom::chain {

/// Runs that share all but some numbers.
template <class Real>
struct Job {
  const Parameters<Real>& base;
  const Limits<Real>& limits;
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
};

/// The parameters of one run. Throws InputError if it cannot start or is known never to end.
template <class Real>
Parameters<Real> admitted_parameters(const Job<Real>& job, std::size_t run);

/// Fills the results, on lanes where it can.
std::vector<Failure> run_job(const Job<double>& job);
std::vector<Failure> run_job(const Job<Big>& job);

/// Marks one run as failed.
void write_failure(std::span<const Output> outputs, std::span<Cells> results, std::size_t run);

}  // namespace carom::chain
