#include "compiler/graph/arrays.hpp"

#include <algorithm>

namespace netc {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Subspace without(Value x, size_t first, size_t count) {
  return {x.shape(), [=](size_t axis) { return axis < first || axis >= first + count; }};
}

// The greatest element, by which the others are shifted so that their exponentials cannot overflow.
struct Shifted {
  Shifted(const Shape& shape, const Piece& piece) {
    const auto& [x, target] = piece;
    const Value top = map(Op::Shift, x.graph->max(shape, piece));
    shift = select(equal(map(Op::Abs, top), infinity), 0, top);
    differences = x - x.graph->view(shift, x.shape(), target);
    // With only −∞ the sum is 0, and the select keeps the logarithm's infinite slope out of the gradient.
    log_sum = select(equal(top, -infinity), -infinity,
                     map(Op::Log, x.graph->sum(shape, {{map(Op::Exp, differences), target}})));
  }

  Value shift, differences, log_sum;
};

}  // namespace

Value map(Op op, std::initializer_list<Operand> operands) {
  const Value model = std::ranges::find_if(operands, [](const Operand& x) { return bool(x.value); })->value;
  Few<Value, 3> values;
  for (const Operand& x : operands)
    values.push_back(x.value ? x.value : model.graph->constant(x.number, model.shape()));
  return model.graph->map(op, values);
}

Value broadcast(Value x, const Shape& shape, size_t first) {
  IndexMap index = axes_map(first, x.rank(), shape.size());
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] == 1) index[axis].strides[first + axis] = 0;
  }
  return x.graph->view(x, shape, std::move(index));
}

Value index_along(Graph& graph, const Shape& shape, size_t axis) {
  return broadcast(graph.iota(shape[axis]), shape, axis);
}

Value reshape(Value x, const Shape& trailing, size_t first) {
  const Shape leading(x.shape().begin(), x.shape().begin() + first);
  const Shape old(x.shape().begin() + first, x.shape().end());
  if (old == trailing) return x;
  const auto flattening = [&](const Shape& shape) {
    return with_leading({{0, row_major_strides(shape)}}, first, shape.size());
  };
  // Merging axes is affine as a write, and splitting one is affine as a read.
  const Value flat = x.graph->sum(join(leading, {size_of(old)}), {{x, flattening(old)}});
  return x.graph->view(flat, join(leading, trailing), flattening(trailing));
}

Value slice(Value x, size_t axis, int64_t start, int64_t count) {
  Shape shape = x.shape();
  shape[axis] = count;
  IndexMap index = identity_map(x.rank());
  index[axis].offset = start;
  return x.graph->view(x, std::move(shape), std::move(index));
}

std::vector<Value> operands_of(Value x, Op op) {
  const Value source = x->kind == Kind::View ? x.operand(0) : x;
  std::vector<Value> operands;
  for (size_t k = 0; source->is(op) && k < source->operands.size(); ++k) {
    operands.push_back(source == x ? x.operand(k) : x.graph->view(source.operand(k), x.shape(), x->maps[0]));
  }
  return operands;
}

Value sum_over(Value x, size_t first, size_t count) {
  const Subspace kept = without(x, first, count);
  return x.graph->sum(kept.shape, {{x, kept.projection}});
}

Value max_over(Value x, size_t first, size_t count) {
  const Subspace kept = without(x, first, count);
  return x.graph->max(kept.shape, {x, kept.projection});
}

// A tree of products needs no division, so its derivatives are right where a factor is 0.
Value product_over(Value x, size_t first, size_t count) {
  for (size_t axis = first; axis < first + count; ++axis) {
    Value odd_ones;
    for (int64_t left = x.shape()[axis]; left > 1; left /= 2) {
      if (left % 2 == 1) odd_ones = odd_ones ? odd_ones * slice(x, axis, left - 1, 1) : slice(x, axis, left - 1, 1);
      x = slice(x, axis, 0, left / 2) * slice(x, axis, left / 2, left / 2);
    }
    if (odd_ones) x = x * odd_ones;
  }
  return sum_over(x, first, count);
}

Value logsumexp(const Shape& shape, const Piece& piece) {
  const Shifted shifted(shape, piece);
  return shifted.shift + shifted.log_sum;
}

Value logsumexp_over(Value x, size_t first, size_t count) {
  const Subspace kept = without(x, first, count);
  return logsumexp(kept.shape, {x, kept.projection});
}

Value log_softmax(Value x, size_t first, size_t count) {
  const Subspace kept = without(x, first, count);
  const Shifted shifted(kept.shape, {x, kept.projection});
  return shifted.differences - x.graph->view(shifted.log_sum, x.shape(), kept.projection);
}

Value one_hot(Value index, int64_t classes) {
  const Shape shape = join(index.shape(), {classes});
  return equal(broadcast(index, shape, 0), index_along(*index.graph, shape, index.rank()));
}

}  // namespace netc
