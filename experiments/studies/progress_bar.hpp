#pragma once

#include <string>

#include "experiments/studies/pipeline.hpp"

namespace carom {

/// From 0 to 1. It stays 0 in a single run whose end is not known.
double fraction_done(const Progress& progress);

/// One line of text, for work that has gone on for `seconds`.
std::string progress_bar(const Progress& progress, double seconds);

}  // namespace carom
