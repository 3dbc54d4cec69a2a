// The chain rule at one node. Forward and reverse mode both take their derivatives from here, and from nowhere else.
#pragma once

#include "compiler/graph/graph.hpp"

namespace netc {

// `incoming` times the partial derivative of the Map `y` by its k-th operand; or none, if that is always 0.
// `incoming` is a tangent or a traversing value, and may have more leading axes than `y`. Its zeros stay zeros.
Value chain(Value y, size_t k, Value incoming);

// `incoming` at the elements that a Max takes from its operand, and 0 at the rest.
Value at_winners(Value max, Value incoming);

}  // namespace netc
