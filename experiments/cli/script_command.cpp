// script, scripts and replay
#include <algorithm>

#include "experiments/cli/commands.hpp"
#include "experiments/cli/console.hpp"
#include "experiments/output/formats.hpp"
#include "experiments/scripting/library.hpp"
#include "experiments/scripting/runner.hpp"
#include "models/input/error.hpp"

namespace carom::cli {
namespace {

std::vector<Setting> overrides_of(const Arguments& arguments) {
  std::vector<Setting> overrides;
  for (const StudyOption& option : study_options()) {
    const std::string name(option.name);
    if (arguments.has(name)) overrides.push_back({name, arguments.get(name)});
  }
  return overrides;
}

}  // namespace

int script_command(const Command& command, const Arguments& arguments) {
  const std::filesystem::path script = only_word(command, arguments);
  const std::filesystem::path folder = arguments.get("output", default_folder_of(script));
  std::optional<Console> console(std::in_place, !arguments.has("quiet"));
  const ScriptOutcome outcome = run_script(
      script, folder, overrides_of(arguments), Console::progress(), console->notes(),
      {arguments.has("resume"), arguments.has("quiet"), console->notes()}, arguments.workers);
  console.reset();

  std::vector<std::vector<std::string>> lines{
      {"study", "quantity", "found", "expected", "within", ""}};
  for (const auto& [study, c] : outcome.findings) {
    lines.push_back({study, c.quantity, c.found, c.expected, c.within, c.met ? "ok" : "MISSED"});
  }
  if (lines.size() > 1) print(aligned(lines) + "\n");
  for (const ScriptOutcome::Finding& finding : outcome.findings) {
    if (!finding.comparison.met) complain(finding.complaint());
  }
  if (outcome.interrupted) {
    complain(fmt::format("interrupted; the finished rows are in {}", folder.string()));
    return interrupted;
  }
  print(fmt::format("The results are in {}; open {}\n", folder.string(),
                    (folder / "report.html").string()));
  return outcome.failed ? failure : success;
}

int scripts_command(const Command& /*command*/, const Arguments& arguments) {
  if (!arguments.words.empty()) refuse("scripts takes no argument; try: carom script NAME");
  std::vector<std::vector<std::string>> lines;
  for (const auto& [name, title] : built_in_scripts()) lines.push_back({name, title});
  print(aligned(lines));
  return success;
}

int replay_command(const Command& command, const Arguments& arguments) {
  std::optional<Console> console(std::in_place, !arguments.has("quiet"));
  const ReplayOutcome outcome = replay(only_word(command, arguments), overrides_of(arguments),
                                       Console::progress(), console->notes(), arguments.workers);
  console.reset();
  if (outcome.interrupted) return interrupted;

  std::vector<std::vector<std::string>> lines;
  for (const auto& [file, matches] : outcome.results)
    lines.push_back({file, matches ? "matches" : "DIFFERS"});
  const auto differing =
      std::ranges::count(outcome.results, false, &ReplayOutcome::Result::matches);
  print(aligned(lines));
  if (differing > 0) {
    complain(fmt::format("{} of {} results differ from the manifest", differing, lines.size()));
    return failure;
  }
  print(fmt::format("Every hash matches ({} of {}).\n", lines.size(), lines.size()));
  return success;
}

}  // namespace carom::cli
