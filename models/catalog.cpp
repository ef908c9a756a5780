#include "models/catalog.hpp"

#include <algorithm>

#include "models/chain/chain.hpp"
#include "models/hybrid/definition.hpp"
#include "models/input/error.hpp"
#include "models/spheres/spheres.hpp"

namespace carom {

std::vector<std::string> built_in_models() {
  std::vector<std::string> names = hybrid::library_names();
  names.insert(names.begin(), {"chain", "spheres"});
  return names;
}

std::shared_ptr<const Model> load_model(const std::string& name, Files& files) {
  if (name == "chain") return chain::make_model();
  if (name == "spheres") return spheres::make_model();
  const std::vector<std::string> names = built_in_models();
  if (name.find_first_of("./") == std::string::npos && std::ranges::count(names, name) == 0) {
    refuse("there is no model '{}'{}", excerpt(name), suggest(name, names));
  }
  return hybrid::make_model(hybrid::read_definition(name, files));
}

}  // namespace carom
