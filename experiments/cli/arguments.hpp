#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace carom {
class Workers;
}

namespace carom::cli {

struct Option {
  std::string name;
  std::string value;  ///< Its placeholder in the help. Empty for a switch.
  std::string help;
  char letter = 0;
  std::vector<std::string> choices{};  ///< For a shell to complete.
};

struct Arguments {
  std::vector<std::string> words;
  std::map<std::string, std::string> options;
  Workers* workers = nullptr;  ///< The other ranks, under a launcher.

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] std::string get(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? options.at(name) : otherwise;
  }
};

struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  std::string_view details;
  std::vector<Option> options;
  /// Returns the exit status.
  int (*run)(const Command& command, const Arguments& arguments);
};

/// Throws InputError.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

}  // namespace carom::cli
