#pragma once

#include <span>
#include <vector>

#include "experiments/cli/arguments.hpp"

namespace carom::cli {

/// Every command, with its options and its help.
std::vector<Command> all_commands();

int study_command(const Command& command, const Arguments& arguments);
int script_command(const Command& command, const Arguments& arguments);
int replay_command(const Command& command, const Arguments& arguments);
int models_command(const Command& command, const Arguments& arguments);
int show_command(const Command& command, const Arguments& arguments);
int scripts_command(const Command& command, const Arguments& arguments);
int completion_command(const Command& command, const Arguments& arguments);

/// What the last of `words` may become: a line for each choice, with a tab before its meaning.
std::string completions(const std::vector<Command>& commands, std::span<const std::string> words);

/// The one word that the command takes. Throws InputError.
const std::string& only_word(const Command& command, const Arguments& arguments);

}  // namespace carom::cli
