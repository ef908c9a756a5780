// Sweeps and single trajectories of equation models on one core, against other solvers.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "bench/harness.hpp"
#include "bench/peer.hpp"
#include "bench/studies.hpp"

namespace carom::bench {
namespace {

struct Workload {
  std::string name, model, parameter, result;
  double from, to, until;
  int runs;
  double checked_at;  // Before chaos has made every solver's error the same.
  double long_until;
};

const std::vector<Workload> workloads{
    {"oscillator", "impact-oscillator", "w", "x", 0.5, 3, 200, 2048, 50, 20'000},
    {"pendulum", "double-pendulum", "a", "a", 1, 1.25, 100, 512, 5, 1000},
    {"planets", "planets", "h0", "earth.h", 3, 10, 30, 2048, 10, 30},
    {"toy", "tumbling-toy", "th", "x", 1, 1.2, 1, 1024, 0.2, 20},
    {"fermi", CAROM_MODELS "/fermi-ball.toml", "stroke", "x", 0.02, 0.2, 100, 2048, 10, 100},
    {"spring", CAROM_MODELS "/spring-pendulum.toml", "k", "r", 30, 50, 50, 1024, 3, 1000},
    {"chatter", "impact-oscillator", "w", "x", 0.15, 0.3, 200, 512, 50, 0},
};

// The values are short in binary, so that the reference run with more digits has the same.
std::vector<double> spread(const Workload& workload, int count) {
  std::vector<double> values;
  for (int i = 0; i < count; ++i)
    values.push_back(
        std::round((workload.from + (workload.to - workload.from) * (i + 0.5) / count) * 0x1p16) *
        0x1p-16);
  return values;
}

Study study_of(const Workload& workload, const std::vector<double>& values,
               const RunOptions& options) {
  Files files;
  const StudyKind kind = values.size() > 1 ? StudyKind::sweep : StudyKind::run;
  return {{.kind = kind,
           .model = workload.model,
           .settings = {{workload.parameter, fmt::format("{}", fmt::join(values, ","))}},
           .options = options,
           .columns = {workload.result},
           .threads = 1},
          files};
}

// The geometric mean, in which a result that is right to the last bit counts as a quarter off.
double mean_error(const std::vector<double>& found, const std::vector<double>& exact) {
  double total = 0;
  for (std::size_t i = 0; i < exact.size(); ++i)
    total += std::log(std::abs(found.at(i) - exact[i]) + 0x1p-54 * std::abs(exact[i]));
  return std::exp(total / static_cast<double>(exact.size()));
}

/// A peer, and as many runs as take it about a fifth of a second.
struct Rival {
  Peer& peer;
  std::vector<double> values;
  double seconds = infinity;
};

double goal_against(const std::string& peer) {
  return peer == "heyoka" ? 2 : peer == "scipy" ? 1000 : 10;
}

// Returns the ratio to heyoka, or 0.
double compare_sweeps(const Workload& workload, const std::vector<std::unique_ptr<Peer>>& peers) {
  const std::vector<double> values = spread(workload, workload.runs);
  std::vector<Rival> rivals;
  for (const auto& peer : peers) {
    const std::vector<double> trial = peer->name == "heyoka" ? values : spread(workload, 4);
    const double each =
        peer->ask(workload.name, workload.until, trial).seconds / static_cast<double>(trial.size());
    const int runs = peer->name == "heyoka"
                         ? workload.runs
                         : static_cast<int>(std::clamp<double>(0.2 / each, 4, workload.runs));
    if (each > 0) rivals.push_back({*peer, spread(workload, runs)});
  }
  const Study study = study_of(workload, values, {.until = workload.until});
  const Study unbatched =
      study_of(workload, spread(workload, 64), {.until = workload.until, .simd = Simd::none});
  std::array seconds{infinity, infinity};
  for (int round = 0; round < 5; ++round) {
    const std::vector<double> ours =
        race({[&] { collect(study, Stream::rows); }, [&] { collect(unbatched, Stream::rows); }}, 1);
    seconds = {std::min(seconds[0], ours[0] / workload.runs), std::min(seconds[1], ours[1] / 64)};
    for (Rival& rival : rivals) {
      const double total = rival.peer.ask(workload.name, workload.until, rival.values).seconds;
      rival.seconds = std::min(rival.seconds, total / static_cast<double>(rival.values.size()));
    }
  }

  const std::vector<double> checked = spread(workload, 256);
  const auto results = [&](unsigned digits) {
    return collect(study_of(workload, checked, {.until = workload.checked_at, .digits = digits}),
                   Stream::rows)[workload.result];
  };
  const std::vector<double> exact = results(20);
  report_ratio(
      fmt::format("{}, error {:.1e}; --simd none", workload.name, mean_error(results(0), exact)),
      seconds[0] * 1e6, seconds[1] * 1e6, "us");
  double against_heyoka = 0;
  for (const Rival& rival : rivals) {
    const double error =
        mean_error(rival.peer.ask(workload.name, workload.checked_at, checked).results, exact);
    report_ratio(fmt::format("  {}, error {:.1e}", rival.peer.name, error), seconds[0] * 1e6,
                 rival.seconds * 1e6, "us", goal_against(rival.peer.name));
    if (rival.peer.name == "heyoka") against_heyoka = rival.seconds / seconds[0];
  }
  return against_heyoka;
}

void compare_trajectories(const Workload& workload, Peer& peer) {
  const std::vector<double> value = spread(workload, 1);
  const Study study = study_of(workload, value, {.until = workload.long_until});
  double ours = infinity;
  double theirs = infinity;
  for (int round = 0; round < 20; ++round) {
    ours = std::min(ours, race({[&] { collect(study, Stream::rows); }}, 1)[0]);
    theirs = std::min(theirs, peer.ask(workload.name, workload.long_until, value).seconds);
  }
  report_ratio(fmt::format("{} to t = {}; {}", workload.name, workload.long_until, peer.name),
               ours * 1e6, theirs * 1e6, "us", peer.name == "heyoka" ? 1 : 0);
}

}  // namespace

void against_peers() {
  const auto peers = start_peers();
  heading("A run in a sweep, against other solvers");
  std::vector<double> logarithms;
  for (const Workload& workload : workloads) {
    if (const double ratio = compare_sweeps(workload, peers); ratio > 0)
      logarithms.push_back(std::log(ratio));
  }
  if (!logarithms.empty()) {
    report_figure("geometric mean against heyoka",
                  std::exp(std::accumulate(logarithms.begin(), logarithms.end(), 0.0) /
                           std::ssize(logarithms)),
                  "x");
  }
  heading("One long trajectory");
  for (const Workload& workload : workloads) {
    for (const auto& peer : peers) {
      if (workload.long_until > 0 && (peer->name == "heyoka" || peer->name == "Odeint"))
        compare_trajectories(workload, *peer);
    }
  }
}

}  // namespace carom::bench
