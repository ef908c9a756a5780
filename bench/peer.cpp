#include "bench/peer.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/ranges.h>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>

namespace carom::bench {

namespace process = boost::process;

struct Peer::Process {
  process::opstream questions;
  process::ipstream answers;
  process::child child;
};

Peer::Peer(std::string peer_name, const std::vector<std::string>& command)
    : name(std::move(peer_name)), process_(std::make_unique<Process>()) {
  process_->child = process::child(command, (process::std_in < process_->questions),
                                   (process::std_out > process_->answers));
}

Peer::~Peer() = default;

Peer::Answer Peer::ask(const std::string& workload, double until,
                       const std::vector<double>& values) {
  process_->questions << fmt::format("{} {} {}", workload, until, fmt::join(values, " "))
                      << std::endl;
  std::string line;
  if (!std::getline(process_->answers, line))
    throw std::runtime_error(name + " has failed on " + workload);
  std::istringstream words(line);
  Answer answer;
  words >> answer.seconds;
  for (std::string word; words >> word;) answer.results.push_back(std::stod(word));
  return answer;
}

std::vector<std::unique_ptr<Peer>> start_peers() {
  std::vector<std::unique_ptr<Peer>> peers;
  const auto start = [&](const char* name, const std::vector<std::string>& command) {
    peers.push_back(std::make_unique<Peer>(name, command));
  };
#ifdef PEER_HEYOKA
  start("heyoka", {PEER_HEYOKA});
#endif
#ifdef PEER_CVODE
  start("CVODE", {PEER_CVODE});
#endif
  start("Odeint", {PEER_ODEINT});
#ifdef PEER_SCIPY
  start("scipy", {PEER_PYTHON, PEER_SCIPY});
#endif
  return peers;
}

}  // namespace carom::bench
