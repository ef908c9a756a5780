#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "experiments/output/archive.hpp"
#include "experiments/output/digest.hpp"

namespace carom {

/// A write that failed, such as on a full disk.
class OutputError : public std::system_error {
 public:
  using std::system_error::system_error;
};

/// Whether the path is a device, a pipe or "-", and so has no draft.
bool is_stream(const std::filesystem::path& path);

/// The absolute path, with its links followed.
std::filesystem::path resolved(std::filesystem::path path);

/// Throws InputError, with the cause in errno.
[[noreturn]] void refuse_output(const std::filesystem::path& path);

/// Names the draft of a target. Such a draft outlasts the process, and is the namer's to remove.
using LastingDrafts = std::function<std::filesystem::path(const std::filesystem::path& target)>;

/// A file that takes the place of the old one only once it is whole. A device, a pipe and "-"
/// (standard output) are written directly.
class OutputFile {
 public:
  /// How far a lasting draft had come.
  struct Mark {
    void serialize(Archive& archive) { archive(size, digest, head); }

    std::uint64_t size = 0;
    std::string digest;
    std::string head;  ///< What rewrite_start() may since have written over.
  };

  /// The bytes of a mark.
  struct Found {
    std::filesystem::path path;
    Digest digest;
  };

  /// Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path, const LastingDrafts& lasting = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // These throw OutputError.
  void write(std::string_view bytes);
  /// Writes over the bytes of the first write(). Returns false for a stream, which cannot go back.
  bool rewrite_start(std::string_view bytes);
  void finish();
  void commit();

  // For a lasting draft.
  /// Hands all bytes to the system and, if `durable`, waits for the disk.
  Mark mark(bool durable);
  /// Looks in the draft, and in the target, where an interrupted command has put its rows.
  [[nodiscard]] std::optional<Found> find(const Mark& mark) const;
  /// Continues from the mark, in place of what has been written.
  void go_on(const Mark& mark, Found found);

  [[nodiscard]] bool is_terminal() const;
  /// Where the bytes are between finish() and commit().
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  void flush();
  void write_through(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::string buffer_;
  int descriptor_ = -1;
  std::int64_t start_ = -1;

  std::optional<Digest> digest_;  ///< Only a lasting draft has one.
  std::uint64_t size_ = 0;
  std::string head_;
};

/// The outputs of one command. None may be an input or another output, and none takes its place
/// until all are whole.
class OutputFiles {
 public:
  explicit OutputFiles(std::vector<std::filesystem::path> inputs, LastingDrafts lasting = {})
      : inputs_(std::move(inputs)), lasting_(std::move(lasting)) {}

  /// Throws InputError.
  OutputFile& open(const std::filesystem::path& path);
  /// Gives up a file, and leaves the old one as it is.
  void discard(const OutputFile& file);
  void commit();

 private:
  std::vector<std::filesystem::path> inputs_;
  LastingDrafts lasting_;
  std::vector<std::filesystem::path> taken_;
  std::vector<std::unique_ptr<OutputFile>> files_;
};

/// A new folder for files that are not kept.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace carom
