// The part of a graph that a derivative runs through.
#pragma once

#include "compiler/derive/derive.hpp"

namespace netc {

// The nodes on the paths from any of the variables to the result, in order.
std::vector<NodeId> nodes_between(std::vector<NodeId> variables, Value result, Reach reach);

// The Link that carries a derivative through `link`, in the direction of that mode. It is still to be fed.
Value derived_link(Value link, Mode mode, const Shape& directions);

}  // namespace netc
