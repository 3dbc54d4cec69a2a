// Walks along the edges of a graph, with loops rather than recursion.
#include <algorithm>

#include "compiler/graph/graph.hpp"

namespace netc {
namespace {

std::vector<NodeId> walk_back(const Graph& graph, std::span<const NodeId> roots, NodeId floor, bool through_links) {
  std::vector<NodeId> found;
  // A walk over a small part of a large graph must not cost as much as the whole.
  std::vector<bool> seen;
  const auto last = static_cast<NodeId>(through_links || roots.empty() ? graph.size() : std::ranges::max(roots));
  const auto reach = [&](NodeId id) {
    if (id < floor) return;
    if (last - id >= seen.size()) seen.resize(2 * size_t{last - id} + 1);
    if (!seen[last - id]) found.push_back(id);
    seen[last - id] = true;
  };
  std::ranges::for_each(roots, reach);
  for (size_t next = 0; next < found.size();) {
    const Node& node = graph.node(found[next++]);
    std::ranges::for_each(node.operands, reach);
    if (through_links) std::ranges::for_each(node.feeds, reach);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::vector<NodeId> ancestors(const Graph& graph, std::span<const NodeId> roots) {
  return walk_back(graph, roots, 0, true);
}

std::vector<NodeId> ancestors_in_step(const Graph& graph, std::span<const NodeId> roots, NodeId floor) {
  return walk_back(graph, roots, floor, false);
}

std::unordered_set<NodeId> descendants(const Graph& graph, std::span<const NodeId> nodes, std::vector<NodeId> origins,
                                       bool through_links) {
  if (origins.empty()) return {};
  using Edge = std::pair<NodeId, NodeId>;
  std::vector<Edge> edges;
  for (const NodeId id : nodes) {
    const Node& node = graph.node(id);
    for (const NodeId from : through_links&& node.kind == Kind::Link ? node.feeds : node.operands)
      edges.emplace_back(from, id);
  }
  std::ranges::sort(edges);
  std::unordered_set<NodeId> found(origins.begin(), origins.end());
  while (!origins.empty()) {
    const auto leaving = std::ranges::equal_range(edges, origins.back(), {}, &Edge::first);
    origins.pop_back();
    for (const Edge& edge : leaving) {
      if (found.insert(edge.second).second) origins.push_back(edge.second);
    }
  }
  return found;
}

}  // namespace netc
