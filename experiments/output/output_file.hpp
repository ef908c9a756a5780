#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace carom {

/// A write that failed, such as on a full disk.
class OutputError : public std::system_error {
 public:
  using std::system_error::system_error;
};

/// A file that takes the place of the old one only once it is whole. A device, a pipe and "-"
/// (standard output) are written directly.
class OutputFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // These throw OutputError.
  void write(std::string_view bytes);
  /// Writes over the first bytes. Returns false for a stream, which cannot go back.
  bool rewrite_start(std::string_view bytes);
  void finish();
  void commit();

  [[nodiscard]] bool is_terminal() const;
  /// Where the bytes are between finish() and commit().
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  void write_through(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::string buffer_;
  int descriptor_ = -1;
  std::int64_t start_ = -1;
};

/// The outputs of one command. None may be an input or another output, and none takes its place
/// until all are whole.
class OutputFiles {
 public:
  explicit OutputFiles(std::vector<std::filesystem::path> inputs) : inputs_(std::move(inputs)) {}

  /// Throws InputError.
  OutputFile& open(const std::filesystem::path& path);
  /// Gives up a file, and leaves the old one as it is.
  void discard(const OutputFile& file);
  void commit();

 private:
  std::vector<std::filesystem::path> inputs_;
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
