// Interval analysis. It shows where a partial derivative is finite, so that a plain product keeps a zero.
#pragma once

#include "compiler/graph/graph.hpp"

namespace netc {

// From the ranges of the node's operands.
Range range_of(const Graph& graph, const Node& node);

}  // namespace netc
