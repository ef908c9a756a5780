#include "experiments/cluster/launcher.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace carom {
namespace {

std::optional<int> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return std::nullopt;
  const std::string_view text = value;
  int number = 0;
  const bool read = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  return read ? std::optional(number) : std::nullopt;
}

std::optional<Launch> launch_in(const char* rank_variable, const char* ranks_variable) {
  const std::optional<int> rank = number_in(rank_variable);
  const std::optional<int> ranks = number_in(ranks_variable);
  if (!rank || !ranks) return std::nullopt;
  return Launch{*rank, *ranks};
}

// The shell of `srun --pty` looks like rank 0, but has no others. The tasks that it starts with
// srun inherit its variables, though not its terminal.
bool in_slurm_shell() {
  if (!number_in("SLURM_PTY_PORT") || number_in("SLURM_PROCID") != 0) return false;
  const int terminal = ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal >= 0) ::close(terminal);
  return terminal >= 0;
}

}  // namespace

std::optional<Launch> find_launch() {
  if (number_in("CAROM_ALONE").value_or(0) != 0) return std::nullopt;
  // mpirun goes first: inside a Slurm job, it starts its daemons with srun.
  if (auto launch = launch_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) return launch;
  if (in_slurm_shell()) return std::nullopt;
  if (auto launch = launch_in("PMI_RANK", "PMI_SIZE")) return launch;
  // A batch script has SLURM_PROCID and SLURM_NTASKS too, but is no step of srun.
  std::optional<Launch> launch = launch_in("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  if (launch) launch->serves_mpi = number_in("PMIX_RANK").has_value();
  return launch;
}

std::unique_ptr<Network> join_network() {
#ifdef CAROM_MPI_MODULE
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* place : {".", CAROM_INSTALLED_MODULES}) {
    const std::filesystem::path path = folder / place / CAROM_MPI_MODULE;
    if (!std::filesystem::exists(path)) continue;
    // The plugins of Open MPI look for its symbols among the global ones. It is never unloaded.
    void* module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* join = module != nullptr ? ::dlsym(module, "carom_join_network") : nullptr;
    if (join == nullptr) throw std::runtime_error(std::string("cannot load MPI: ") + ::dlerror());
    return std::unique_ptr<Network>(reinterpret_cast<decltype(&carom_join_network)>(join)());
  }
#endif
  return nullptr;
}

}  // namespace carom
