#include "tests/api/allocations.hpp"

#include <cerrno>
#include <cstdlib>

namespace {
thread_local int64_t allocation_count = 0;
}

int64_t netc::test::allocations() { return allocation_count; }

#ifndef NETC_SANITIZED  // a sanitizer has a malloc of its own
// NOLINTBEGIN(bugprone-reserved-identifier, readability-*): glibc has named them
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept { return ++allocation_count, __libc_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return ++allocation_count, __libc_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return ++allocation_count, __libc_realloc(block, size); }
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return ++allocation_count, __libc_memalign(alignment, size);
}
int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-*)
#endif
