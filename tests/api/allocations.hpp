// Counts calls of the allocator, by standing in for it in the whole process.
#pragma once

#include <cstdint>

namespace netc::test {

// By this thread, so far.
int64_t allocations();

// A sanitizer allocates, calls the system and uses the stack for itself, so those cannot be measured under one.
#ifdef NETC_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace netc::test
