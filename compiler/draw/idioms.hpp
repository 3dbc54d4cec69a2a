// Recognises what the graph spells in several nodes but a picture shows as one thing, or not at all.
#pragma once

#include <map>

#include "compiler/graph/rewrite.hpp"

namespace netc {

// A value seen through the views and reshapes in front of it.
struct Reading {
  explicit Reading(Value x);

  Value source;
  std::string subscript;  // such as "[0, 2:5]"; "" if all of the source is read
  bool windows = false;   // it is read piece by piece, as in a convolution
};

// Whether x only reorders or repeats its operand's elements, or picks some of them.
bool only_moves(Value x);

// Whether x is the sum of one operand over some of its axes.
bool is_reduction(Value x);

// Whether a reduction of a product is `left @ right`.
bool is_matrix_product(Value sum, Value left, Value right);

// A function of a whole array.
struct Idiom {
  std::string function, partial;  // in the latter, {0} is the argument and {1} the result
  NodeId argument;
};

// The softmaxes, logsumexps and products among the nodes, by their results.
std::map<NodeId, Idiom> find_idioms(Graph& graph, std::span<const NodeId> nodes);

}  // namespace netc
