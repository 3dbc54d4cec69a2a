// The extended network: the error nodes that follow the outputs.
#pragma once

#include "compiler/elaborate/builder.hpp"

namespace netc {

// The value of a class output, which is_softmax will know again.
Value class_value(NetworkBuilder& builder, Value log_probabilities);

// ½‖o − t‖², without the components whose target is empty.
Value quadratic_term(NetworkBuilder& builder, size_t field, Value output);

// −Σ t · log o, for a class output.
Value cross_entropy_term(NetworkBuilder& builder, size_t field, Value log_probabilities);

// An `error` statement: the sum of its elements, or 0 if a target that it reads has an empty cell.
Value stated_term(NetworkBuilder& builder, Value elements);

// Whether the value is a softmax along its last axis, in one of the usual spellings.
bool is_softmax(const NetworkBuilder& builder, Value value);

}  // namespace netc
