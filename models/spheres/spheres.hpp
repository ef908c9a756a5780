#pragma once

#include <memory>

#include "models/model.hpp"

namespace carom::spheres {

std::shared_ptr<const Model> make_model();

}  // namespace carom::spheres
