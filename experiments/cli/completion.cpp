// Shell completion. A shell's script only passes the words typed so far to `carom --complete`.
#include <algorithm>
#include <filesystem>

#include "experiments/cli/commands.hpp"
#include "experiments/cli/console.hpp"
#include "experiments/scripting/library.hpp"
#include "models/catalog.hpp"
#include "models/input/error.hpp"

namespace carom::cli {
namespace {

const std::map<std::string, std::string>& shell_scripts() {
  static const std::map<std::string, std::string> scripts{
#include "shells.inc"
  };
  return scripts;
}

/// The words that go on from what is typed, each on a line with a tab and its meaning.
class Offers {
 public:
  explicit Offers(std::string typed) : typed_(std::move(typed)) {}

  void add(const std::string& word, std::string_view meaning = "") {
    if (word.starts_with(typed_)) text_ += fmt::format("{}\t{}\n", word, meaning);
  }

  [[nodiscard]] const std::string& typed() const { return typed_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string typed_;
  std::string text_;
};

const Option* option_spelled(const Command& command, const std::string& word) {
  const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
    return word == "--" + option.name || word == std::string{'-', option.letter};
  });
  return found != command.options.end() ? &*found : nullptr;
}

// A shell offers files only if nothing else fits, so a built-in name would hide these.
void offer_toml_files(Offers& offers) {
  if (offers.text().empty()) return;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(".", unreadable)) {
    if (entry.path().extension() == ".toml") offers.add(entry.path().filename());
  }
}

void offer_first_word(const Command& command, Offers& offers) {
  if (command.usage.starts_with("MODEL")) {
    for (const std::string& name : built_in_models()) offers.add(name);
    offer_toml_files(offers);
  } else if (command.usage.starts_with("SCRIPT")) {
    for (const auto& [name, title] : built_in_scripts()) offers.add(name, title);
    offer_toml_files(offers);
  } else if (command.usage.starts_with("SHELL")) {
    for (const auto& [name, script] : shell_scripts()) offers.add(name);
  }
}

void offer_settings(const std::string& model_name, Offers& offers) {
  Files files;
  const std::shared_ptr<const Model> model = load_model(model_name, files);
  for (const Parameter& parameter : model->info().parameters) {
    const std::string start = parameter.name + "=";
    if (!offers.typed().starts_with(start)) {
      offers.add(start, parameter.about);
      continue;
    }
    for (const std::string& word : parameter.words) offers.add(start + word);
  }
}

void offer_arguments(const Command& command, std::span<const std::string> earlier, Offers& offers) {
  const std::string* first_word = nullptr;
  const Option* awaiting = nullptr;
  for (const std::string& word : earlier) {
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    const Option* option = option_spelled(command, word);
    if (option != nullptr && !option->value.empty()) awaiting = option;
    if (first_word == nullptr && !word.starts_with('-')) first_word = &word;
  }
  if (awaiting != nullptr) {
    for (const std::string& choice : awaiting->choices) offers.add(choice);
  } else if (offers.typed().starts_with('-')) {
    for (const Option& option : command.options) offers.add("--" + option.name, option.help);
  } else if (first_word == nullptr) {
    offer_first_word(command, offers);
  } else if (command.usage.find("NAME=") != std::string_view::npos) {
    offer_settings(*first_word, offers);
  }
}

}  // namespace

std::string completions(const std::vector<Command>& commands, std::span<const std::string> words) {
  if (words.empty()) return "";
  Offers offers(words.back());
  if (words.size() == 1) {
    for (const Command& command : commands) offers.add(std::string(command.name), command.summary);
    if (offers.typed().starts_with('-')) {
      offers.add("--help", "list the commands");
      offers.add("--version", "print the version, the commit and the SIMD level");
    }
  } else if (const auto command = std::ranges::find(commands, words.front(), &Command::name);
             command != commands.end()) {
    offer_arguments(*command, words.subspan(1, words.size() - 2), offers);
  }
  return offers.text();
}

int completion_command(const Command& command, const Arguments& arguments) {
  const std::string& shell = only_word(command, arguments);
  std::vector<std::string> names;
  for (const auto& [name, script] : shell_scripts()) names.push_back(name);
  if (!shell_scripts().contains(shell)) {
    refuse("there is no completion for '{}'{}", excerpt(shell), suggest("", names));
  }
  print(shell_scripts().at(shell));
  return success;
}

}  // namespace carom::cli
