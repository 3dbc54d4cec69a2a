// The rows of a least-squares problem, for one pattern.
#pragma once

#include "compiler/derive/derive.hpp"

namespace netc {

// A matrix with a row for each element of the residuals: its derivative by each element of the weights, and last its
// own value. With `through_time`, each step gets its own rows. There is at least one weight.
Value jacobian_rows(std::span<const Value> residuals, std::span<const Value> weights, bool through_time);

}  // namespace netc
