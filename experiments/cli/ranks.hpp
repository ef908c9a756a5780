// The program under mpirun or srun.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiments/cluster/workers.hpp"

namespace carom::cli {

/// Rank 0 runs the command as a lone process would. The others help it, or do nothing.
class Ranks {
 public:
  /// On a rank that helps, returns once the command is over. Throws InputError.
  void join(const std::vector<std::string>& words);

  /// Whether this process is to run the command.
  [[nodiscard]] bool leads() const { return leads_; }
  /// Null where there are no other ranks.
  [[nodiscard]] Workers* workers() { return workers_ ? &*workers_ : nullptr; }

 private:
  bool leads_ = true;
  std::optional<Messenger> messenger_;
  std::optional<Workers> workers_;
};

}  // namespace carom::cli
