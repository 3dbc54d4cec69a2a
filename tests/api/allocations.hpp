// Counts calls of the allocator, by standing in for it in the whole process.
#pragma once

#include <cstdint>

namespace netc::test {

// By this thread, so far.
int64_t allocations();

}  // namespace netc::test
