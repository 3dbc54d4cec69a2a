// Forward mode: pushes tangents from the seeds towards the result.
#include <algorithm>

#include "compiler/derive/partials.hpp"
#include "compiler/derive/paths.hpp"
#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

// From the tangents of y's operands, of which those that are always 0 are missing.
Value tangent_of(Value y, const std::vector<Value>& tangents, const Shape& directions) {
  Graph& graph = *y.graph;
  const Shape shape = join(directions, y.shape());
  const auto lifted = [&](size_t k, size_t rank) { return with_leading(y->maps[k], directions.size(), rank); };
  const auto piece = [&](size_t k, Value source) { return Piece{source, lifted(k, y.operand(k).rank())}; };
  const auto pick = [&] { return broadcast(y.operand(1), join(directions, y.operand(1).shape())); };
  const uint32_t pick_axis = y->axis + directions.size();

  if (y->kind == Kind::Map) {
    Value total = graph.constant(0, shape);
    for (size_t k = 0; k < tangents.size(); ++k) {
      if (const Value term = tangents[k] ? chain(y, k, tangents[k]) : Value{}) total = total + term;
    }
    return total;
  }
  if (y->kind == Kind::Sum) {
    std::vector<Piece> pieces;
    for (size_t k = 0; k < tangents.size(); ++k) {
      if (tangents[k]) pieces.push_back(piece(k, tangents[k]));
    }
    return graph.sum(shape, std::move(pieces));
  }
  if (!tangents[0]) return graph.constant(0, shape);  // only a pick moves, and that is a whole number
  switch (y->kind) {
    case Kind::View: return graph.view(tangents[0], shape, lifted(0, y.rank()));
    case Kind::Max: return graph.sum(shape, {piece(0, at_winners(y, tangents[0]))});
    case Kind::Lookup: return graph.lookup(tangents[0], lifted(0, y.rank()), pick(), pick_axis);
    case Kind::Scatter: return graph.scatter(shape, piece(0, tangents[0]), pick(), pick_axis);
    case Kind::Total: return graph.total(tangents[0]);
    default: return tangents[0];
  }
}

}  // namespace

Value push_forward(Value result, std::span<const Seed> seeds, Reach reach, const Shape& directions) {
  Graph& graph = *result.graph;
  std::unordered_map<NodeId, Value> tangents;
  std::vector<NodeId> origins, links;
  for (const Seed& seed : seeds) tangents[origins.emplace_back(seed.at.id)] = seed.value;
  const auto find = [&](NodeId id) { return tangents.contains(id) ? tangents[id] : Value{}; };
  const auto find_or_zero = [&](Value x) {
    return find(x.id) ? find(x.id) : graph.constant(0, join(directions, x.shape()));
  };

  for (const NodeId id : nodes_between(origins, result, reach)) {
    if (graph.node(id).kind == Kind::Link)
      tangents[links.emplace_back(id)] = derived_link(graph[id], Mode::Forward, directions);
    std::vector<Value> incoming;
    for (const NodeId operand : graph.node(id).operands) incoming.push_back(find(operand));
    if (tangents.contains(id) || std::ranges::count(incoming, Value{}) == incoming.size()) continue;
    if (const Value tangent = tangent_of(graph[id], incoming, directions); !tangent->is(0.0)) tangents[id] = tangent;
  }
  for (const NodeId id : links) graph.feed(tangents[id], {find_or_zero(graph[graph.node(id).feeds[0]]).id});
  return find_or_zero(result);
}

}  // namespace netc
