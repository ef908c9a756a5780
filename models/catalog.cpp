#include "models/catalog.hpp"

#include "models/chain/chain.hpp"
#include "models/input/error.hpp"

namespace carom {

std::vector<std::shared_ptr<const Model>> built_in_models() { return {chain::make_model()}; }

std::shared_ptr<const Model> load_model(const std::string& name, Files& /*files*/) {
  std::vector<std::string> names;
  for (const auto& model : built_in_models()) {
    if (model->info().name == name) return model;
    names.push_back(model->info().name);
  }
  refuse("there is no model '{}'{}", excerpt(name), suggest(name, names));
}

}  // namespace carom
