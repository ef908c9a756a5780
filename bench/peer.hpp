#pragma once

#include <memory>
#include <string>
#include <vector>

namespace carom::bench {

/// Another solver, running as bench/peers/serve.hpp says.
class Peer {
 public:
  struct Answer {
    double seconds = 0;  ///< 0 if it does not have the workload.
    std::vector<double> results{};
  };

  Peer(std::string peer_name, const std::vector<std::string>& command);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  /// Throws if the peer has failed.
  Answer ask(const std::string& workload, double until, const std::vector<double>& values);

  const std::string name;

 private:
  struct Process;
  std::unique_ptr<Process> process_;
};

/// Those that were found when the build was configured.
std::vector<std::unique_ptr<Peer>> start_peers();

}  // namespace carom::bench
