#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "experiments/cluster/messenger.hpp"

namespace carom {

/// The life of a rank other than 0: computes chunks until rank 0 says goodbye. It reads and writes
/// no file, and leaves errors and `signalled` for rank 0 to act on. Throws if rank 0 is lost.
void serve(Messenger& messenger, const std::vector<std::string>& words,
           const std::atomic<bool>& signalled);

}  // namespace carom
