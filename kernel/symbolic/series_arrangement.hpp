#pragma once

#include "kernel/symbolic/tape.hpp"

namespace carom {

/// Puts the recurrences of a SeriesPlan in an order in which they can be computed, moves each
/// product that one sum alone reads into that sum, and marks what the requested series need.
void arrange_recurrences(Tape& tape);

}  // namespace carom
