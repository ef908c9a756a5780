// The Network on MPI. An error in a call ends the job, which is MPI's default.
#include <algorithm>
#include <climits>
#include <list>
#include <stdexcept>
#include <vector>

#include <mpi.h>

#include "experiments/cluster/network.hpp"

namespace carom {
namespace {

class MpiNetwork final : public Network {
 public:
  MpiNetwork() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI allows no threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;
  ~MpiNetwork() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] bool busy() const override { return !outgoing_.empty() || !incoming_.empty(); }
  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

  void send(Letter letter) override {
    if (letter.bytes.size() > INT_MAX) throw std::length_error("over 2 GiB to send to a rank");
    Transfer& transfer = outgoing_.emplace_back(Transfer{std::move(letter)});
    std::string& bytes = transfer.letter.bytes;
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, transfer.letter.rank,
              static_cast<int>(transfer.letter.topic), MPI_COMM_WORLD, &transfer.request);
  }

  std::optional<Letter> poll() override {
    // A probe that finds nothing may itself bring a letter in.
    while (accept() || accept()) continue;
    outgoing_.remove_if([](Transfer& transfer) { return transfer.is_done(); });
    std::vector<int> behind;  // A short letter must not overtake a long one from the same rank.
    for (auto transfer = incoming_.begin(); transfer != incoming_.end(); ++transfer) {
      if (std::ranges::count(behind, transfer->letter.rank) > 0) continue;
      if (transfer->is_done()) {
        Letter letter = std::move(transfer->letter);
        incoming_.erase(transfer);
        return letter;
      }
      behind.push_back(transfer->letter.rank);
    }
    return std::nullopt;
  }

 private:
  struct Transfer {
    bool is_done() {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    }

    Letter letter;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool accept() {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
    if (found == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer =
        incoming_.emplace_back(Transfer{{status.MPI_SOURCE, static_cast<Topic>(status.MPI_TAG),
                                         std::string(static_cast<std::size_t>(size), '\0')}});
    MPI_Imrecv(transfer.letter.bytes.data(), size, MPI_BYTE, &message, &transfer.request);
    return true;
  }

  int rank_ = 0;
  int size_ = 1;
  std::list<Transfer> outgoing_, incoming_;
};

}  // namespace
}  // namespace carom

carom::Network* carom_join_network() { return new carom::MpiNetwork; }
