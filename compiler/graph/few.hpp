// A list that is nearly always short. A large model has millions, and allocating them would be most of its compile
// time.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace netc {

template <class T, unsigned usual = 2>
using Few = llvm::SmallVector<T, usual>;

}  // namespace netc
