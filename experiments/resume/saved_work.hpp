// The folder in which a command saves its work, for --resume.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "models/model.hpp"

namespace carom {

/// All that the results depend on, each part under the name that a message gives it.
class Identity {
 public:
  /// Starts with carom's version, and that of the columns of its tables.
  Identity();

  void add(std::string name, std::string value);
  void add_text(const std::string& file, std::string_view text);
  /// Says how this differs from `saved`. Empty if it does not.
  [[nodiscard]] std::string difference(const Identity& saved) const;

  std::vector<Setting> parts;
};

/// One live process at a time holds the folder. It is removed if nothing is saved in it.
class SavedWork {
 public:
  /// A study saves into these in turn, so a torn write leaves the one before. The last two are
  /// forced onto the disk, and outlast a crash of the machine.
  static constexpr std::size_t slots = 4;
  static constexpr std::size_t first_durable_slot = 2;

  struct Options {
    bool resume = false;
    bool quiet = false;
    std::function<void(const std::string&)> notes;
  };

  /// `output` is what the user named. Changes no saved work. Throws InputError.
  SavedWork(std::filesystem::path folder, const std::filesystem::path& output, Identity identity,
            Options options);
  SavedWork(const SavedWork&) = delete;
  SavedWork& operator=(const SavedWork&) = delete;
  ~SavedWork();

  static std::filesystem::path folder_beside(const std::filesystem::path& output);

  /// The draft of an output, whose name is the same when the command is given again.
  std::filesystem::path draft_for(const std::filesystem::path& target);
  /// Without --resume, gives up what was saved. Call it once the input is known to be good.
  void begin();
  /// Call it once the outputs are in place.
  void complete() { holds_work_ = false; }

  /// Empty unless the slot holds a whole state.
  [[nodiscard]] std::string read(std::size_t study, std::size_t slot) const;
  /// Throws OutputError.
  void write(std::size_t study, std::size_t slot, std::string_view state);

  /// Whether it goes on with work from before `chain` had a verdict. Its tables keep their columns.
  [[nodiscard]] bool has_first_columns() const;

  [[nodiscard]] const Options& options() const { return options_; }

 private:
  struct Contents {
    Identity identity;
    double seconds = 0;
    std::string state;
  };

  void lock(const std::filesystem::path& output);
  void examine(const std::filesystem::path& output);
  [[nodiscard]] std::vector<std::filesystem::path> states() const;
  [[nodiscard]] std::filesystem::path path_of(std::size_t study, std::size_t slot) const;
  [[nodiscard]] Contents contents_of(const std::filesystem::path& path) const;
  void empty() const;

  std::filesystem::path folder_;
  Identity identity_;
  Options options_;
  int lock_ = -1;  ///< Its file lists the drafts.
  bool holds_work_ = false;
  double earlier_seconds_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace carom
