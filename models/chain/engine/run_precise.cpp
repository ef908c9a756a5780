#include "models/chain/engine/run-inl.hpp"

namespace carom::chain {

template class Run<Precise>;

}  // namespace carom::chain
