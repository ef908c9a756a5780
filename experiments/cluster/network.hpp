// What carom needs of MPI. A module provides it, so that only a launched process loads libmpi.
#pragma once

#include <optional>
#include <string>

namespace carom {

/// What a letter is about. Rank 0 leads, and the others work for it.
enum class Topic {
  // To a worker
  input,  ///< The name and the text of a file.
  study,  ///< A Brief.
  chunk,  ///< The first run and the count.
  go_on,  ///< The records of this chunk have been written.
  end,    ///< The study is over.
  // To rank 0
  hello,
  records,  ///< Long records of a chunk, which waits for go_on.
  rows,     ///< A finished chunk.
  remark,
  stop,  ///< The worker got a signal.
  // Either way
  error,
  pulse,
  goodbye,  ///< The last letter.
};

struct Letter {
  int rank = 0;  ///< The other end.
  Topic topic = Topic::pulse;
  std::string bytes{};
};

/// Letters between two ranks keep their order. No call waits, and one thread calls at a time.
class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  virtual void send(Letter letter) = 0;
  /// Moves letters along, and returns one that has arrived.
  virtual std::optional<Letter> poll() = 0;
  /// Whether a letter is under way.
  [[nodiscard]] virtual bool busy() const = 0;
  /// Ends every rank.
  virtual void abort(int status) = 0;
};

}  // namespace carom

/// The module's one function. The caller owns the result.
extern "C" carom::Network* carom_join_network();
