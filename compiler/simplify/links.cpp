// What the links of a graph need before it is differentiated, and before it is scheduled.
#include <algorithm>

#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {

// Assumes that all are finite, and takes that back for those whose feeds then are not.
Computation bound_links(const Computation& computation) {
  const Graph& from = computation.graph;
  std::vector<NodeId> roots = computation.roots;
  const size_t results = roots.size();
  const std::vector<NodeId> nodes = ancestors(from, roots);
  std::ranges::copy_if(nodes, std::back_inserter(roots), [&](NodeId id) { return from.node(id).kind == Kind::Link; });

  for (std::unordered_set<NodeId> unbounded;;) {
    Computation bounded = rewrite(from, roots, [&](Graph& to, NodeId old, const std::vector<Value>&) {
      const Node& node = from.node(old);
      return node.kind == Kind::Link && !unbounded.contains(old) ? to.link(node.site.role, node.shape, {}) : Value{};
    });
    std::vector<NodeId> wrong;
    for (size_t k = results; k < roots.size(); ++k) {
      const Node& link = bounded.graph.node(bounded.roots[k]);
      if (link.range.finite && !bounded.graph.node(link.feeds[0]).range.finite) wrong.push_back(roots[k]);
    }
    bounded.roots.resize(results);
    if (wrong.empty()) return bounded;
    unbounded.merge(descendants(from, nodes, std::move(wrong)));
  }
}

// Each pattern stops by itself, so its result does not depend on the others in its tile.
void add_stopping_rules(Computation& computation, double tolerance) {
  Graph& graph = computation.graph;
  for (const NodeId id : ancestors(graph, computation.roots)) {
    if (!graph.node(id).settles()) continue;
    const Value guess = graph[id], next = graph[guess->feeds[0]], size = map(Op::Abs, next);
    const auto greatest = [](Value x) { return max_over(x, 0, x.rank()); };
    // A derivative is the solution of a linear system, which has no scale of its own.
    const Value scale = guess->site.role == Role::Guess ? 1 + size : broadcast(greatest(size), size.shape());
    const Value moving = 1 - map(Op::LessEqual, {greatest(map(Op::Abs, next - guess) - tolerance * scale), 0});
    graph.feed(guess, {select(broadcast(moving, guess.shape()), next, guess).id, moving.id});
  }
}

}  // namespace netc
