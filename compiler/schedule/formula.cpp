#include "compiler/schedule/formula.hpp"

#include <cassert>

#include "compiler/schedule/parts.hpp"

namespace netc {

Access Formulas::access(const Kernel& kernel, BufferId buffer, IndexMap index) const {
  index.push_back(Affine::fixed(0, kernel.extents.size()));
  index.back().strides.back() = plan_.buffers[buffer].layout.shape.back() > 1;
  return {buffer, std::move(index)};
}

// From an index into a node's elements to one into its buffer.
IndexMap Formulas::in_buffer(NodeId id, IndexMap index, size_t rank) const {
  const Node& node = graph_.node(id);
  if (node.kind != Kind::Site || node.site.role != Role::Cells) return index;
  return compose({{*job_.row.offsets[node.site.index], row_major_strides(node.shape)}}, index, rank);
}

Access Formulas::element(const Kernel& kernel, NodeId id, const IndexMap& index) {
  return access(kernel, buffer_of_(id), in_buffer(id, index, kernel.extents.size()));
}

TermId Formulas::term(Kernel& kernel, NodeId id, const IndexMap& index) {
  const Kind kind = graph_.node(id).kind;
  if (storage_[id] != Storage::Stored || kind == Kind::Constant || kind == Kind::View)
    return formula(kernel, id, index);
  return kernel.add({.kind = Term::Kind::Load, .access = element(kernel, id, index)});
}

TermId Formulas::formula(Kernel& kernel, NodeId id, const IndexMap& index) {
  const Node& node = graph_.node(id);
  const auto viewed = [&] { return compose(node.maps[0], index, kernel.extents.size()); };
  switch (node.kind) {
    case Kind::Constant: return kernel.add({.number = node.number});
    case Kind::Iota: return kernel.add({.kind = Term::Kind::Index, .access = {.index = index}});
    case Kind::View: return term(kernel, node.operands[0], viewed());
    case Kind::Lookup: {
      Access from = element(kernel, node.operands[0], viewed());
      from.pick = term(kernel, node.operands[1], index);
      const size_t rank = graph_.node(node.operands[0]).shape.size();
      from.pick_steps = steps_along(in_buffer(node.operands[0], identity_map(rank), rank), node.axis);
      return kernel.add({.kind = Term::Kind::Load, .access = std::move(from)});
    }
    default: assert(node.kind == Kind::Map); return arithmetic(kernel, node, index);
  }
}

// Whether a product fuses with a sum depends on the graph alone, so every kernel that recomputes it agrees.
TermId Formulas::arithmetic(Kernel& kernel, const Node& node, const IndexMap& index) {
  const auto apply = [&](Op op, Few<TermId> operands) {
    return kernel.add({.kind = Term::Kind::Apply, .op = op, .operands = std::move(operands)});
  };
  const auto operand = [&](const Node& of, size_t k) { return term(kernel, of.operands[k], index); };
  for (const size_t k : {1, 0}) {
    if (!(node.is(Op::Add) || node.is(Op::Sub)) || storage_[node.operands[k]] != Storage::InlineOnce) continue;
    const Node& product = graph_.node(node.operands[k]);
    if (!product.is(Op::Mul) && !product.is(Op::Square)) continue;
    Few<TermId> operands = {operand(product, 0), operand(product, product.operands.size() - 1), operand(node, 1 - k)};
    if (TermId& subtracted = operands[k == 1 ? 0 : 2]; node.is(Op::Sub)) subtracted = apply(Op::Neg, {subtracted});
    return kernel.add({.kind = Term::Kind::Fma, .operands = std::move(operands)});
  }
  Few<TermId> operands;
  for (size_t k = 0; k < node.operands.size(); ++k) operands.push_back(operand(node, k));
  return node.is(Op::Square) ? apply(Op::Mul, {operands[0], operands[0]}) : apply(node.op, std::move(operands));
}

}  // namespace netc
