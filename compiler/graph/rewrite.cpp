#include "compiler/graph/rewrite.hpp"

namespace netc {

Computation rewrite(const Graph& from, std::span<const NodeId> roots, const Rule& rule) {
  Computation to;
  std::vector<NodeId> image(from.size());
  std::vector<Value> operands;
  const std::vector<NodeId> order = ancestors(from, roots);
  for (const NodeId id : order) {
    operands.clear();
    for (const NodeId operand : from.node(id).operands) operands.push_back(to.graph[image[operand]]);
    const Value replacement = rule ? rule(to.graph, id, operands) : Value{};
    image[id] = (replacement ? replacement : to.graph.copy(from.node(id), operands)).id;
    to.graph.set_name(image[id], from.name(id));
  }
  for (const NodeId id : order) {
    Few<NodeId> feeds;
    for (const NodeId feed : from.node(id).feeds) feeds.push_back(image[feed]);
    if (!feeds.empty()) to.graph.feed(to.graph[image[id]], std::move(feeds));
  }
  for (const NodeId root : roots) to.roots.push_back(image[root]);
  return to;
}

}  // namespace netc
