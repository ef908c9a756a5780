#pragma once

#include <array>
#include <vector>

#include "models/chain/job.hpp"
#include "models/chain/plain/plain_ending.hpp"
#include "models/chain/settings.hpp"

namespace carom::chain {

/// As many runs of a job as there are lanes, from their inputs to their rows.
template <class Lanes>
class Block {
 public:
  using Mask = MaskOf<Lanes>;
  static constexpr std::size_t lanes = Lanes::lanes;

  Block(const Job& job, const PlainShape& shape)
      : start(shape.n),
        chain(shape),
        end_(chain, start),
        parameters_(broadcast<Lanes>(job.base)),
        job_(job),
        needs_(job.outputs),
        start_varies_(job.start_varies()) {
    for (const Slot& slot : job.slots) ranges_.push_back(&parameter_of(slot.field));
  }

  /// Reads the start and the laws of the runs from `first` on, and says which of them are plain.
  Mask load(std::size_t first) {
    const Mask valid = set_inputs([&](const Cells& input) {
      if (first + lanes <= job_.count) return Lanes::load(&input.values[first]);
      return gathered(input, [&](std::size_t lane) { return first + lane; });
    });
    if (start_varies_ || !std::exchange(has_start_, true)) read_start();
    return chain.set_laws(parameters_) && valid && fits_;
  }

  /// Reads the start again, for runs that have moved to other lanes.
  void find_start(const Lanes& runs) {
    if (!start_varies_) return;
    set_inputs([&](const Cells& input) {
      return gathered(input,
                      [&](std::size_t lane) { return static_cast<std::size_t>(runs.at(lane)); });
    });
    read_start();
  }

  /// As PlainEnding::take.
  Mask take_rows(bool sure) { return end_.take(job_.limits, needs_, sure); }

  void write_rows(std::size_t first) {
    for (std::size_t i = 0; i < job_.outputs.size(); ++i)
      (end_.row.of(job_.outputs[i]) + 0.0).store(&job_.results[i].values[first]);
  }

  void write_row(std::size_t lane, std::size_t run) {
    for (std::size_t i = 0; i < job_.outputs.size(); ++i)
      job_.results[i].values[run] = end_.row.of(job_.outputs[i]).at(lane) + 0.0;
  }

  PlainStart<Lanes> start;
  PlainChain<Lanes> chain;

 private:
  // Lanes with no run repeat the last.
  template <class RunIn>
  [[nodiscard]] Lanes gathered(const Cells& input, const RunIn& run_in) const {
    std::array<double, lanes> values;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      values[lane] = input.values[std::min(run_in(lane), job_.count - 1)];
    return Lanes::load(values.data());
  }

  template <class Fetch>
  Mask set_inputs(const Fetch& fetch) {
    Mask valid = Mask::all();
    for (std::size_t i = 0; i < job_.slots.size(); ++i) {
      const Lanes value = fetch(*job_.inputs[i]);
      parameters_.set(job_.slots[i], value);
      valid = valid && ranges_[i]->admits(value);
    }
    return valid;
  }

  void read_start() {
    start.read(parameters_);
    fits_ = start.link_up(chain.shape);
    for (std::size_t i = 0; i < chain.shape.links; ++i)
      chain.touching = chain.touching || any(start.links[i].gap == 0.0);
  }

  PlainEnding<Lanes> end_;
  Parameters<Lanes, double> parameters_;
  Mask fits_;
  const Job& job_;
  Needs needs_;
  std::vector<const Parameter*> ranges_;
  bool start_varies_;
  bool has_start_ = false;
};

}  // namespace carom::chain
