// Element-wise arithmetic, written as a person would write it.
#pragma once

#include <map>

#include "compiler/graph/graph.hpp"

namespace netc {

using Spellings = std::map<NodeId, std::string>;

// Each node that `x` is computed from must be a Map or a Constant, or have a spelling.
std::string formula_of(Value x, const Spellings& spellings);

std::string spell_number(double number);

}  // namespace netc
