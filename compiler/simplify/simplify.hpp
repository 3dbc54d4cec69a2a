// Passes that leave a graph's mathematical meaning alone.
#pragma once

#include "compiler/graph/rewrite.hpp"

namespace netc {

// Respells textbook formulas of exponentials so that they do not overflow: sigmoids, softmaxes and their logarithms.
// Also makes t · log(o) 0 where t is. It must run before differentiation, which scatters these patterns.
Computation stabilise(const Computation& computation);

// A view that stays within one item of a list or of `concat`, as a view of that item; any other value as it is.
// It must run before differentiation, after which the pieces of a Sum may overlap.
Value from_one_piece(Value x);

// Replaces the product of a long one-hot vector and a table by a look-up.
Computation find_lookups(const Computation& computation);

// Moves a floor, such as that of a rectifier, from the candidates of a maximum to the winner.
Computation floor_after_maxima(const Computation& computation);

// Takes the factors that are the same for all patterns out of the sums over a batch.
Computation factor_totals(Computation computation);

// Finds the links that are always finite, so that products with them need no guard.
Computation bound_links(const Computation& computation);

// Gives each link that settles its second feed.
void add_stopping_rules(Computation& computation, double tolerance);

}  // namespace netc
