// The graph's scalar operations, as vector instructions.
#pragma once

#include <span>

#include "compiler/graph/op.hpp"
#include "compiler/loops/builder.hpp"

namespace netc {

Vector emit(Op op, std::span<const Vector> operands);

// sum + scale(a, b), at about the cost of a plain multiply-add.
Vector add_scaled(Vector a, Vector b, Vector sum);

// About how many instructions that takes.
int cost_of(Op op);

}  // namespace netc
