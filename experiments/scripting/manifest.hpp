// manifest.json: all that is needed to run a script again and to compare its results.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "models/input/files.hpp"

namespace carom {

inline constexpr std::string_view manifest_name = "manifest.json";

struct Manifest {
  std::string version;  ///< Of carom.
  std::string script;   ///< The name of the input to start from.
  Files::Texts inputs{};
  std::map<std::string, std::uint64_t> seeds{};  ///< By study.
  std::map<std::string, std::string> hashes{};   ///< By result file.
};

std::string to_json(const Manifest& manifest);

/// Throws InputError.
Manifest read_manifest(const std::filesystem::path& path);

/// "xxh128:" and the XXH3 128-bit hash of the file, as `xxhsum -H2` prints it.
std::string hash_of_file(const std::filesystem::path& path);

}  // namespace carom
