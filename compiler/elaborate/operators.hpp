// The operators of expressions.
#pragma once

#include "compiler/elaborate/frame.hpp"
#include "grammar/syntax.hpp"

namespace netc {

// A Unary or Binary expression.
Item apply_operator(const Frame& frame, const Expr& expr, Items operands);

// if a then b else c
Item apply_conditional(const Frame& frame, const Expr& expr, Items operands);

}  // namespace netc
