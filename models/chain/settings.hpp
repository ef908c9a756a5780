// From the user's text to Parameters.
#pragma once

#include <span>
#include <vector>

#include "models/chain/parameters.hpp"
#include "models/model.hpp"

namespace carom::chain {

inline constexpr std::size_t most_spheres = 100'000'000;

const ModelInfo& model_info();

Slot slot_of(const ParameterName& name);

inline const Parameter& parameter_of(Field field) {
  return model_info().parameters[static_cast<std::size_t>(field)];
}

/// Reads and checks `settings`. The `varied` numbers count as given, and each run sets them.
/// Real is double or Precise. Throws InputError.
template <class Real>
Parameters<Real> read_settings(std::span<const Setting> settings, std::span<const Slot> varied,
                               const RunOptions& options, Files& files);

}  // namespace carom::chain
