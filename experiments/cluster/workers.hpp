// The other ranks, as rank 0 sees them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "experiments/cluster/messenger.hpp"
#include "experiments/studies/pipeline.hpp"

namespace carom {

/// The first letter of a worker.
struct Hello {
  /// Of this process, which was given `words`.
  static Hello here(const std::vector<std::string>& words);
  void serialize(Archive& archive) { archive(build, words, place, cores); }

  std::string build;
  std::vector<std::string> words;
  std::string place;  ///< The machine, and the cores that the rank may use.
  unsigned cores = 1;
};

/// What a worker needs to repeat the pipeline of rank 0, less its files.
struct Brief {
  /// For each sink of a table, the format that it encodes.
  using Encodings = std::vector<std::optional<Format>>;

  void serialize(Archive& archive);

  Request request;
  std::vector<std::size_t> wanted;
  Encodings rows;
  std::array<Encodings, record_kinds> records;
};

class Workers {
 public:
  /// Waits for the workers. Throws InputError if they were given another command.
  Workers(Messenger& messenger, const std::vector<std::string>& words);

  /// Gives the workers the input files, so that only rank 0 need be able to read them.
  void share(const Files::Texts& texts);
  /// Starts a study on every worker. Returns the threads of each rank, rank 0 too.
  std::vector<unsigned> begin(const Request& request, const Pipeline& pipeline);
  /// Tells every rank, rank 0 too, that the study is over.
  void end();

  [[nodiscard]] Messenger& messenger() const { return messenger_; }

 private:
  Messenger& messenger_;
  std::vector<unsigned> cores_;
};

/// Throws what a letter of Topic::error reports.
[[noreturn]] void throw_error_of(const Letter& letter);

}  // namespace carom
