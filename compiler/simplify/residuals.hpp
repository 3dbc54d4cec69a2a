// Reads an error as a sum of squares.
#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"

namespace netc {

struct Residuals {
  Value values;  // 0 where they take no part, as in the branch that an `if` does not take
  Value count;   // a scalar: how many do
};

struct Squares {
  std::vector<Residuals> residuals;  // their squares add up to the terms
  std::optional<size_t> unfit_term;  // one that is no sum of squares; the residuals then mean nothing
};

// A term may hold squares under sums, `if`, and factors that are never negative and do not depend on `weights`.
Squares find_squares(std::span<const Value> terms, std::span<const Value> weights);

}  // namespace netc
