#include "compiler/elaborate/extension.hpp"

#include <algorithm>

namespace netc {
namespace {

// The value behind any names and any repetition.
Value core_of(Value x) {
  while (x->kind == Kind::Mark || (x->kind == Kind::View && size_of(x.shape()) >= size_of(x.operand(0).shape()))) {
    x = x.operand(0);
  }
  return x;
}

// Whether x is `op` of a value and its reduction along the last axis. Equal nodes are merged, so reducing that value
// again gives the very same node.
bool is_normalised(Value x, Op op, Value (*reduce)(Value, size_t, size_t)) {
  if (!x->is(op) || x.rank() == 0) return false;
  return core_of(x.operand(1)) == core_of(reduce(x.operand(0), x.rank() - 1, 1));
}

}  // namespace

Value quadratic_term(Builder& builder, size_t field, Value output) {
  return sum_all(select(builder.known(field), 0.5 * map(Op::Square, output - builder.target(field)), 0));
}

Value cross_entropy_term(Builder& builder, size_t field, Value log_probabilities) {
  return -sum_all(map(Op::Scale, {builder.target(field), log_probabilities}));
}

Value stated_term(Builder& builder, Value elements) {
  Value empty_cells = builder.graph().constant(0);
  for (const size_t field : builder.targets_read_by(elements)) {
    empty_cells = empty_cells + sum_all(1 - builder.known(field));
  }
  return select(empty_cells, 0, sum_all(elements));
}

bool is_softmax(Builder& builder, Value value) {
  const Value x = core_of(value);
  if (x->is(Op::Exp)) {
    const auto is_this_class = [&](const Network::Output& output) {
      return builder.fields()[output.field].classes > 0 && core_of(builder.graph()[output.node]) == x;
    };
    return is_normalised(core_of(x.operand(0)), Op::Sub, logsumexp_over) ||
           std::ranges::any_of(builder.network.outputs, is_this_class);
  }
  return is_normalised(x, Op::Div, sum_over) && core_of(x.operand(0))->is(Op::Exp);
}

}  // namespace netc
