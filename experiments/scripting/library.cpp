#include "experiments/scripting/library.hpp"

#include "models/input/toml.hpp"

namespace carom {
namespace {

/// The scripts, and the files that they read.
const Files::Texts& library() {
  static const Files::Texts texts{
#include "script_library.inc"
  };
  return texts;
}

}  // namespace

std::vector<BuiltInScript> built_in_scripts() {
  std::vector<BuiltInScript> scripts;
  for (const auto& [file, text] : library()) {
    if (!file.ends_with(".toml")) continue;
    const toml::table root = parse_toml(file, text);
    if (!root.contains("study")) continue;
    scripts.push_back({file.substr(0, file.rfind('.')), string_at(root, "title")});
  }
  return scripts;
}

ScriptSource find_script(const std::filesystem::path& name) {
  if (name.string().find_first_of("./") != std::string::npos) {
    return {name.filename().string(), Files(name.parent_path(), true)};
  }
  std::vector<std::string> names;
  for (const BuiltInScript& script : built_in_scripts()) {
    if (script.name == name) return {script.name + ".toml", Files(&library(), true)};
    names.push_back(script.name);
  }
  refuse("there is no script '{}'{}", excerpt(name.string()), suggest(name.string(), names));
}

}  // namespace carom
