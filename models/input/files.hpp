#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace carom {

/// The one way in for input files. It knows what was read, so that no output overwrites an input
/// and a manifest can hold every input.
class Files {
 public:
  using Texts = std::map<std::string, std::string>;
  static constexpr std::size_t default_limit = std::size_t{1} << 30U;

  /// Reads from the disk, names being relative to `folder`.
  explicit Files(std::filesystem::path folder = {}, bool keep_texts = false)
      : folder_(std::move(folder)), keep_texts_(keep_texts) {}

  /// Reads from `texts` alone, which must outlive it.
  explicit Files(const Texts* texts, bool keep_texts = false)
      : keep_texts_(keep_texts), stored_(texts) {}

  /// Gives the text of a file, so that it is not looked for on the disk.
  void add(const std::string& name, std::string text) { texts_[name] = std::move(text); }

  /// The text of a file, without a byte-order mark. Throws InputError.
  std::string read(const std::string& name, std::size_t limit = default_limit);

  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }
  [[nodiscard]] const Texts& texts() const { return texts_; }
  void forget_texts() { texts_.clear(); }

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> paths_;
  Texts texts_;
  bool keep_texts_ = false;
  const Texts* stored_ = nullptr;
};

}  // namespace carom
