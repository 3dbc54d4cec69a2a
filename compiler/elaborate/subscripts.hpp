// Subscripts and slices, with their bounds checked.
#pragma once

#include "compiler/elaborate/frame.hpp"
#include "grammar/syntax.hpp"

namespace netc {

// `operands` are the array, then one item for each subscript and two for each slice. An omitted end has no value.
Item apply_subscripts(const Frame& frame, const Expr& expr, Items operands);

}  // namespace netc
