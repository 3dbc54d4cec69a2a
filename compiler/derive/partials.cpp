#include "compiler/derive/partials.hpp"

#include <cmath>
#include <numbers>

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

struct Partial {
  enum class Use {
    Factor,
    TwiceFactor,  // what comes in is doubled first, which cancels the ½ of a quadratic error
    FirmFactor,   // where it is 0, so is the product, even against ∞ or NaN
    Where,        // 1 where the value is true, and firmly 0 elsewhere
    WhereNot,
  };
  Partial() = default;
  Partial(Operand value, Use use = Use::Factor) : value(value), use(use) {}
  Partial(Value value) : value(value) {}
  Partial(double number) : value(number) {}

  Operand value = 0.0;
  Use use = Use::Factor;
};

// ∂y/∂a or ∂y/∂b for y = op(a, b, c). A rule uses y where it can, since the forward pass has stored that.
Partial partial(Value y, size_t k) {
  using enum Op;
  using enum Partial::Use;
  const size_t count = y->operands.size();
  const Value a = y.operand(0), b = y.operand(count / 2), c = y.operand(count - 1);
  const Value self = y.operand(k), other = k == 0 ? b : a;
  switch (y->op) {  // no default, so that the compiler finds an operation without a rule
    case Neg: return -1;
    case Square: return {a, TwiceFactor};
    case Abs: return map(Sign, a);
    case Sqrt: return select(a, 0.5 / y, 0);
    case Exp: return y;
    case Expm1: return map(Exp, a);  // y + 1 has no digits left for very negative a
    case Log: return 1 / a;
    case Log1p: return 1 / (1 + a);
    case Sin: return map(Cos, a);
    case Cos: return -map(Sin, a);
    case Tan: return 1 + y * y;
    case Atan: return 1 / (1 + a * a);
    case Tanh: return 1 - y * y;
    case Erf: return 2 * std::numbers::inv_sqrtpi * map(Exp, -(a * a));
    case Sigmoid: return y * (1 - y);
    case Softplus: return map(Sigmoid, a);
    case Add: return 1;
    case Sub: return k == 0 ? 1 : -1;
    case Mul: return other;
    case Div: return k == 0 ? 1 / b : -(y / b);  // not −a / b², whose square overflows first
    case Pow:
      if (k == 1) return map(Scale, {y, map(Log, a)});
      return select(equal(a, 0) * less(0, b) * less(b, 1), 0, map(Scale, {b, map(Pow, {a, b - 1})}));
    case Max: return {less(other, self) + 0.5 * equal(a, b), FirmFactor};  // a tie is shared
    case Min: return {less(self, other) + 0.5 * equal(a, b), FirmFactor};
    case Atan2: return (k == 0 ? b : -a) / (a * a + b * b);
    case Scale: return {other, k == 0 ? Factor : FirmFactor};
    case Absorb: return {other, FirmFactor};
    case Select: return k == 0 ? Partial() : Partial(a, k == 1 ? Where : WhereNot);
    case Stated: return k == 0 ? Partial(1) : k == 1 ? Partial(c) : Partial();
    case Sign:
    case Floor:
    case Stop:
    case Shift:
    case Less:
    case LessEqual:
    case Equal:
    case NotEqual:
    case Hash: return {};
  }
  __builtin_unreachable();
}

}  // namespace

Value chain(Value y, size_t k, Value incoming) {
  auto [value, use] = partial(y, k);
  if (!value.value && value.number == 0) return {};
  if (value.value) value = broadcast(value.value, incoming.shape());
  switch (use) {
    case Partial::Use::Factor: return map(Op::Scale, {incoming, value});
    case Partial::Use::TwiceFactor: return map(Op::Scale, {2 * incoming, value});
    case Partial::Use::FirmFactor: return map(Op::Absorb, {incoming, value});
    case Partial::Use::Where: return select(value.value, incoming, 0);
    case Partial::Use::WhereNot: return select(value.value, 0, incoming);
  }
  __builtin_unreachable();
}

Value at_winners(Value max, Value incoming) {
  Graph& graph = *max.graph;
  const Value x = max.operand(0);
  const IndexMap& target = max->maps[0];
  // Each candidate's priority falls with its place, so that the first of a tie has the greatest.
  Value priority = graph.constant(0, x.shape());
  double places = 1;
  for (size_t axis = x.rank(); axis-- > 0;) {
    if (uses_axis(target, axis)) continue;
    priority = priority - places * index_along(graph, x.shape(), axis);
    places *= static_cast<double>(x.shape()[axis]);
  }
  const Value tied = equal(x, graph.view(max, x.shape(), target));
  const Value first = graph.max(max.shape(), {select(tied, priority, -places), target});
  return select(broadcast(equal(priority, graph.view(first, x.shape(), target)), incoming.shape()), incoming, 0);
}

}  // namespace netc
