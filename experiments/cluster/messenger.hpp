#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "experiments/cluster/network.hpp"

namespace carom {

/// Carries letters between rank 0 and the others, for any thread. MPI's own waits spin on a core,
/// so a thread here polls and sleeps. A rank that falls silent becomes a letter of Topic::error.
class Messenger {
 public:
  explicit Messenger(std::unique_ptr<Network> network);
  Messenger(const Messenger&) = delete;
  Messenger& operator=(const Messenger&) = delete;
  /// Says goodbye, and waits for that of the other ends.
  ~Messenger();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// A letter to this rank itself wakes whoever waits to receive.
  void send(Letter letter);
  std::optional<Letter> receive(std::chrono::milliseconds patience);

 private:
  using Clock = std::chrono::steady_clock;

  struct Peer {
    bool listening = false;  ///< It has not been told goodbye.
    bool speaking = false;   ///< It has not said goodbye.
    int silent_pulses = 0;
  };

  void carry();
  bool exchange();
  void pulse();
  void arrive(Letter letter);

  std::unique_ptr<Network> network_;
  int rank_, size_;
  std::vector<Peer> peers_;
  bool broken_ = false;

  std::mutex mutex_;
  std::condition_variable posted_, arrived_;
  std::deque<Letter> outbox_, inbox_;
  bool closing_ = false;
  std::thread carrier_;
};

}  // namespace carom
