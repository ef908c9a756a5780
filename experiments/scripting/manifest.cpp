#include "experiments/scripting/manifest.hpp"

#include <array>
#include <fstream>

#include <nlohmann/json.hpp>

#include "experiments/output/digest.hpp"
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
  Digest digest;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    digest.add({block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return "xxh128:" + digest.text();
}

}  // namespace carom
