// Walks along the edges of a graph, with loops rather than recursion.
#include <algorithm>
#include <queue>

#include "compiler/graph/graph.hpp"

namespace netc {

// One sweep from the last node down, which is kind to the cache. Only a link's feeds can lie behind the sweep.
std::vector<NodeId> ancestors(const Graph& graph, std::span<const NodeId> roots) {
  std::vector<bool> reached(graph.size());
  for (const NodeId root : roots) reached[root] = true;
  std::vector<NodeId> open, found;
  for (NodeId sweep = graph.size(); sweep-- > 0;) {
    const auto reach = [&](NodeId id) {
      if (id > sweep && !reached[id]) open.push_back(id);
      reached[id] = true;
    };
    if (reached[sweep]) open.push_back(sweep);
    while (!open.empty()) {
      const Node& node = graph.node(open.back());
      open.pop_back();
      std::ranges::for_each(node.operands, reach);
      std::ranges::for_each(node.feeds, reach);
    }
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (reached[id]) found.push_back(id);
  }
  return found;
}

// This costs only as much as it finds, as it is asked often about small parts of a large graph.
std::vector<NodeId> ancestors_in_step(const Graph& graph, std::span<const NodeId> roots, NodeId floor) {
  std::vector<NodeId> found;
  for (std::priority_queue<NodeId> open(roots.begin(), roots.end()); !open.empty() && open.top() >= floor;) {
    const NodeId id = open.top();
    open.pop();
    if (!found.empty() && found.back() == id) continue;
    found.push_back(id);
    for (const NodeId operand : graph.node(id).operands) open.push(operand);
  }
  std::ranges::reverse(found);
  return found;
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
  std::unordered_set<NodeId> found(origins.begin(), origins.end(), nodes.size());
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
