// Σₚ a · w = w · Σₚ a, where w is the same for all patterns p.
#include <ranges>

#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {
namespace {

// By node: the products that are needed for nothing but totals. Taking any other apart would add work.
std::vector<bool> find_open_products(const Computation& computation) {
  const Graph& graph = computation.graph;
  std::vector<bool> open(graph.size()), needed_whole(graph.size());
  for (const NodeId root : computation.roots) needed_whole[root] = true;
  const std::vector<NodeId> order = ancestors(graph, computation.roots);
  for (const NodeId id : order) {
    for (const NodeId feed : graph.node(id).feeds) needed_whole[feed] = true;
  }
  for (const NodeId id : std::views::reverse(order)) {
    const Node& node = graph.node(id);
    open[id] = !needed_whole[id] && node.rate == Rate::Pattern && (node.is(Op::Mul) || node.is(Op::Neg));
    for (const NodeId operand : node.operands)
      needed_whole[operand] = needed_whole[operand] || !(open[id] || node.is(Kind::Total));
  }
  return open;
}

}  // namespace

Computation factor_totals(Computation computation) {
  const Graph& from = computation.graph;
  const std::vector<bool> open = find_open_products(computation);
  const auto is_common = [&](NodeId id) { return from.node(id).rate < Rate::Pattern; };
  const auto has_common_factor = [&](NodeId id) {
    return open[id] && std::ranges::any_of(from.node(id).operands, is_common);
  };
  if (std::ranges::none_of(std::views::iota(NodeId{0}, static_cast<NodeId>(from.size())), has_common_factor))
    return computation;

  struct Factors {
    Value common, own;
  };
  std::unordered_map<NodeId, Factors> products;
  return rewrite(computation, [&](Graph& to, NodeId old, const std::vector<Value>& operands) -> Value {
    const Node& node = from.node(old);
    if (!open[old] && !(node.is(Kind::Total) && open[node.operands[0]])) return {};
    const Value one = to.constant(1, node.shape);
    Factors all = {node.is(Op::Neg) ? -one : one, one};
    for (size_t k = 0; k < operands.size(); ++k) {
      const NodeId id = node.operands[k];
      const auto [common, own] = open[id]        ? products.at(id)
                                 : is_common(id) ? Factors{operands[k], one}
                                                 : Factors{one, operands[k]};
      all = {all.common * common, all.own * own};
    }
    products[old] = all;
    return node.is(Kind::Total) ? all.common * to.total(all.own) : Value{};
  });
}

}  // namespace netc
