// Between a host's named arrays and what the runtime works on.
#pragma once

#include "runtime/data/dataset.hpp"
#include "runtime/run/setup.hpp"
#include "runtime/store/saved_model.hpp"

namespace netc {

using Views = std::vector<ArrayView>;

// A flat array that is named like a field of several cells holds its patterns end to end.
void unflatten(std::span<ArrayView> arrays, std::span<const Field> fields);

// The field as which an input's tangents, or an output's traversing values, are read.
Field field_of_vector(const Field& field);

// Fails with `message`, which has a place for the name, and suggests one of `names`.
[[noreturn]] void refuse_name(std::string_view message, const std::string& name, std::span<const std::string> names);

// Copies each array over the weight of its name. It is flat, or has the weight's shape.
void overwrite_weights(std::span<const ArrayView> arrays, std::span<const Weight> declared, Weights& weights);

// By index. Classes that have no labels go by their numbers.
std::vector<std::string> labels_of(std::span<const Field> fields, std::span<const Coding> codings, size_t field);

void append_weights(std::span<const Weight> declared, Weights weights, std::vector<Tensor>& into);

// Arranges the results for the matrix's rows as the host's arrays have them, with NaN for a row that was left out.
Tensor in_given_order(std::string name, const Shape& each, Elements by_row, const Dataset& data,
                      std::span<const ArrayView> given);

}  // namespace netc
