// The limit on operations after differentiation, judged beforehand: finding the true count would take gigabytes.
#pragma once

#include "compiler/graph/graph.hpp"

namespace netc {

// What the gradient of training makes of each operation.
inline constexpr size_t growth_in_training = 3;

// Fails unless the graph stays within its limit when each `deriv` doubles what it runs through.
void require_room_for_derivatives(Graph& graph);

}  // namespace netc
