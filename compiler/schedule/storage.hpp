// Decides which values are kept in memory, and which are computed afresh inside each kernel that uses them.
#pragma once

#include "compiler/schedule/order.hpp"

namespace netc {

enum class Storage : uint8_t {
  Inline,      // recomputed by each user
  InlineOnce,  // likewise, and it has only one: a product may then fuse with a sum
  Merged,      // part of a sum, whose pieces go straight into the sum that uses it
  Stored,
};

// By node. With `hoist`, work that is the same for all patterns is stored, to be done once for a batch.
std::vector<Storage> choose_storage(const Computation& computation, const Order& order, bool hoist);

}  // namespace netc
