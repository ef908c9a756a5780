#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/model.hpp"

namespace carom {

std::vector<std::shared_ptr<const Model>> built_in_models();

/// The built-in model of that name. Throws InputError.
std::shared_ptr<const Model> load_model(const std::string& name, Files& files);

}  // namespace carom
