// Forward and reverse mode. Both add ordinary nodes to the graph, so they nest.
#pragma once

#include "compiler/graph/rewrite.hpp"

namespace netc {

// A tangent or a traversing value, and the node it enters at. It has the node's shape, after any leading axes that
// run over several directions at once.
struct Seed {
  Value at;
  Value value;
};

enum class Reach {
  Step,   // within one time step, and one round of a fixed point
  Links,  // on through time and fixed points
};

// The tangent of `result`. All seeds have the same leading axes, `directions`.
Value push_forward(Value result, std::span<const Seed> seeds, Reach reach, const Shape& directions = {});

enum class Over {
  Pattern,  // each pattern's own derivative
  Batch,    // summed over the patterns, as early as possible: work that depends only on weights is then done once
};

// The traversing value that reaches each of `variables`, which are sites or marks. Through time, it is that of the
// seeds of all steps together.
std::vector<Value> pull_back(Seed seed, std::span<const Value> variables, Reach reach, Over over);

enum class Mode { Reverse, Forward };

// ∂u/∂x, shaped as Graph::derivative says.
Value jacobian(Value u, Value x, size_t leading, Mode mode, Reach reach);

// Replaces each Derivative node, innermost first, by whichever mode needs fewer directions.
Computation expand_derivatives(const Computation& computation);

}  // namespace netc
