#include "experiments/resume/saved_work.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <thread>

#include "experiments/output/archive.hpp"
#include "experiments/output/digest.hpp"
#include "experiments/output/output_file.hpp"
#include "experiments/version.hpp"
#include "models/input/error.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A state is this line, the size and the digest of the rest, and the rest.
constexpr std::string_view any_format = "carom saved work, format ";
constexpr std::string_view this_format = "carom saved work, format 1\n";
constexpr std::size_t digest_bytes = 32;

constexpr std::string_view text_prefix = "the text of ";
constexpr double most_seconds_given_up = 600;

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

constexpr std::string_view columns_part = "the version of the columns";

bool lacks_columns_part(const Identity& identity) {
  return std::ranges::count(identity.parts, columns_part, &Setting::name) == 0;
}

}  // namespace

Identity::Identity() {
  add("carom's version", std::string(version));
  add(std::string(columns_part), "2");
}

void Identity::add(std::string name, std::string value) {
  parts.push_back({std::move(name), std::move(value)});
}

void Identity::add_text(const std::string& file, std::string_view text) {
  std::string name = fmt::format("{}'{}'", text_prefix, file);
  if (std::ranges::count(parts, name, &Setting::name) == 0)
    add(std::move(name), Digest(text).text());
}

std::string Identity::difference(const Identity& saved) const {
  const auto value_in = [](const Identity& identity, const std::string& name) {
    const auto part = std::ranges::find(identity.parts, name, &Setting::name);
    return part == identity.parts.end() ? std::nullopt : std::optional(part->value);
  };
  const auto shown = [](const std::optional<std::string>& value) {
    return value ? fmt::format("'{}'", excerpt(*value)) : "not given";
  };
  for (const Identity* side : {this, &saved}) {
    for (const Setting& part : side->parts) {
      const auto before = value_in(saved, part.name);
      const auto now = value_in(*this, part.name);
      if (before == now) continue;
      if (part.name.starts_with(text_prefix)) return part.name + " has changed";
      return fmt::format("{} was {} and is now {}", part.name, shown(before), shown(now));
    }
  }
  return std::ranges::equal(parts, saved.parts, {}, &Setting::name, &Setting::name)
             ? ""
             : "the order of the settings has changed";
}

SavedWork::SavedWork(fs::path folder, const fs::path& output, Identity identity, Options options)
    : folder_(std::move(folder)), identity_(std::move(identity)), options_(std::move(options)) {
  lock(output);
  try {
    examine(output);
  } catch (...) {
    ::close(lock_);
    throw;
  }
}

SavedWork::~SavedWork() {
  if (!holds_work_) empty();
  ::close(lock_);  // On NFS, a removed file stays in its folder for as long as it is open.
  if (!holds_work_) ::rmdir(folder_.c_str());
}

fs::path SavedWork::folder_beside(const fs::path& output) {
  const fs::path target = resolved(output);
  return target.parent_path() / fmt::format(".{:.200}.resume", target.filename().string());
}

void SavedWork::lock(const fs::path& output) {
  // The ranks of a launcher that was killed take a moment to follow it.
  for (const auto limit = start_ + 3s;; std::this_thread::sleep_for(20ms)) {
    const bool exists = ::mkdir(folder_.c_str(), 0777) == 0 || errno == EEXIST;
    constexpr int flags = O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    lock_ = exists ? ::open((folder_ / "drafts").c_str(), flags, 0666) : -1;
    if (lock_ >= 0) {
      // Some cluster file systems have no locks. And the last holder may just have removed it.
      const bool taken = ::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
      struct stat file {};
      if (!taken && ::fstat(lock_, &file) == 0 && file.st_nlink > 0) return;
      ::close(lock_);
    } else if (!exists || errno != ENOENT) {
      refuse_output(output);
    }
    if (std::chrono::steady_clock::now() > limit) {
      refuse("another carom is writing '{}'", output.string());
    }
  }
}

