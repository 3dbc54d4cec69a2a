#include "compiler/elaborate/growth.hpp"

#include "compiler/derive/paths.hpp"

namespace netc {

void require_room_for_derivatives(Graph& graph) {
  std::vector<size_t> copies(graph.size(), 1);
  size_t total = graph.size();
  // Outer derivatives come later, and copy the inner ones.
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph.node(id);
    if (!node.is(Kind::Derivative)) continue;
    for (const NodeId passed : nodes_between({node.operands[1]}, graph[node.operands[0]], Reach::Step)) {
      copies[passed] += copies[id];
      total += copies[id];
    }
    graph.require_room(total);
  }
}

}  // namespace netc
