// Whether mpirun or srun started this process.
#pragma once

#include <memory>
#include <optional>

#include "experiments/cluster/network.hpp"

namespace carom {

struct Launch {
  int rank = 0;
  int ranks = 1;
  bool serves_mpi = true;  ///< srun does so only with one of its MPI plugins.
};

/// Reads the environment, and no more.
std::optional<Launch> find_launch();

/// Loads the MPI module and starts MPI. Null where carom was built without it.
std::unique_ptr<Network> join_network();

}  // namespace carom
