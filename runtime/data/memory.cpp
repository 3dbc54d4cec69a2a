#include "runtime/data/memory.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <sys/mman.h>

#include "grammar/error.hpp"
#include "runtime/data/allowance.hpp"

namespace netc {
namespace {

constexpr size_t mebibyte = 1 << 20;
constexpr size_t huge_page = 2 * mebibyte;
constexpr size_t smallest_mapping = 1 << 16;  // below this, the system calls would cost more than the use
constexpr size_t cache_line_pair = 128;       // so that two threads' blocks never share a line

}  // namespace

void require_memory(double bytes, std::string_view what) {
  if (bytes <= 4 * mebibyte) return;  // not worth the system calls
  if (const double available = available_memory(); bytes > available) {
    fail("{} needs {:.0f} MiB more memory, but only {:.0f} MiB is available", what, bytes / mebibyte,
         available / mebibyte);
  }
}

Pages::~Pages() {
  if (size_ >= smallest_mapping) {
    munmap(data_, size_);
  } else {
    operator delete(data_, std::align_val_t{cache_line_pair});
  }
}

void Pages::resize(size_t bytes, std::string_view what) {
  // The kernel aligns a mapping for huge pages only if its size is a multiple of theirs.
  const size_t unit = bytes < smallest_mapping ? cache_line_pair : bytes < huge_page ? 4096 : huge_page;
  const size_t size = (std::max<size_t>(bytes, 1) + unit - 1) / unit * unit;
  if (size == size_) return;
  if (size > size_) require_memory(size - size_, what);
  const bool mapped = size >= smallest_mapping, remapped = mapped && size_ >= smallest_mapping;
  void* data = remapped ? mremap(data_, size_, size, MREMAP_MAYMOVE)
               : mapped ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                        : std::memset(operator new(size, std::align_val_t{cache_line_pair}), 0, size);
  if (data == MAP_FAILED) fail("{} needs {} MiB of memory, which the system refused", what, size / mebibyte);
  if (unit == huge_page) madvise(data, size, MADV_HUGEPAGE);
  if (!remapped && data_) {
    const Pages old = std::move(*this);
    std::memcpy(data, old.data_, std::min(size, old.size_));
  }
  data_ = data;
  size_ = size;
}

}  // namespace netc
