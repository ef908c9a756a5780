// models and show
#include "experiments/cli/commands.hpp"
#include "experiments/cli/console.hpp"
#include "experiments/output/formats.hpp"
#include "models/catalog.hpp"
#include "models/input/error.hpp"

namespace carom::cli {

int models_command(const Command& /*command*/, const Arguments& arguments) {
  if (!arguments.words.empty()) refuse("models takes no argument; try: carom show MODEL");
  std::vector<std::vector<std::string>> lines;
  Files files;
  for (const std::string& name : built_in_models())
    lines.push_back({name, load_model(name, files)->info().description});
  print(aligned(lines));
  return success;
}

int show_command(const Command& command, const Arguments& arguments) {
  Files files;
  const std::shared_ptr<const Model> model = load_model(only_word(command, arguments), files);
  const ModelInfo& info = model->info();
  if (arguments.has("source")) {
    print(info.source.empty()
              ? fmt::format("# {} is written in C++, and has no model file.\n", info.name)
              : info.source);
    return success;
  }
  std::vector<std::vector<std::string>> parameters{{"Parameter", "Default", "Unit", "Meaning"}};
  for (const Parameter& p : info.parameters)
    parameters.push_back({p.name, p.default_value, p.unit, p.about});
  std::vector<std::vector<std::string>> outputs{{"Output", "Unit", "Meaning"}};
  for (const auto& [name, unit, about] : info.outputs) outputs.push_back({name, unit, about});
  print(fmt::format("{}: {}\n\n{}\n{}", info.name, info.description, aligned(parameters),
                    aligned(outputs)));
  return success;
}

}  // namespace carom::cli