void SavedWork::examine(const fs::path& output) {
  for (const fs::path& path : states()) {
    const Contents saved = contents_of(path);
    if (saved.state.empty()) continue;
    if (options_.resume && lacks_columns_part(saved.identity))
      std::erase_if(identity_.parts, [](const Setting& part) { return part.name == columns_part; });
    const std::string difference = identity_.difference(saved.identity);
    if (options_.resume && !difference.empty()) {
      refuse("cannot resume '{}': {}; to start afresh, remove {}", output.string(), difference,
             folder_.string());
    }
    holds_work_ = true;
    earlier_seconds_ = std::max(earlier_seconds_, saved.seconds);
  }
  if (!options_.resume && earlier_seconds_ > most_seconds_given_up) {
    refuse("{:.0f} minutes of work on '{}' are saved: give --resume, or remove {} to start afresh",
           earlier_seconds_ / 60, output.string(), folder_.string());
  }
  if (options_.resume && !holds_work_ && !states().empty()) {
    options_.notes("the saved work is damaged; starting afresh");
  }
}

fs::path SavedWork::draft_for(const fs::path& target) {
  // Relative names let the results move to another folder between two tries.
  const fs::path place = resolved(folder_);
  const std::string key =
      pack(place.filename().string(), target.lexically_relative(place).string());
  fs::path draft = target.parent_path() / fmt::format(".carom-{:.16}.part", Digest(key).text());
  write_all(lock_, draft.lexically_relative(place).string() + '\0');
  return draft;
}

bool SavedWork::has_first_columns() const { return lacks_columns_part(identity_); }

void SavedWork::begin() {
  if (options_.resume || !holds_work_) return;
  options_.notes(fmt::format(
      "starting afresh without --resume, and giving up {:.1f} s of saved work", earlier_seconds_));
  for (const fs::path& path : states()) fs::remove(path);
  holds_work_ = false;
  earlier_seconds_ = 0;
}

std::vector<fs::path> SavedWork::states() const {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().extension() == ".state") paths.push_back(entry.path());
  }
  return paths;
}

fs::path SavedWork::path_of(std::size_t study, std::size_t slot) const {
  return folder_ / fmt::format("{}-{}.state", study, slot);
}

SavedWork::Contents SavedWork::contents_of(const fs::path& path) const {
  const std::string bytes =
      (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
  const std::size_t start = this_format.size() + sizeof(std::size_t) + digest_bytes;
  Contents contents;
  if (bytes.size() < start || !bytes.starts_with(any_format)) return contents;
  if (!bytes.starts_with(this_format)) {
    if (!options_.resume) return {identity_, 0, bytes};
    refuse("cannot resume: the work in {} is saved in the format of another version of carom",
           folder_.string());
  }
  const std::string_view view = bytes;
  std::size_t size = 0;
  unpack(view.substr(this_format.size()), size);
  const std::string_view rest = view.substr(start, size);
  if (Digest(rest).text() == view.substr(start - digest_bytes, digest_bytes)) {
    unpack(rest, contents.identity.parts, contents.seconds, contents.state);
  }
  return contents;
}

std::string SavedWork::read(std::size_t study, std::size_t slot) const {
  return options_.resume ? contents_of(path_of(study, slot)).state : "";
}

void SavedWork::write(std::size_t study, std::size_t slot, std::string_view state) {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const std::string front = pack(identity_.parts, earlier_seconds_ + spent.count(), state.size());
  Digest digest(front);
  digest.add(state);
  const std::string head =
      std::string(this_format) + pack(front.size() + state.size()) + digest.text() + front;

  // In place: to truncate or to rename would make ext4 write the file out each time.
  const fs::path path = path_of(study, slot);
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  const bool written = file >= 0 && write_all(file, head) && write_all(file, state) &&
                       (slot < first_durable_slot || ::fsync(file) == 0);
  const int error = errno;
  if (file >= 0) ::close(file);
  if (!written) {
    throw OutputError(error, std::generic_category(), "cannot write '" + path.string() + "'");
  }
  holds_work_ = true;
}

void SavedWork::empty() const {
  std::error_code ignored;
  for (const fs::path& path : states()) fs::remove(path, ignored);
  std::ifstream list(folder_ / "drafts", std::ios::binary);
  for (std::string name; std::getline(list, name, '\0');) {
    const fs::path draft = folder_ / name;
    if (draft.filename().string().starts_with(".carom-") && draft.extension() == ".part") {
      fs::remove(draft, ignored);
    }
  }
  fs::remove(folder_ / "drafts", ignored);
}

}  // namespace carom
