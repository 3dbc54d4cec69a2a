// maxₖ f(xₖ) = f(maxₖ xₖ) for f(x) = if x <= c then c else x, which then has fewer elements to work on. Slopes agree
// too, since f makes new ties only where it is flat.
#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {

Computation floor_after_maxima(const Computation& computation) {
  return rewrite(computation, [&](Graph& to, NodeId old, const std::vector<Value>& operands) -> Value {
    const Node& node = computation.graph.node(old);
    if (node.kind != Kind::Max) return {};
    const std::vector<Value> choice = operands_of(operands[0], Op::Select);
    if (choice.empty() || !choice[1]->is(Kind::Constant) ||
        operands_of(choice[0], Op::LessEqual) != std::vector{choice[2], choice[1]})
      return {};
    const Value greatest = to.max(node.shape, {choice[2], node.maps[0]});
    const double floor = choice[1]->number;
    return select(map(Op::LessEqual, {greatest, floor}), floor, greatest);
  });
}

}  // namespace netc
