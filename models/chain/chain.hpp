#pragma once

#include <memory>

#include "models/model.hpp"

namespace carom::chain {

/// Spheres on a line. docs/chain.md describes the model.
std::shared_ptr<const Model> make_model();

}  // namespace carom::chain
