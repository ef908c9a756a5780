#pragma once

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

/// The one word that the command takes. Throws InputError.
const std::string& only_word(const Command& command, const Arguments& arguments);

}  // namespace carom::cli
