// What the passes over a graph take and give, and the walk that they share.
#pragma once

#include <functional>

#include "compiler/graph/graph.hpp"

namespace netc {

struct Computation {
  Graph graph;
  std::vector<NodeId> roots;
};

// The value that stands for an old node in the new graph, given those that stand for its operands; or none to copy it.
// What stands for a Link is a Link, and is fed afterwards.
using Rule = std::function<Value(Graph& to, NodeId old, const std::vector<Value>& operands)>;

// Builds a new graph of just what the roots need, in the same order and with the same names.
Computation rewrite(const Graph& from, std::span<const NodeId> roots, const Rule& rule = {});
inline Computation rewrite(const Computation& from, const Rule& rule = {}) {
  return rewrite(from.graph, from.roots, rule);
}

}  // namespace netc
