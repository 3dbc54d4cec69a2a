// The plain evaluator: one pattern, in f64, one node at a time. It folds constants and checks generated code.
#pragma once

#include <functional>

#include "compiler/graph/graph.hpp"

namespace netc {

using Elements = std::vector<double>;  // row-major
using SiteReader = std::function<Elements(Site)>;

// The value of each root. The graph holds no Derivative, and a Total is over the one pattern. A Link is read like a
// site, with its own id for the index.
std::vector<Elements> evaluate(const Graph& graph, std::span<const NodeId> roots, const SiteReader& read = {});

inline Elements evaluate(Value value, const SiteReader& read = {}) {
  return std::move(evaluate(*value.graph, {&value.id, 1}, read)[0]);
}

}  // namespace netc
