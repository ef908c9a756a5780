#include "experiments/output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "models/input/error.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = 1U << 16U;

std::string name_of(const fs::path& path) {
  return path == "-" ? "standard output" : fmt::format("'{}'", path.string());
}

/// Passes on the bytes of a file from `from` up to `to`. Returns whether it has them all.
bool read_part(const fs::path& path, std::uint64_t from, std::uint64_t to,
               const std::function<void(std::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(from));
  for (std::string block; file && from < to; from += block.size()) {
    block.resize(std::min<std::uint64_t>(to - from, 16 * buffer_bytes));
    if (file.read(block.data(), std::ssize(block))) take(block);
  }
  return file.good();
}

}  // namespace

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

void refuse_output(const fs::path& path) {
  const int error = errno;
  refuse("cannot write {}: {}", name_of(path),
         error == ENOENT ? "its folder does not exist" : std::generic_category().message(error));
}

OutputFile::OutputFile(const fs::path& path, const LastingDrafts& lasting) : name_(name_of(path)) {
  if (path == "-") {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (is_stream(path)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    static std::atomic<unsigned> drafts = 0;
    target_ = resolved(path);
    struct stat old {};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    const bool writable = replaces ? ::access(target_.c_str(), W_OK) == 0 : errno == ENOENT;
    if (writable && lasting) {
      // It may hold saved rows, so it is cut to size only at the end.
      draft_ = lasting(target_);
      digest_.emplace();
      descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    } else if (writable) {
      do {
        draft_ = target_.parent_path() / fmt::format(".carom-{}-{}.part", ::getpid(), drafts++);
        descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      } while (descriptor_ < 0 && errno == EEXIST);
    }
    if (descriptor_ >= 0 && replaces) ::fchmod(descriptor_, old.st_mode & 0777U);
  }
  if (descriptor_ < 0) refuse_output(path);
  if ((::fcntl(descriptor_, F_GETFL) & O_APPEND) == 0) start_ = ::lseek(descriptor_, 0, SEEK_CUR);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty() && !digest_) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (digest_ && head_.empty()) head_ = bytes;
  if (buffer_.size() + bytes.size() < buffer_bytes) {
    buffer_ += bytes;
    return;
  }
  flush();
  write_through(bytes);
}

void OutputFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void OutputFile::write_through(std::string_view bytes) {
  if (digest_) digest_->add(bytes);
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool OutputFile::rewrite_start(std::string_view bytes) {
  if (start_ < 0) return false;
  flush();
  if (::pwrite(descriptor_, bytes.data(), bytes.size(), start_) != std::ssize(bytes)) fail();
  return true;
}

void OutputFile::finish() {
  if (descriptor_ < 0) return;
  flush();
  if (digest_ && ::lseek(descriptor_, 0, SEEK_END) > static_cast<off_t>(size_) &&
      ::ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) {
    fail();
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  if (!draft_.empty() && ::rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

OutputFile::Mark OutputFile::mark(bool durable) {
  flush();
  if (durable && ::fdatasync(descriptor_) != 0) fail();
  return {size_, digest_.value().text(), head_};
}

std::optional<OutputFile::Found> OutputFile::find(const Mark& mark) const {
  for (const fs::path& path : {draft_, target_}) {
    Digest digest(mark.head);
    const auto add = [&](std::string_view bytes) { digest.add(bytes); };
    if (read_part(path, mark.head.size(), mark.size, add) && digest.text() == mark.digest) {
      return Found{path, std::move(digest)};
    }
  }
  return std::nullopt;
}

void OutputFile::go_on(const Mark& mark, Found found) {
  buffer_.clear();
  if (::lseek(descriptor_, 0, SEEK_SET) < 0) fail();
  write_through(mark.head);
  const auto copy = [&](std::string_view bytes) { write_through(bytes); };
  if (found.path != draft_ && !read_part(found.path, mark.head.size(), mark.size, copy)) fail();
  if (::lseek(descriptor_, static_cast<off_t>(mark.size), SEEK_SET) < 0) fail();
  size_ = mark.size;
  head_ = mark.head;
  digest_ = std::move(found.digest);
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
  return *files_.emplace_back(std::make_unique<OutputFile>(path, lasting_));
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
