// Passes that leave a graph's mathematical meaning alone.
#pragma once

#include "compiler/graph/rewrite.hpp"

namespace netc {

// Respells textbook formulas of exponentials so that they do not overflow: sigmoids, softmaxes and their logarithms.
// Also makes t · log(o) 0 where t is. It must run before differentiation, which scatters these patterns.
Computation stabilise(const Computation& computation);

// Replaces the product of a long one-hot vector and a table by a look-up.
Computation find_lookups(const Computation& computation);

}  // namespace netc
