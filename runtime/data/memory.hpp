// Large blocks of memory, and the check that there is room for them.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

namespace netc {

// Fails, naming `what`, unless this many more bytes are available.
// The size is a double so that a product of sizes cannot wrap.
void require_memory(double bytes, std::string_view what);

// Zeroed memory, aligned to 128 bytes. A large block lies in huge pages, and changes size without being copied.
class Pages {
 public:
  Pages() = default;
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  // Keeps the contents, but may move them. `what` names the block if there is no room.
  void resize(size_t bytes, std::string_view what);

  size_t size() const { return size_; }
  void* data() const { return data_; }
  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

inline constexpr int64_t cache_line = 64;

inline void prefetch_bytes(const char* first, int64_t count) {
  for (int64_t k = 0; k < count - 1; k += cache_line) __builtin_prefetch(first + k);
  __builtin_prefetch(first + count - 1);
}

}  // namespace netc
