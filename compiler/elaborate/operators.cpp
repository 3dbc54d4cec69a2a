#include "compiler/elaborate/operators.hpp"

#include <algorithm>
#include <cassert>

#include "compiler/elaborate/constants.hpp"

namespace netc {
namespace {

Value truth(Value x) { return x->kind == Kind::Map && is_comparison(x->op) ? x : map(Op::NotEqual, {x, 0}); }

// A unary operator takes `a`.
Value compute(Operator op, Value a, Value b) {
  using enum Operator;
  switch (op) {
    case Or: return map(Op::Max, {truth(a), truth(b)});
    case And: return truth(a) * truth(b);
    case Not: return equal(a, 0);
    case Less: return less(a, b);
    case LessEqual: return map(Op::LessEqual, {a, b});
    case Greater: return less(b, a);
    case GreaterEqual: return map(Op::LessEqual, {b, a});
    case Equal: return equal(a, b);
    case NotEqual: return map(Op::NotEqual, {a, b});
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return a / b;
    case FloorDivide: return map(Op::Floor, a / b);
    case Remainder: return a - b * map(Op::Floor, a / b);
    case Negate: return -a;
    case Power: return map(Op::Pow, {a, b});
    case Product: break;
  }
  assert(false && "a product does not work element by element");
  return {};
}

// Follows sums and whole multiples of indices, so that the result can be a subscript.
std::optional<Affine> affine_result(Operator op, Items operands, size_t depth) {
  if (!operands.front().index && !operands.back().index) return std::nullopt;
  const auto a = affine_of(operands.front(), depth);
  const auto b = affine_of(operands.back(), depth);
  // Nothing larger could be in bounds, and a product of two such numbers cannot overflow.
  const auto small = [](int64_t number) { return std::abs(number) <= int64_t{1} << 31; };
  for (const auto& side : {a, b}) {
    if (!side || !small(side->offset) || !std::ranges::all_of(side->strides, small)) return std::nullopt;
  }
  Affine result = Affine::fixed(0, depth);
  if (op == Operator::Add || op == Operator::Subtract) {
    result.add(*a, 1);
    result.add(*b, op == Operator::Add ? 1 : -1);
  } else if (op == Operator::Negate) {
    result.add(*a, -1);
  } else if (op == Operator::Multiply && !operands.front().index) {
    result.add(*b, a->offset);
  } else if (op == Operator::Multiply && !operands.back().index) {
    result.add(*a, b->offset);
  } else {
    return std::nullopt;
  }
  return result;
}

std::string hint_for_product(const Item& left, const Item& right) {
  const Shape a = left.shape();
  const Shape b = right.shape();
  if (a.back() == b.back()) return hint_to_apply("transpose", right, {b.rbegin(), b.rend()});
  if (a.front() == b.front()) return hint_to_apply("transpose", left, {a.rbegin(), a.rend()});
  return size_of(a) == b.front() ? hint_to_apply("flatten", left, {size_of(a)}) : "";
}

Item product(const Frame& frame, Span where, Items operands) {
  const Item& left = operands[0];
  const Item& right = operands[1];
  const Shape a = left.shape();
  const Shape b = right.shape();
  if (a.empty() || b.empty() || a.back() != b.front()) {
    Diagnostic fault(where, "cannot multiply {} by {}", to_string(a), to_string(b));
    if (a.empty() || b.empty()) {
      throw fault.label((a.empty() ? left : right).span, "a scalar").hint("`*` multiplies by a scalar");
    }
    throw fault.label(left.span, fmt::format("last axis is {}", a.back()))
        .label(right.span, fmt::format("first axis is {}", b.front()))
        .hint(hint_for_product(left, right));
  }
  Item result = derived_from(operands, where);
  const Shape terms = join(a, {b.begin() + 1, b.end()});
  const Shape box = frame.box(result.depth, terms, where);
  const Value products =
      broadcast(frame.spread(left, result.depth, a), box, 0) * frame.spread(right, result.depth, terms);
  result.value = sum_over(products, result.depth + a.size() - 1, 1);
  return result;
}

}  // namespace

Item apply_operator(const Frame& frame, const Expr& expr, Items operands) {
  if (expr.op == Operator::Product) return product(frame, expr.token, operands);
  Item result = frame.elementwise(operands, expr.token, [&](auto& x) { return compute(expr.op, x.front(), x.back()); });
  if (result.rank() == 0) result.index = affine_result(expr.op, operands, result.depth);
  return result;
}

Item apply_conditional(const Frame& frame, const Expr& expr, Items operands) {
  return frame.elementwise(operands, expr.token, [](auto& x) { return select(x[0], x[1], x[2]); });
}

}  // namespace netc
