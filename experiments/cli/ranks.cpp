#include "experiments/cli/ranks.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "experiments/cli/console.hpp"
#include "experiments/cluster/launcher.hpp"
#include "experiments/cluster/worker.hpp"

namespace carom::cli {

void Ranks::join(const std::vector<std::string>& words) {
  constexpr std::array<std::string_view, 5> shared{"sweep", "sample", "solve", "script", "replay"};
  const std::optional<Launch> launch = find_launch();
  if (!launch || launch->ranks <= 1) return;
  leads_ = launch->rank == 0;
  if (words.empty() || std::ranges::count(shared, words.front()) == 0) return;

  std::unique_ptr<Network> network = launch->serves_mpi ? join_network() : nullptr;
  if (!network || network->size() == 1) {
    const char* cause = launch->serves_mpi && !network
                            ? "this carom was built without MPI"
                            : "MPI does not join the ranks (srun needs --mpi=pmix)";
    if (leads_) complain(fmt::format("{}, so rank 0 of {} works alone", cause, launch->ranks));
    return;
  }
#ifdef __GLIBC__
  // Otherwise each long letter gets fresh pages from the kernel.
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  messenger_.emplace(std::move(network));
  leads_ = messenger_->rank() == 0;
  if (leads_) {
    workers_.emplace(*messenger_, words);
  } else {
    const Console signals(false);
    serve(*messenger_, words, Console::progress().control.stop);
  }
}

}  // namespace carom::cli
