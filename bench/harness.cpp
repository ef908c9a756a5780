#include "bench/harness.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <stdexcept>

#include <fmt/format.h>

#include "experiments/output/output_file.hpp"
#include "models/input/files.hpp"

namespace carom::bench {
namespace {

double seconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

std::vector<double> race(const std::vector<std::function<void()>>& actions, int rounds) {
  std::vector<double> best(actions.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < actions.size(); ++i)
      best[i] = std::min(best[i], seconds_of(actions[i]));
  }
  return best;
}

ProcessCost run_carom(const std::string& arguments) {
  const ScratchFolder folder;
  const std::string output = folder.path() / "output";
  wordexp_t words{};
  if (::wordexp(("carom " + arguments).c_str(), &words, WRDE_NOCMD) != 0) {
    throw std::runtime_error("cannot split: " + arguments);
  }
  int status = 0;
  rusage usage{};
  const double seconds = seconds_of([&] {
    // A child of fork starts with this process's present memory as its peak; of vfork, with its
    // peak.
    const pid_t child = ::fork();
    if (child == 0) {
      ::dup2(::open(output.c_str(), O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
      ::execv(CAROM_PROGRAM, words.we_wordv);
      ::_exit(127);
    }
    ::wait4(child, &status, 0, &usage);
  });
  ::wordfree(&words);
  if (status != 0) throw std::runtime_error("failed: carom " + arguments);
  return {seconds, 1024 * static_cast<double>(usage.ru_maxrss), Files().read(output)};
}

void heading(const std::string& text) { fmt::print("\n{}\n", text); }

void report_ratio(const std::string& name, double ours, double baseline, const char* unit,
                  double goal) {
  const double ratio = baseline / ours;
  fmt::print(
      "  {:46} {:9.1f} against {:9.1f} {:3} {:6.2f}x{}\n", name, ours, baseline, unit, ratio,
      goal > 0 ? fmt::format("  goal {:.4g}x: {}", goal, ratio >= goal ? "met" : "MISSED") : "");
  static_cast<void>(std::fflush(stdout));
}

void report_figure(const std::string& name, double value, const char* unit, double limit) {
  fmt::print(
      "  {:46} {:9.2f} {}{}\n", name, value, unit,
      limit > 0 ? fmt::format("  limit {}: {}", limit, value < limit ? "met" : "MISSED") : "");
  static_cast<void>(std::fflush(stdout));
}

}  // namespace carom::bench
