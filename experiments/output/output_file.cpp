#include "experiments/output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "models/input/error.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = 1U << 16U;

// /dev/stdout and /dev/fd/N may lead to a regular file, but it is the caller's to manage.
bool is_stream(const fs::path& path) {
  const std::string& name = path.native();
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  return name == "-" || name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         (fs::exists(status) && !fs::is_regular_file(status));
}

fs::path resolved(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return whole.empty() ? path : whole;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path)
    : name_(path == "-" ? "standard output" : fmt::format("'{}'", path.string())) {
  if (path == "-") {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (is_stream(path)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    static std::atomic<unsigned> drafts = 0;
    target_ = resolved(path);
    struct stat old {};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    if (replaces ? ::access(target_.c_str(), W_OK) == 0 : errno == ENOENT) {
      do {
        draft_ = target_.parent_path() / fmt::format(".carom-{}-{}.part", ::getpid(), drafts++);
        descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      } while (descriptor_ < 0 && errno == EEXIST);
    }
    if (descriptor_ >= 0 && replaces) ::fchmod(descriptor_, old.st_mode & 0777U);
  }
  if (descriptor_ < 0) {
    refuse("cannot write {}: {}", name_,
           errno == ENOENT ? "its folder does not exist" : std::generic_category().message(errno));
  }
  if ((::fcntl(descriptor_, F_GETFL) & O_APPEND) == 0) start_ = ::lseek(descriptor_, 0, SEEK_CUR);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() < buffer_bytes) {
    buffer_ += bytes;
    return;
  }
  write_through(buffer_);
  buffer_.clear();
  write_through(bytes);
}

void OutputFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool OutputFile::rewrite_start(std::string_view bytes) {
  if (start_ < 0) return false;
  write_through(buffer_);
  buffer_.clear();
  if (::pwrite(descriptor_, bytes.data(), bytes.size(), start_) != std::ssize(bytes)) fail();
  return true;
}

void OutputFile::finish() {
  if (descriptor_ < 0) return;
  write_through(buffer_);
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  if (!draft_.empty() && ::rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

bool OutputFile::is_terminal() const { return ::isatty(descriptor_) == 1; }

void OutputFile::fail() const {
  throw OutputError(errno, std::generic_category(), "cannot write " + name_);
}

OutputFile& OutputFiles::open(const fs::path& path) {
  if (path.empty()) refuse("the name of an output file is empty");
  for (const fs::path& input : inputs_) {
    std::error_code absent;
    if (!is_stream(path) && fs::equivalent(input, path, absent)) {
      refuse("the output '{}' would overwrite the input '{}'", path.string(), input.string());
    }
  }
  if (path == "-" || !is_stream(path)) {
    const fs::path whole = path == "-" ? path : resolved(path);
    if (std::ranges::count(taken_, whole) > 0) {
      refuse("two outputs would go to {}", path == "-" ? "standard output" : path.string());
    }
    taken_.push_back(whole);
  }
  return *files_.emplace_back(std::make_unique<OutputFile>(path));
}

void OutputFiles::discard(const OutputFile& file) {
  std::erase_if(files_, [&](const auto& held) { return held.get() == &file; });
}

void OutputFiles::commit() {
  for (const auto& file : files_) file->finish();
  for (const auto& file : files_) file->commit();
}

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "carom-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw OutputError(errno, std::generic_category(), "cannot make a temporary folder");
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace carom
