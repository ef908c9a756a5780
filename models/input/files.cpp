#include "models/input/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "models/input/error.hpp"

namespace carom {

std::string Files::read(const std::string& name, std::size_t limit) {
  const Texts& known = stored_ != nullptr ? *stored_ : texts_;
  if (const auto kept = known.find(name); kept != known.end()) {
    if (keep_texts_) texts_.insert(*kept);
    return kept->second;
  }
  if (stored_ != nullptr) refuse("the manifest does not hold the input '{}'", excerpt(name));

  const std::filesystem::path path = folder_ / name;
  const auto fail = [&](std::string_view cause) {
    refuse("cannot read '{}': {}", path.string(), cause);
  };
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) fail(std::generic_category().message(errno));

  std::error_code unknown;  // A pipe has no size.
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  const std::string too_large = fmt::format("it is larger than the limit of {} MiB", limit >> 20U);
  if (!unknown && size > limit) fail(too_large);
  std::string text;
  if (!unknown) text.reserve(size);
  std::array<char, 65536> block{};
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    if (std::string_view(block.data(), got).find('\0') != std::string_view::npos) {
      fail("it is not UTF-8 text (a workbook, or UTF-16?); save it as UTF-8");
    }
    text.append(block.data(), got);
    if (text.size() > limit) fail(too_large);
  }
  if (std::ferror(file.get()) != 0) fail(std::generic_category().message(errno));

  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  paths_.push_back(path);
  if (keep_texts_) texts_[name] = text;
  return text;
}

}  // namespace carom
