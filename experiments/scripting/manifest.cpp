#include "experiments/scripting/manifest.hpp"

#include <array>
#include <fstream>
#include <memory>

#include <xxhash.h>
#include <nlohmann/json.hpp>

#include "models/input/error.hpp"

namespace carom {
namespace {

using Json = nlohmann::ordered_json;

constexpr int manifest_format = 1;
constexpr int deepest_nesting = 16;

}  // namespace

std::string to_json(const Manifest& manifest) {
  const Json json{{"format", manifest_format},  {"version", manifest.version},
                  {"script", manifest.script},  {"seeds", manifest.seeds},
                  {"results", manifest.hashes}, {"inputs", manifest.inputs}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Manifest read_manifest(const std::filesystem::path& path) {
  const std::string text = Files().read(path.string(), 4 * Files::default_limit);
  try {
    const Json json = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > deepest_nesting)
        refuse("{}: nested more than {} deep", path.string(), deepest_nesting);
      return true;
    });
    if (json.at("format") != manifest_format) {
      refuse("{}: this version of carom reads only manifests of format {}", path.string(),
             manifest_format);
    }
    Manifest manifest{json.at("version").get<std::string>(), json.at("script").get<std::string>()};
    json.at("inputs").get_to(manifest.inputs);
    json.at("seeds").get_to(manifest.seeds);
    json.at("results").get_to(manifest.hashes);
    return manifest;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    refuse("{} is not a manifest: {}", path.string(), excerpt(cause.substr(cause.find("] ") + 2)));
  }
}

std::string hash_of_file(const std::filesystem::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    XXH3_128bits_update(state.get(), block.data(), static_cast<std::size_t>(file.gcount()));
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("xxh128:{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace carom
