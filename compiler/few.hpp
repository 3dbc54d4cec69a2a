// A list that is nearly always short. A large model has millions, and allocating them would be most of its compile
// time.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace netc {

template <class T, unsigned usual = 2>
struct Few : llvm::SmallVector<T, usual> {
  using llvm::SmallVector<T, usual>::SmallVector;

  // Unless a move is known not to throw, a std::vector that grows copies whatever holds one.
  Few() = default;
  Few(Few&&) noexcept = default;
  Few(const Few&) = default;
  Few& operator=(Few&&) noexcept = default;
  Few& operator=(const Few&) = default;
};

}  // namespace netc
