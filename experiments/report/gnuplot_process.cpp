#include "experiments/report/gnuplot_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include "experiments/output/output_file.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

std::string contents(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

}  // namespace

// gnuplot runs `commands` and expands @macros anywhere but between single quotes. Its test for
// those is simple, so the text holds no single quote, backslash or line end of its own.
std::string gnuplot_literal(std::string_view text) {
  std::string result = "'";
  for (const char c : text) {
    if (c == '\'') {
      result += "’";
    } else if (c == '\\') {
      result += "∖";
    } else {
      result += static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
    }
  }
  return result + "'";
}

std::string run_gnuplot(const std::string& script) {
  const ScratchFolder folder;
  const std::array paths{folder.path() / "script", folder.path() / "image", folder.path() / "log"};
  OutputFile input(paths[0]);
  input.write(script);
  input.commit();

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_addopen(&streams, stream, paths.at(stream).c_str(),
                                     stream == 0 ? O_RDONLY : O_WRONLY | O_CREAT, 0600);
  }
  std::array<std::string, 2> words{"gnuplot", "--default-settings"};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, "gnuplot", &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error == ENOENT) throw NoFigure("no figures: gnuplot is not installed, or is not on PATH");
  if (error != 0) {
    throw NoFigure("no figures: gnuplot does not start: " + std::generic_category().message(error));
  }
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  std::string image = contents(paths[1]);
  if (status == 0 && !image.empty()) return image;
  const std::string log(trim(contents(paths[2])));
  throw NoFigure("no figure: gnuplot failed: " + excerpt(trim(log.substr(log.rfind('\n') + 1))));
}

}  // namespace carom
