#include "experiments/cluster/messenger.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr auto shortest_sleep = 50us;
constexpr auto longest_sleep = 4ms;
// Silence is counted in pulses and not by the clock, since a whole job may be suspended.
constexpr auto pulse_period = 2s;
constexpr int most_silent_pulses = 30;

}  // namespace

Messenger::Messenger(std::unique_ptr<Network> network)
    : network_(std::move(network)),
      rank_(network_->rank()),
      size_(network_->size()),
      peers_(rank_ == 0 ? size_ : 1, Peer{true, true}) {
  if (rank_ == 0) peers_.front() = {};
  carrier_ = std::thread([this] {
    try {
      carry();
    } catch (const std::exception& error) {
      static_cast<void>(std::fprintf(stderr, "carom: rank %d: %s\n", rank_, error.what()));
      network_->abort(1);
    }
  });
}

Messenger::~Messenger() {
  {
    const std::lock_guard lock(mutex_);
    for (int rank = 0; rank < std::ssize(peers_); ++rank) outbox_.push_back({rank, Topic::goodbye});
    closing_ = true;
  }
  posted_.notify_one();
  carrier_.join();
  if (broken_) network_->abort(1);  // To finalise would wait for the lost rank.
}

void Messenger::send(Letter letter) {
  if (letter.rank == rank_) return arrive(std::move(letter));
  {
    const std::lock_guard lock(mutex_);
    outbox_.push_back(std::move(letter));
  }
  posted_.notify_one();
}

void Messenger::arrive(Letter letter) {
  {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(std::move(letter));
  }
  arrived_.notify_one();
}

std::optional<Letter> Messenger::receive(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (!arrived_.wait_for(lock, patience, [&] { return !inbox_.empty(); })) return std::nullopt;
  Letter letter = std::move(inbox_.front());
  inbox_.pop_front();
  return letter;
}

void Messenger::carry() {
  Clock::time_point last_letter = Clock::now();
  Clock::time_point next_pulse = last_letter + pulse_period;
  const auto open = [](const Peer& peer) { return peer.listening || peer.speaking; };
  while (true) {
    const bool moved = exchange();
    const Clock::time_point now = Clock::now();
    if (moved) last_letter = now;
    if (now >= next_pulse) {
      pulse();
      next_pulse = now + pulse_period;
    }
    std::unique_lock lock(mutex_);
    if (closing_ && (broken_ || (std::ranges::none_of(peers_, open) && !network_->busy()))) return;
    // The longer it has been quiet, the longer it is likely to stay so. But a long letter moves
    // only while both ends poll.
    const Clock::duration quiet = now - last_letter;
    const Clock::duration sleep = network_->busy() ? quiet / 16 : quiet / 2 + 4 * shortest_sleep;
    posted_.wait_for(lock, std::clamp<Clock::duration>(sleep, shortest_sleep, longest_sleep),
                     [&] { return !outbox_.empty(); });
  }
}

bool Messenger::exchange() {
  std::deque<Letter> letters;
  {
    const std::lock_guard lock(mutex_);
    letters.swap(outbox_);
  }
  bool moved = !letters.empty();
  for (Letter& letter : letters) {
    Peer& peer = peers_.at(letter.rank);
    if (!peer.listening) continue;
    peer.listening = letter.topic != Topic::goodbye;
    network_->send(std::move(letter));
  }
  while (std::optional<Letter> letter = network_->poll()) {
    Peer& peer = peers_.at(letter->rank);
    peer.silent_pulses = 0;
    if (letter->topic == Topic::pulse) continue;
    if (letter->topic == Topic::goodbye) peer.speaking = false;
    arrive(std::move(*letter));
    moved = true;
  }
  return moved;
}

void Messenger::pulse() {
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    Peer& peer = peers_[rank];
    if (peer.listening) network_->send({rank, Topic::pulse});
    if (!peer.speaking || ++peer.silent_pulses <= most_silent_pulses) continue;
    peer = {};
    broken_ = true;
    arrive({rank, Topic::error,
            fmt::format("no answer for {} s", (most_silent_pulses * pulse_period).count())});
  }
}

}  // namespace carom
