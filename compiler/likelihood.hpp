// Whether an error is a negative log-likelihood whose gradient gives the expected counts of Baum–Welch.
#pragma once

#include "compiler/elaborate/network.hpp"

namespace netc {

// Fails, naming a weight, unless each of `weights` has an axis and reaches the error only through sums, products,
// quotients and a last `log`.
void require_likelihood(const Network& network, std::span<const uint32_t> weights);

}  // namespace netc
