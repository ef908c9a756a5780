// The scripts that are built into the library.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/input/files.hpp"

namespace carom {

struct BuiltInScript {
  std::string name, title;
};

std::vector<BuiltInScript> built_in_scripts();

/// A script's file, and the way to read it and its inputs. `files` keeps what it reads.
struct ScriptSource {
  std::string file;
  Files files;
};

/// The built-in script of that name, or the script at that path. Throws InputError.
ScriptSource find_script(const std::filesystem::path& name);

/// Where the results go unless the user says.
inline std::filesystem::path default_folder_of(const std::filesystem::path& script) {
  return "results" / script.stem();
}

}  // namespace carom
