// Numbers between two pages that cannot be touched, so that a step outside them is a crash.
#pragma once

#include <span>

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

namespace netc::test {

// The numbers can lie against only one of the two pages at a time.
enum class Against { Start, End };

template <class T>
class Guarded {
 public:
  Guarded(size_t count, Against side) {
    const size_t page = getpagesize(), room = (count * sizeof(T) + page - 1) / page * page;
    bytes_ = room + 2 * page;
    start_ = static_cast<char*>(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(start_ != MAP_FAILED);
    REQUIRE(mprotect(start_ + page, room, PROT_READ | PROT_WRITE) == 0);
    char* first = start_ + page + (side == Against::Start ? 0 : room - count * sizeof(T));
    numbers = {reinterpret_cast<T*>(first), count};
    for (size_t k = 0; k < count; ++k) numbers[k] = static_cast<T>(k * k % 7 % 3);  // each is a class's index too
  }
  Guarded(const Guarded&) = delete;
  ~Guarded() { munmap(start_, bytes_); }

  std::span<T> numbers;

 private:
  char* start_;
  size_t bytes_;
};

}  // namespace netc::test
