// The arrays that go into a stored sum, and which of them may simply be written.
#pragma once

#include <optional>

#include "compiler/schedule/storage.hpp"

namespace netc {

struct Part {
  NodeId source;
  IndexMap target;
  bool fresh = false;  // nothing has gone into its elements before
  std::optional<NodeId> pick;
  Few<int64_t, 0> pick_steps;
};

inline Part whole(const Graph& graph, NodeId id) { return {id, identity_map(graph.node(id).shape.size()), true}; }

// Those of a Sum, a Scatter or a Total, with those of the sums that are merged into it.
std::vector<Part> parts_of(const Graph& graph, std::span<const Storage> storage, NodeId id);

// Marks the parts that come first at all their elements, if these fill the array, so that it need not be cleared.
bool find_fresh_parts(const Graph& graph, const Shape& shape, std::vector<Part>& parts);

// How far each index of the map moves for one step along an axis of its domain.
Few<int64_t, 0> steps_along(const IndexMap& map, size_t axis);

}  // namespace netc
