#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/model.hpp"

namespace carom {

std::vector<std::string> built_in_models();

/// The built-in model of that name, or the model file at that path. Throws InputError.
std::shared_ptr<const Model> load_model(const std::string& name, Files& files);

}  // namespace carom
