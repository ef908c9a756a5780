#include "models/chain/engine/run-inl.hpp"

namespace carom::chain {

template class Run<double>;

}  // namespace carom::chain
