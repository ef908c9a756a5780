#include "experiments/cli/arguments.hpp"

#include <boost/program_options.hpp>

#include "models/input/error.hpp"

namespace carom::cli {

namespace po = boost::program_options;

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  std::vector<std::string> names;
  for (const Option& option : command.options) {
    const std::string spelling =
        option.letter != 0 ? option.name + "," + option.letter : option.name;
    if (option.value.empty()) {
      known.add_options()(spelling.c_str(), "");
    } else {
      known.add_options()(spelling.c_str(), po::value<std::string>(), "");
    }
    names.push_back("--" + option.name);
  }
  Arguments arguments;
  try {
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    for (const po::option& found :
         po::command_line_parser(words).options(known).style(style).run().options) {
      const std::string value = found.value.empty() ? "" : found.value.front();
      if (found.string_key.empty()) {
        arguments.words.push_back(value);
      } else if (value.starts_with("--")) {
        refuse("--{} needs a value, and '{}' is an option", found.string_key, excerpt(value));
      } else if (!arguments.options.emplace(found.string_key, value).second) {
        refuse("--{} is given twice", found.string_key);
      }
    }
  } catch (const po::unknown_option& error) {
    const std::string typed = error.get_option_name();
    const std::string name = typed.substr(0, typed.find('='));
    refuse("{} has no option '{}'{}", command.name, excerpt(name), suggest(name, names));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  return arguments;
}

std::string help_text(const Command& command) {
  std::string text = fmt::format("Usage: carom {} {}\n\n{}.\n{}\nOptions:\n", command.name,
                                 command.usage, command.summary, command.details);
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    text += fmt::format("  {:3} {:20} {}\n", letter, "--" + option.name + " " + option.value,
                        option.help);
  }
  return text;
}

}  // namespace carom::cli
