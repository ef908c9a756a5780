#include "tests/support/shell.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace carom::test {

Shell::Shell() : folder_(root_.path() / "work") { std::filesystem::create_directory(folder_); }

Finished Shell::run(const std::string& command) const {
  write("../command", fmt::format("export PATH='{}':$PATH SOURCE='{}'\n{}\n", CAROM_BUILD,
                                  CAROM_SOURCE, command));
  const std::string line =
      fmt::format("cd '{}' && bash ../command </dev/null >../out 2>../err", folder_.string());
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read("../out"), read("../err")};
}

void Shell::write(const std::string& name, const std::string& text) const {
  std::ofstream(folder_ / name, std::ios::binary) << text;
}

std::string Shell::read(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(folder_ / name, std::ios::binary).rdbuf()).str();
}

std::string Shell::listing(const std::string& subfolder) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / subfolder)) {
    names.insert(entry.path().filename());
  }
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace carom::test
