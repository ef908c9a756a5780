#include <algorithm>
#include <csignal>
#include <new>

#include "experiments/cli/commands.hpp"
#include "experiments/cli/console.hpp"
#include "experiments/cli/ranks.hpp"
#include "experiments/output/output_file.hpp"
#include "experiments/version.hpp"
#include "models/input/error.hpp"

namespace carom::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "carom simulates things that collide, one event at a time.\n\n"
      "Usage: carom COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const Command& command : commands)
    text += fmt::format("  {:12}{}\n", command.name, command.summary);
  return text + R"(
Examples:
  carom run    chain e=0.2
  carom sweep  chain e=0:1:100001 -o counts.csv --plot counts.svg
  carom solve  chain e=0.3:1 --target 'v4 = v0/2'
  carom sample chain 'e=normal(0.5,0.05)' -n 1000 --seed 1

`carom COMMAND --help` lists the options of a command, and `carom --version` the version.
Exit status: 0; 1 if a run or a write failed; 2 for bad input; 130 after Ctrl-C.
)";
}

int dispatch(std::vector<std::string> words, Workers* workers) {
  const std::vector<Command> commands = all_commands();
  if (words.empty())
    refuse("name a command, as in: carom run chain e=0.2 (carom --help lists them)");
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string& name = words.front();
  if (name == "--complete") {
    print(completions(commands, std::span(words).subspan(1)));
    return success;
  }
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? full_version() + "\n" : overview(commands));
    return success;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    std::vector<std::string> names;
    names.reserve(commands.size());
    for (const Command& known : commands) names.emplace_back(known.name);
    refuse("there is no command '{}'{}", excerpt(name), suggest(name, names));
  }
  Arguments arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
  arguments.workers = workers;
  if (!arguments.has("help")) return command->run(*command, arguments);
  print(help_text(*command));
  return success;
}

}  // namespace
}  // namespace carom::cli

int main(int argc, char** argv) {
  using namespace carom;
  // As errors, these let unfinished files be cleared away.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  cli::Ranks ranks;  // It outlasts the message of an error, which the end of MPI might cut off.
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    ranks.join(words);
    return ranks.leads() ? cli::dispatch(words, ranks.workers()) : cli::success;
  } catch (const InputError& error) {
    cli::complain(error.what());
    return cli::bad_input;
  } catch (const OutputError& error) {
    if (error.code() == std::errc::broken_pipe) return 128 + SIGPIPE;  // As in `carom ... | head`.
    cli::complain(error.what());
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory");
  } catch (const std::exception& error) {
    cli::complain(error.what());
  }
  return cli::failure;
}
