// The runs of a batch on their way through the lanes.
//
// Each regime has a station: its lanes, and a queue for them. A run that leaves its lane takes what
// it could not do there on its own part_run, and joins the queue of the regime that it is then in.
// A run's parts go through one after another.
#pragma once

#include <bit>

#include "models/hybrid/lanes/lanes.hpp"
#include "models/hybrid/lanes/record_queue.hpp"
#include "models/hybrid/run/run.hpp"

namespace carom::hybrid {

class Pool {
 public:
  explicit Pool(Workload<double>& workload)
      : workload_(workload),
        options_(workload.plan.setup.options),
        records_(workload.runs.recorder) {}

  void run_all() {
    while (active_ > 0 || has_more()) {
      workload_.runs.control.check();
      Station* station = fullest();
      const std::size_t runs = station != nullptr ? station->size() : 0;
      if ((station == nullptr || runs < station->width) && has_more() && active_ < most_jobs &&
          !records_.is_full()) {
        admit();
      } else if (records_.is_full() || is_futile()) {
        finish_oldest();
      } else if (runs >= fewest_lanes) {
        advance(*station);
      } else {
        advance_alone(*station);
      }
    }
    run_one_by_one(workload_, next_);
  }

 private:
  static constexpr std::size_t most_jobs = 256;
  static constexpr std::size_t fewest_lanes = 3;  // That are faster than their runs one by one.

  struct Job {
    Job(Workload<double>& workload, Recorder* recorder) : run(workload, recorder) {}
    [[nodiscard]] PartRun<double>& part_run() const { return run.at(part); }

    Run<double> run;
    std::size_t part = 0;
  };

  struct Station {
    [[nodiscard]] std::size_t size() const {
      return queue.size() + static_cast<std::size_t>(std::popcount(occupied));
    }

    std::shared_ptr<const Regime> regime{};
    std::size_t width = 0;
    std::unique_ptr<Lanes> lanes{};
    std::array<Job*, 64> jobs{};  // By lane.
    std::uint64_t occupied = 0;
    std::vector<Job*> queue{};
  };

  // The lanes only cost time where most runs have to be done again, or leave every other step.
  [[nodiscard]] bool is_futile() const {
    return (redone_ >= 8 && 2 * redone_ > closed_) ||
           (hard_instants_ > 256 && 4 * hard_instants_ > steps_);
  }

  [[nodiscard]] bool has_more() const { return next_ < workload_.runs.count && !is_futile(); }

  Station* fullest() {
    const auto best = std::ranges::max_element(
        stations_, {}, [](const Station& each) { return each.size() * (64 / each.width); });
    return best != stations_.end() ? &*best : nullptr;
  }

  // Stations are kept for the regimes in use, so their memory is bounded.
  Station& station_of(const std::shared_ptr<const Regime>& regime) {
    auto found = std::ranges::find(stations_, regime, &Station::regime);
    if (found != stations_.end()) return *found;
    found =
        stations_.size() < 64 ? stations_.end() : std::ranges::find(stations_, 0, &Station::size);
    Station& station = found != stations_.end() ? *found : stations_.emplace_back();
    return station = {regime, lane_count(options_.simd, *regime)};
  }

  void admit() {
    if (idle_.empty())
      idle_.push_back(
          &jobs_.emplace_back(workload_, workload_.runs.recorder != nullptr ? &records_ : nullptr));
    Job& job = *idle_.back();
    idle_.pop_back();
    ++active_;
    job.part = 0;
    job.run.attempt([&] { job.run.start(next_++); });
    place(job);
  }

  void advance(Station& station) {
    if (!station.lanes) station.lanes = lanes_for(station.queue.back()->part_run().context);
    for (std::size_t lane = 0; lane < station.width && !station.queue.empty(); ++lane) {
      if ((station.occupied >> lane & 1U) != 0) continue;
      station.jobs[lane] = station.queue.back();
      station.queue.pop_back();
      station.lanes->load(lane, station.jobs[lane]->part_run().context);
      station.occupied |= std::uint64_t{1} << lane;
    }
    std::array<Job*, 64> leaving;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t count = 0;
    for (std::uint64_t bits = station.lanes->advance(station.occupied); bits != 0; bits &= bits - 1)
      leaving[count++] = unload(station, static_cast<std::size_t>(std::countr_zero(bits)));
    for (Job* job : std::span(leaving).first(count)) help_back_into_lane(*job);
  }

