// Two threads and two ranks against one, and memory against the number of runs.
#include <cstdlib>
#include <stdexcept>

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "experiments/output/output_file.hpp"

namespace carom::bench {
namespace {

constexpr double goal = 1.8;

#ifdef CAROM_MPIEXEC
void run_on_two_ranks(const std::string& arguments) {
  const std::string line = fmt::format(
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo '{}' --oversubscribe -n 2 '{}' {} "
      ">/dev/null",
      CAROM_MPIEXEC, CAROM_PROGRAM, arguments);
  if (std::system(line.c_str()) != 0) throw std::runtime_error("failed: " + line);
}
#endif

void two_against_one(const std::string& name, const std::string& study, double ranks_goal) {
  std::vector<std::function<void()>> actions{[&] { run_carom(study + " --threads 1"); },
                                             [&] { run_carom(study + " --threads 2"); }};
#ifdef CAROM_MPIEXEC
  actions.emplace_back([&] { run_on_two_ranks(study + " --threads 1"); });
#endif
  const std::vector<double> seconds = race(actions, 3);
  report_ratio(name + ", two threads", 1e3 * seconds[1], 1e3 * seconds[0], "ms", goal);
  if (seconds.size() < 3) return;
  report_ratio(name + ", two ranks", 1e3 * seconds[2], 1e3 * seconds[0], "ms", ranks_goal);
}

void memory(const std::string& name, const std::string& before, const std::string& after) {
  for (const char* runs : {"1e5", "1e7"}) {
    report_figure(fmt::format("{}, {} runs", name, runs),
                  run_carom(before + runs + after).peak_bytes / 1e6, "MB");
  }
}

}  // namespace

void scaling() {
  heading("Peak memory, on two threads");
  const ScratchFolder folder;
  const std::string rows = " --threads 2 -o " + (folder.path() / "rows").string();
  memory("sweep chain, as CSV", "sweep chain e=0.3:1:", rows + ".csv --columns collisions,v4");
  memory("sample chain, as npy", "sample chain 'e=normal(0.5,0.05)' -n ", rows + ".npy");

  heading("Two against one, as whole commands with the start of MPI");
  two_against_one("sweep impact-oscillator",
                  "sweep impact-oscillator w=0.5:1:40000 --until 1000 -o /dev/null", goal);
  two_against_one("sweep chain, as CSV", "sweep chain e=0.3:1:2e7 -o /dev/null", goal);
  // Here it takes about as long to send a row as to compute it.
  two_against_one("sample chain", "sample chain 'e=normal(0.5,0.05)' -n 5e7", 0);
}

}  // namespace carom::bench
