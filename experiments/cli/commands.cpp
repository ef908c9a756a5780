#include "experiments/cli/commands.hpp"

#include "experiments/studies/request.hpp"
#include "models/input/error.hpp"

namespace carom::cli {
namespace {

std::vector<std::string> choices_of(std::string_view option) {
  if (option == "method") return {"taylor", "euler", "rk4", "rk45"};
  if (option == "locate") return {"regula-falsi"};
  std::vector<std::string> levels;
  if (option == "simd") {
    for (const Simd level : available_simd()) levels.emplace_back(name_of(level));
  }
  return levels;
}

Option from_study(const StudyOption& option) {
  return {std::string(option.name), std::string(option.value), std::string(option.help),
          option.name == "runs" ? 'n' : '\0', choices_of(option.name)};
}

const Option help{"help", "", "show this help", 'h'};
const Option resume{"resume", "",
                    "go on from the saved work of the same command, if it was killed"};
const Option quiet{"quiet", "", "show no progress bar", 'q'};

std::vector<Option> options_of(StudyKind kind) {
  std::vector<Option> options{
      {"output", "FILE", "write the rows to FILE, in the format of its extension", 'o'},
      {"format", "NAME", "csv, json, npy or table", 0, {"csv", "json", "npy", "table"}},
      {"plot", "FILE", "draw a figure as .svg, .png or .pdf"},
      {"animate", "FILE", "show a single run as a player (.html) or a .gif"},
      {"events", "FILE", "write a row for each event"},
      {"trajectory", "FILE", "write the states over time; spheres also as .xyz or .dump"},
      {"final", "FILE", "write a row for each body at the end"},
      {"history", "FILE", "spheres: write the temperature, displacement and more over time"},
      {"rdf", "FILE", "spheres: write the radial distribution g(r)"},
      {"velocities", "FILE", "spheres: write the distribution of velocities"},
      {"checkpoint", "FILE", "spheres: keep the state at the end, for restart=FILE"},
  };
  for (const StudyOption& option : study_options()) {
    if (option.only == kind) options.insert(options.begin(), from_study(option));
    if (!option.only) options.push_back(from_study(option));
  }
  options.insert(options.end(), {resume, quiet, help});
  return options;
}

std::vector<Option> with_speed_options(std::vector<Option> options) {
  for (const StudyOption& option : study_options()) {
    if (option.name == "threads" || option.name == "simd") options.push_back(from_study(option));
  }
  options.insert(options.end(), {quiet, help});
  return options;
}

}  // namespace

std::vector<Command> all_commands() {
  return {
      {"run", "MODEL [NAME=VALUE ...] [OPTIONS]", "Run a model once", R"(
A value is a number, a constant expression such as pi/6, a word, a file name or a
vector such as '[1,2,3]'. mass.2=5 sets one element. `carom show MODEL` lists the names.

Examples:
  carom run chain e=0.2
  carom run chain e=0.2 --events hits.csv --trajectory path.csv --every 0.01 --until 15
  carom run chain 'mass=[1,100^3]' 'velocity=[0,-1]' left=1 e=1
  carom run ball --animate ball.html
)",
       options_of(StudyKind::run), study_command},
      {"sweep", "MODEL NAME=FROM:TO:COUNT ... [OPTIONS]", "Run a model over a grid of values", R"(
A range includes both ends, and :log after it spaces the values geometrically. NAME=A,B,C
lists them. Several names make a grid, in which the last varies fastest.

Examples:
  carom sweep chain e=0:1:100001 -o counts.csv --plot counts.svg
  carom sweep chain n=3,4,5 e=0.4:1:7 --columns collisions
)",
       options_of(StudyKind::sweep), study_command},
      {"solve", "MODEL NAME=FROM:TO --target 'A = B' | --edge CONDITION [OPTIONS]",
       "Find the values of a parameter that meet a target", R"(
It scans 1001 points, or COUNT with NAME=FROM:TO:COUNT, and prints a row for each root
or edge. Other names may have lists of values, and it then solves for each.

Examples:
  carom solve chain e=0.3:1 --target 'v4 = v0/2'
  carom solve chain n=3,4 e=0.01:1 --edge 'collisions == inf'
)",
       options_of(StudyKind::solve), study_command},
      {"sample", "MODEL 'NAME=normal(MEAN,SD)' ... [OPTIONS]",
       "Run a model on random values, and print statistics", R"(
Distributions: normal(MEAN,SD), normal(MEAN,SD,LOW,HIGH), uniform(LOW,HIGH) and
lognormal(MU,SIGMA). -o takes the runs themselves.

Example:
  carom sample chain 'e=normal(0.5,0.05)' -n 1000 --seed 1 --plot v4.svg
)",
       options_of(StudyKind::sample), study_command},
      {"script", "SCRIPT [OPTIONS]", "Run the studies of a script, and write a report", R"(
SCRIPT is a built-in name, which `carom scripts` lists, or the path of a TOML file.

Example:
  carom script c12 -o results/c12
)",
       with_speed_options(
           {{"output", "FOLDER", "where the results go (default: results/NAME)", 'o'}, resume}),
       script_command},
      {"replay", "FOLDER [OPTIONS]",
       "Run a script again from its manifest, and compare the results", R"(
Example:
  carom replay results/c12
)",
       with_speed_options({}), replay_command},
      {"models",
       "",
       "List the built-in models",
       "\nExample:\n  carom models\n",
       {help},
       models_command},
      {"show",
       "MODEL [OPTIONS]",
       "List a model's parameters and outputs",
       "\nExample:\n  carom show chain\n",
       {{"source", "", "print the model file"}, help},
       show_command},
      {"scripts",
       "",
       "List the built-in scripts",
       "\nExample:\n  carom scripts\n",
       {help},
       scripts_command},
      {"completion",
       "SHELL",
       "Print the completion script for bash, zsh or fish",
       "\nExample:\n  source <(carom completion bash)\n",
       {help},
       completion_command},
  };
}

const std::string& only_word(const Command& command, const Arguments& arguments) {
  if (arguments.words.empty()) refuse("usage: carom {} {}", command.name, command.usage);
  if (arguments.words.size() > 1) {
    refuse("unexpected '{}'; usage: carom {} {}", excerpt(arguments.words[1]), command.name,
           command.usage);
  }
  return arguments.words.front();
}

}  // namespace carom::cli