  [[nodiscard]] std::unique_ptr<Lanes> lanes_for(Context<double>& context) const {
    const Solver& solver = workload_.solver(0);
    const double most_rows =
        options_.max_events ? static_cast<double>(*options_.max_events) : infinity;
    return make_lanes(
        options_.simd, context.part, context.regime(), context,
        {context.interpreters.order, solver.tolerance_in<double>(), solver.step.value_or(infinity),
         most_rows, options_.record[Record::events] ? options_.from : infinity,
         workload_.plan.until.has_value()});
  }

  Job* unload(Station& station, std::size_t lane) {
    station.occupied &= ~(std::uint64_t{1} << lane);
    Context<double>& context = station.jobs[lane]->part_run().context;
    steps_ -= context.steps;
    station.lanes->store(lane, context);
    steps_ += context.steps;
    return station.jobs[lane];
  }

  void unload_all(Station& station) {
    while (station.occupied != 0)
      station.queue.push_back(
          unload(station, static_cast<std::size_t>(std::countr_zero(station.occupied))));
  }

  void advance_alone(Station& station) {
    unload_all(station);
    Job& job = *station.queue.back();
    station.queue.pop_back();
    take_turns(job, 64);
  }

  void finish_oldest() {
    for (Station& each : stations_) unload_all(each);
    const auto index_of = [](const Job* job) { return job->run.index(); };
    Station& station = *std::ranges::min_element(stations_, {}, [&](const Station& each) {
      return each.queue.empty() ? SIZE_MAX : index_of(std::ranges::min(each.queue, {}, index_of));
    });
    Job& job = *std::ranges::min(station.queue, {}, index_of);
    std::erase(station.queue, &job);
    take_turns(job, SIZE_MAX);
  }

  // Does what made a run leave its lane.
  void help_back_into_lane(Job& job) {
    Context<double>& context = job.part_run().context;
    if (context.stage != stage::fired) {
      if (context.stage > stage::settled && context.steps > 0) ++hard_instants_;
      return take_turns(job, 1);
    }
    context.touch_steady();
    job.run.attempt([&] { job.run.conclude(job.part); });
    place(job);
  }

  // Takes a part through so many instants or steps, and on until it can go into a lane.
  void take_turns(Job& job, std::size_t turns) {
    Run<double>& run = job.run;
    PartRun<double>& part_run = job.part_run();
    part_run.context.touch_steady();
    run.attempt([&] {
      for (std::size_t turn = 0; !run.is_over() && !run.has_ended(job.part); ++turn) {
        if (turn >= turns && part_run.context.fits_a_lane()) return;
        run.advance(job.part);
      }
    });
    place(job);
  }

  void place(Job& job) {
    Run<double>& run = job.run;
    while (!run.is_over() && job.part < run.parts.size() && run.has_ended(job.part)) ++job.part;
    if (!run.is_over() && job.part < run.parts.size())
      return station_of(job.part_run().context.shared_regime()).queue.push_back(&job);
    // Where one part ends the run, the others must be found as they were then.
    if (run.is_over() && run.parts.size() > 1) {
      ++redone_;
      run.complete(run.index());
    } else {
      run.close();
    }

    records_.close(run.index());
    idle_.push_back(&job);
    --active_;
    ++closed_;
  }

  Workload<double>& workload_;
  const RunOptions& options_;

  RecordQueue records_;
  std::deque<Job> jobs_;
  std::vector<Job*> idle_;
  std::deque<Station> stations_;
  std::size_t next_ = 0;  // The first run that has not started.
  std::size_t active_ = 0, closed_ = 0, redone_ = 0;
  double hard_instants_ = 0, steps_ = 0;  // That runs have left the lanes for, and taken in them.
};

}  // namespace carom::hybrid
