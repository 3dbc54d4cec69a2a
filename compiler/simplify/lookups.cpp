// Finds Σₖ (index == k) · table[k], and reads table[index] instead. Its transpose is then a scatter.
#include <algorithm>
#include <optional>

#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {
namespace {

// Multiply-adds beat a look-up if there are few classes, or some more whose rows are short.
bool is_worth_a_lookup(int64_t classes, int64_t table_size) {
  return classes > 32 || (classes >= 8 && table_size >= 160);
}

// The array that x views, and how.
Piece as_view(Value x) {
  return x->kind == Kind::View ? Piece{x.operand(0), x->maps[0]} : Piece{x, identity_map(x.rank())};
}

// The axis along which x counts 0, 1, 2, …
std::optional<size_t> counted_axis(Value x) {
  const auto [source, index] = as_view(x);
  for (size_t axis = 0; source->kind == Kind::Iota && axis < x.rank(); ++axis) {
    if (index[0] == Affine::along(axis, x.rank())) return axis;
  }
  return std::nullopt;
}

Value as_lookup(const Node& sum, Value index, Value counter, Value factor) {
  const std::optional<size_t> axis = counted_axis(counter);
  const auto [table, place] = as_view(factor);
  if (!axis || !is_worth_a_lookup(counter.shape()[*axis], size_of(table.shape()))) return {};
  const auto moves = [&](const Affine& one) { return one.strides[*axis] != 0; };
  const auto row = std::ranges::find_if(place, moves);
  if (uses_axis(sum.maps[0], *axis) || uses_axis(as_view(index).target, *axis) || table->rate == Rate::Pattern ||
      std::ranges::count_if(place, moves) != 1 || row->strides[*axis] != 1) {
    return {};
  }

  Graph& graph = *index.graph;
  const Subspace rest(index.shape(), [&](size_t other) { return other != *axis; });
  const auto on_rest = [&](const IndexMap& map) { return compose(map, rest.embedding, rest.shape.size()); };
  const Value pick = graph.view(index, rest.shape, rest.embedding);
  // An empty cell equals no count, and neither does any other number outside the table.
  const Value valid =
      equal(pick, map(Op::Floor, pick)) * less(-1, pick) * less(pick, static_cast<double>(counter.shape()[*axis]));
  const Value found = graph.lookup(table, on_rest(place), select(valid, pick, 0), row - place.begin());
  return graph.sum(sum.shape, {{select(valid, found, 0), on_rest(sum.maps[0])}});
}

}  // namespace

Computation find_lookups(const Computation& computation) {
  return rewrite(computation, [&](Graph&, NodeId old, const std::vector<Value>& operands) -> Value {
    const Node& node = computation.graph.node(old);
    if (node.kind != Kind::Sum || operands.size() != 1) return {};
    const std::vector<Value> factors = operands_of(operands[0], Op::Mul);
    for (size_t k = 0; k < factors.size(); ++k) {
      const std::vector<Value> sides = operands_of(factors[k], Op::Equal);
      for (size_t side = 0; side < sides.size(); ++side) {
        if (const Value lookup = as_lookup(node, sides[side], sides[1 - side], factors[1 - k])) return lookup;
      }
    }
    return {};
  });
}

}  // namespace netc
