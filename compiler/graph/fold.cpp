// Adds element-wise nodes, after folding constants, applying identities and hoisting repeated work.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

bool is_constant(Value x) { return x->kind == Kind::Constant; }
bool is_view(Value x) { return x->kind == Kind::View; }
bool is_never_zero(Value x) { return x->range.finite && (x->range.low > 0 || x->range.high < 0); }

Value power(Value base, double exponent) {
  constexpr double most_factors = 16;  // each product may add half an ulp
  if (exponent == 0) return base.graph->constant(1, base.shape());
  if (exponent == 1) return base;
  if (exponent == 0.5) return map(Op::Sqrt, base);
  // In f32 it would be rounded to an even number, and the sign of the base lost.
  const bool long_and_odd = std::abs(exponent) > 0x1p24 && std::abs(std::fmod(exponent, 2)) == 1;
  if (exponent != std::floor(exponent) || (std::abs(exponent) > most_factors && !long_and_odd)) return {};
  if (exponent < 0) return 1 / power(base, -exponent);
  if (long_and_odd) return base * map(Op::Pow, {base, exponent - 1});
  return std::fmod(exponent, 2) == 0 ? map(Op::Square, power(base, exponent / 2)) : base * power(base, exponent - 1);
}

// A simpler value that equals op(a, b, c) exactly, but for the sign of a zero; or none.
Value simpler(Op op, Value a, Value b, Value c) {
  using enum Op;
  switch (op) {
    case Neg: return a->is(Neg) ? a.operand(0) : Value{};
    case Add:
      if (a->is(0.0) || b->is(0.0)) return a->is(0.0) ? b : a;
      if (b->is(Neg)) return a - b.operand(0);
      return a->is(Neg) ? b - a.operand(0) : Value{};
    case Sub:
      if (a->is(0.0) || b->is(0.0)) return a->is(0.0) ? -b : a;
      return b->is(Neg) ? a + b.operand(0) : Value{};
    case Mul:
      if (is_constant(b)) std::swap(a, b);
      if (a->is(1.0) || a->is(-1.0)) return a->is(1.0) ? b : -b;
      return a == b ? map(Square, a) : Value{};
    case Div: {
      int exponent = 0;
      const bool exact =
          is_constant(b) && std::abs(std::frexp(b->number, &exponent)) == 0.5 && std::abs(exponent) < 100;
      return exact ? a * (1 / b->number) : Value{};
    }
    case Pow: return is_constant(b) ? power(a, b->number) : Value{};
    case Scale:
      if (a->is(0.0) || (b->is(0.0) && a->range.finite)) return a->is(0.0) ? a : b;
      return b->range.finite || is_never_zero(a) ? a * b : Value{};
    case Absorb:
      if (a->is(0.0) || b->is(0.0)) return a->is(0.0) ? a : b;
      if (a->range.finite) return map(Scale, {a, b});
      return b->range.finite ? map(Scale, {b, a}) : Value{};
    case Equal:
      return is_constant(b) && std::isinf(b->number) && a->range.finite ? a.graph->constant(0, a.shape()) : Value{};
    case Select:
      if (is_constant(a)) return a->is(0.0) ? c : b;
      if (a->is(NotEqual) && a.operand(1)->is(0.0)) return select(a.operand(0), b, c);
      return b == c ? b : Value{};
    default: return {};
  }
}

// Applies the operation before the views of its operands where that is less work; or gives none.
Value hoisted(Op op, Few<Value, 3> operands) {
  if (!std::ranges::all_of(operands, [](Value x) { return is_view(x) || is_constant(x); })) return {};
  if (std::ranges::none_of(operands, is_view)) return {};
  const Value first = *std::ranges::find_if(operands, is_view);
  Graph& graph = *first.graph;

  const Shape& source = first.operand(0).shape();
  const auto alike = [&](Value x) {
    return is_constant(x) || (x->maps == first->maps && x.operand(0).shape() == source);
  };
  if (size_of(source) <= size_of(first.shape()) && std::ranges::all_of(operands, alike)) {
    for (Value& x : operands) x = is_view(x) ? x.operand(0) : graph.constant(x->number, source);
    return graph.view(graph.map(op, operands), first.shape(), first->maps[0]);
  }

  const Subspace used(first.shape(), [&](size_t axis) {
    return std::ranges::any_of(operands, [&](Value x) { return is_view(x) && uses_axis(x->maps[0], axis); });
  });
  if (used.shape.size() == first.rank()) return {};
  for (Value& x : operands) x = graph.view(x, used.shape, used.embedding);
  return graph.view(graph.map(op, operands), first.shape(), used.projection);
}

}  // namespace

Value Graph::map(Op op, std::span<const Value> operands) {
  const Shape& shape = operands[0].shape();
  assert(operands.size() == arity(op));
  assert(std::ranges::all_of(operands, [&](Value x) { return x.shape() == shape; }));
  const std::array<Value, 3> x = {operands[0], operands[operands.size() / 2], operands.back()};

  // An exponential that f32 cannot hold stays one, so that the stable forms can cancel it.
  const bool extreme = (op == Op::Exp || op == Op::Sigmoid) && std::abs(x[0]->number) > 87;
  if (std::ranges::all_of(operands, is_constant) && !extreme) {
    return constant(apply(op, x[0]->number, x[1]->number, x[2]->number), shape);
  }
  if (const Value same = simpler(op, x[0], x[1], x[2])) return same;
  if (const Value same = hoisted(op, {operands.begin(), operands.end()})) return same;

  Node node = {.kind = Kind::Map, .op = op, .shape = shape};
  for (const Value operand : operands) node.operands.push_back(operand.id);
  if (op == Op::Add || op == Op::Mul) std::ranges::sort(node.operands);
  return add(std::move(node));
}

}  // namespace netc
