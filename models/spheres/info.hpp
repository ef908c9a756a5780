#pragma once

#include "models/model.hpp"

namespace carom::spheres {

inline constexpr double most_bodies = 1e8;
/// Lengths, masses and speeds within this factor of 1 have squares and products in range.
inline constexpr double widest_scale = 1e40;

const ModelInfo& model_info();

inline const Parameter& parameter_named(std::string_view name) {
  return *find_parameter(model_info().parameters, name).parameter;
}

}  // namespace carom::spheres
