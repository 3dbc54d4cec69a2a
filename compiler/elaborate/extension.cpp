#include "compiler/elaborate/extension.hpp"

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

Value class_value(NetworkBuilder& builder, Value log_probabilities) {
  const Value probabilities = map(Op::Exp, log_probabilities);
  builder.class_values.insert(core_of(probabilities).id);
  return probabilities;
}

Value quadratic_term(NetworkBuilder& builder, size_t field, Value output) {
  return sum_all(select(builder.known(field), 0.5 * map(Op::Square, output - builder.target(field)), 0));
}

Value cross_entropy_term(NetworkBuilder& builder, size_t field, Value log_probabilities) {
  return -sum_all(map(Op::Scale, {builder.target(field), log_probabilities}));
}

Value stated_term(NetworkBuilder& builder, Value elements) {
  Value empty_cells = builder.graph().constant(0);
  for (const size_t field : builder.targets_read_by(elements)) {
    empty_cells = empty_cells + sum_all(1 - builder.known(field));
  }
  return select(empty_cells, 0, sum_all(elements));
}

bool is_softmax(const NetworkBuilder& builder, Value value) {
  const Value x = core_of(value);
  if (builder.class_values.contains(x.id)) return true;
  if (x->is(Op::Exp)) return is_normalised(core_of(x.operand(0)), Op::Sub, logsumexp_over);
  return is_normalised(x, Op::Div, sum_over) && core_of(x.operand(0))->is(Op::Exp);
}

}  // namespace netc
