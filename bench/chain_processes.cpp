// Time and memory of whole commands.
#include <random>

#include <fmt/os.h>

#include "bench/harness.hpp"
#include "experiments/output/output_file.hpp"

namespace carom::bench {
namespace {

std::string write_gas(const ScratchFolder& folder, std::size_t n, bool unequal) {
  std::string path = folder.path() / fmt::format("gas-{}.csv", n);
  auto file = fmt::output_file(path);
  std::mt19937_64 random(n);
  file.print("x,v,mass\n");
  double x = 0;
  for (std::size_t i = 0; i < n; ++i) {
    x += 1 + std::exponential_distribution()(random);
    const double v = std::normal_distribution()(random);
    file.print("{},{},{}\n", x, v, unequal ? std::uniform_real_distribution(0.5, 2.0)(random) : 1);
  }
  return path;
}

void long_chains() {
  const ScratchFolder folder;
  heading("Elastic spheres of unequal mass, 3e6 collisions, less the time to load");
  double small_process = 0;
  for (const std::size_t n : {1'000, 10'000, 100'000, 1'000'000}) {
    const std::string run =
        fmt::format("run chain spheres={} e=1 left=1 right=1 --columns t --max-events ",
                    write_gas(folder, n, true));
    const ProcessCost loading = run_carom(run + "0");
    const ProcessCost whole = run_carom(run + "3e6");
    report_figure(fmt::format("{} spheres, a collision", n),
                  (whole.seconds - loading.seconds) / 3e-3, "ns");
    if (n == 1'000) small_process = whole.peak_bytes;
    if (n != 1'000'000) continue;
    report_figure("memory, a sphere", (whole.peak_bytes - small_process) / 1e6, "bytes", 200);
    report_figure("loading the file", loading.seconds, "s");
  }
  heading("Random velocities at e = 0.5, through every collapse");
  for (const std::size_t n : {200, 2000}) {
    const ProcessCost cost =
        run_carom(fmt::format("run chain spheres={} e=0.5", write_gas(folder, n, false)));
    report_figure(fmt::format("{} spheres", n), cost.seconds, "s", n == 200 ? 10 : 0);
  }
}

}  // namespace

void chain_processes() {
  heading("Whole commands, on all cores");
  report_figure("run chain", 1e3 * race({[] { run_carom("run chain"); }}, 20)[0], "ms", 10);
  report_figure("sweep chain e=0:1:1000000, as CSV",
                run_carom("sweep chain e=0:1:1000000 -o /dev/null").seconds, "s", 3);
  report_figure("the edges of 3 and 4 spheres",
                run_carom("solve chain n=3,4 e=0.01:1 --edge 'collisions == inf'").seconds, "s", 1);
  report_figure("Galperin's 31415926 collisions",
                run_carom("run chain 'mass=[1,100^7]' 'velocity=[0,-1]' left=1 e=1").seconds, "s");
  const ProcessCost sample = run_carom("sample chain 'e=normal(0.5,0.05)' -n 1e8");
  report_figure("sample of 1e8 runs", sample.seconds, "s");
  report_figure("its memory", sample.peak_bytes / 1e6, "MB", 100);
  long_chains();
}

}  // namespace carom::bench
