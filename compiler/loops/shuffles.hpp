// Moves data across lanes.
#pragma once

#include "compiler/loops/builder.hpp"

namespace netc {

// Lane j of the i-th result is lane i of the j-th row. Gives the first `count` results.
Vectors transpose(Vectors rows, int count);

// Lane i of the result combines the lanes of the i-th row, of which all but the first `count` are neutral.
Vector fold(Vectors rows, int64_t count, const std::function<Vector(Vector, Vector)>& combine);

// The lanes from `first` on, moved to the front.
Vector lanes_from(Vector x, int first);

}  // namespace netc
